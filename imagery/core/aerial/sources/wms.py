"""A layer of a Web Map Service, in version 1.1.1 or 1.3.0."""

from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from imagery.core.aerial.sources.base import Access
from imagery.core.aerial.sources.pyramid import Pyramid, block_within, complaint
from parcels.core.mercator import to_degrees
from parcels.core.text import listing
from parcelsight.errors import InputError

MERCATOR_SYSTEMS = ("EPSG:3857", "EPSG:900913", "EPSG:102100")
# The North American and European datums are within a metre or two of WGS 84.
SYSTEMS = (*MERCATOR_SYSTEMS, "EPSG:4326", "CRS:84", "EPSG:4269", "EPSG:4258")
FORMATS = ("image/vnd.jpeg-png", "image/png", "image/jpeg")


class WmsService(Pyramid):
    def __init__(self, given: str, access: Access) -> None:
        super().__init__(given, access)
        self.survey = access.survey or self._survey(access.layer or self.where.parameter("layers"))
        self.block_pixels = self.survey["block"]

    def request(self, zoom: int, column: int, row: int) -> tuple[str, dict[str, object]]:
        version, system, format = (self.survey[name] for name in ("version", "system", "format"))
        is_new, box = version >= "1.3", self.mercator_box(zoom, column, row)
        if system not in MERCATOR_SYSTEMS:
            corners = map(to_degrees, *self.box(zoom, column, row).reshape(2, 2).T)
            # Version 1.3.0 follows the EPSG, which puts latitude first.
            order = -1 if is_new and system.startswith("EPSG") else 1
            box = ",".join(f"{angle:.10f}" for corner in corners for angle in corner[::order])
        return self.where.url, self.where.query_with(
            SERVICE="WMS",
            VERSION=version,
            REQUEST="GetMap",
            LAYERS=self.survey["layer"],
            STYLES=self.where.parameter("styles") or "",
            CRS=system if is_new else None,
            SRS=None if is_new else system,
            BBOX=box,
            WIDTH=self.block_pixels,
            HEIGHT=self.block_pixels,
            FORMAT=format,
            TRANSPARENT="FALSE" if format == "image/jpeg" else "TRUE",
        )

    def _survey(self, layer: str | None) -> dict[str, Any]:
        given = self.where.parameter
        version = given("version") or "1.3.0"
        query = self.where.query_with(
            SERVICE="WMS", VERSION=version, REQUEST="GetCapabilities", FORMAT=None
        )
        offer = self.client.fetch(self.where.url, query, _read_capabilities)
        if offer is None and not layer:
            raise InputError(
                f"That address at {self.name} is not a GeoTIFF, an ImageServer, tiles with "
                "{z}/{x}/{y} or a WMS that lists its layers. For a WMS, add --layer."
            )
        # Some proxies pass on nothing but GetMap.
        offer = ElementTree.Element("none") if offer is None else offer
        layers = dict(_layers(offer.iterfind("{*}Capability/{*}Layer"), set()))
        layer = self._choose_layer(layer, layers)
        named = (given("crs") or given("srs") or "").upper()
        formats = [each.text for each in offer.iterfind(".//{*}GetMap/{*}Format")]
        limits = (offer.findtext(f".//{{*}}Max{side}", "").strip() for side in ("Width", "Height"))
        return {
            "version": offer.get("version", version),
            "layer": layer,
            "system": self._choose_system(named, layers.get(layer.split(",")[0])),
            "format": given("format") or next((f for f in FORMATS if f in formats), "image/png"),
            "block": block_within(*(int(limit) for limit in limits if limit.isdecimal())),
        }

    def _choose_layer(self, wanted: str | None, layers: dict[str, set[str]]) -> str:
        if wanted is None and len(layers) == 1:
            return next(iter(layers))
        # GeoServer takes a layer's name with or without its workspace.
        known = {*layers, *(name.rpartition(":")[2] for name in layers)}
        if wanted and (not layers or known.issuperset(wanted.split(","))):
            return wanted
        raise InputError(f"Add --layer with one of {self.name}'s layers: {listing(layers, 30)}.")

    def _choose_system(self, named: str, offered: set[str] | None) -> str:
        if named in SYSTEMS:
            return named
        for system in SYSTEMS:
            if not offered or system in offered:
                return system
        raise InputError(
            f"{self.name} offers the layer neither in web Mercator nor in degrees. Export it "
            "as GeoTIFFs instead."
        )


def _read_capabilities(status: int, content: bytes) -> ElementTree.Element | None:
    if status in (401, 403, 429) or status >= 500:
        raise complaint(status, content)
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, ValueError, LookupError):
        return None
    if root.tag.endswith("ServiceExceptionReport") and b"OperationNotSupported" not in content:
        raise complaint(400, content)
    return root if root.tag.endswith(("WMS_Capabilities", "WMT_MS_Capabilities")) else None


def _layers(
    elements: Iterator[ElementTree.Element], inherited: set[str]
) -> Iterator[tuple[str, set[str]]]:
    """Each named layer with its coordinate systems, which include its parents'."""
    for layer in elements:
        own = (each.text or "" for tag in ("CRS", "SRS") for each in layer.iterfind(f"{{*}}{tag}"))
        systems = inherited | set(" ".join(own).upper().split())
        if name := layer.findtext("{*}Name"):
            yield name.strip(), systems
        yield from _layers(layer.iterfind("{*}Layer"), systems)
