"""A layer of a Web Map Tile Service, asked by its template or else by parameters."""

import re
from typing import Any
from urllib.parse import quote, urlsplit
from xml.etree import ElementTree

from imagery.core.aerial.sources.base import COARSEST_ZOOM, Access
from imagery.core.aerial.sources.grids import other_grid, web_levels, zooms_of
from imagery.core.aerial.sources.pyramid import Pyramid, complaint
from parcels.core.text import listing
from parcelsight.errors import InputError

# The standard's pixel, in metres, which turns a scale into a resolution.
PIXEL = 0.00028


class WmtsService(Pyramid):
    # Tile caches answer 400 for a tile outside their range.
    absent_statuses = (204, 400, 404)

    def __init__(self, given: str, access: Access) -> None:
        super().__init__(given, access)
        self.survey = access.survey or self._survey(access.layer or self.where.parameter("layer"))
        self.zooms = zooms_of(self.survey["levels"], COARSEST_ZOOM)

    def request(self, zoom: int, column: int, row: int) -> tuple[str, dict[str, object]]:
        place = {
            "TILEMATRIX": self.survey["levels"].get(str(zoom)),
            "TILEROW": row,
            "TILECOL": column,
        }
        fields = self.survey["fields"] | place
        if not (path := self.survey["path"]):
            query = self.where.query_with(
                SERVICE="WMTS", VERSION="1.0.0", REQUEST="GetTile", **fields
            )
            return self.where.url, query
        path = re.sub(
            r"\{(.*?)\}", lambda name: quote(str(fields.get(name[1].upper(), "")), ":"), path
        )
        # The template's host is not followed, as the address's keys would go with the request.
        url = urlsplit(self.where.url)._replace(path=path).geturl()
        return url, self.where.query_with(SERVICE=None, VERSION=None, REQUEST=None, LAYER=None)

    def _survey(self, wanted: str | None) -> dict[str, Any]:
        query = self.where.query_with(SERVICE="WMTS", VERSION="1.0.0", REQUEST="GetCapabilities")
        offer = self.client.fetch(self.where.url, query, _read_capabilities)
        layers = {_name(each): each for each in offer.iterfind("{*}Contents/{*}Layer")}
        wanted = wanted or (next(iter(layers)) if len(layers) == 1 else "")
        if (layer := layers.get(wanted)) is None:
            raise InputError(
                f"Add --layer with one of {self.name}'s layers: {listing(layers, 30)}."
            )
        linked = {each.text for each in layer.iterfind("{*}TileMatrixSetLink/{*}TileMatrixSet")}
        sets = offer.iterfind("{*}Contents/{*}TileMatrixSet")
        grids = {_name(each): _levels(each) for each in sets if _name(each) in linked}
        if not any(grids.values()):
            raise InputError(other_grid(self.name))
        grid = max(grids, key=lambda name: len(grids[name]))
        styles = layer.findall("{*}Style[@isDefault='true']") or layer.findall("{*}Style")
        dimensions = layer.iterfind("{*}Dimension")
        template = layer.find("{*}ResourceURL[@resourceType='tile']")
        path = "" if template is None else urlsplit(template.get("template", "")).path
        return {
            "levels": grids[grid],
            "path": path if self.where.url.lower().endswith(".xml") else "",
            "fields": {
                "LAYER": wanted,
                "STYLE": _name(styles[0]) if styles else "",
                "FORMAT": layer.findtext("{*}Format", "image/png"),
                "TILEMATRIXSET": grid,
                **{_name(each).upper(): each.findtext("{*}Default", "") for each in dimensions},
            },
        }


def _name(element: ElementTree.Element) -> str:
    return element.findtext("{*}Identifier", "").strip()


def _levels(grid: ElementTree.Element) -> dict[str, str]:
    try:
        return web_levels(
            (
                _name(level),
                float(level.findtext("{*}ScaleDenominator", "")) * PIXEL,
                int(level.findtext("{*}TileWidth", "")),
                tuple(map(float, level.findtext("{*}TopLeftCorner", "").split())),
            )
            for level in grid.iterfind("{*}TileMatrix")
        )
    except (ValueError, ZeroDivisionError):
        return {}


def _read_capabilities(status: int, content: bytes) -> ElementTree.Element:
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, ValueError, LookupError):
        raise complaint(status, content) from None
    if not root.tag.endswith("Capabilities"):
        raise complaint(status if status != 200 else 400, content)
    return root
