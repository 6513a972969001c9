"""An ArcGIS ImageServer, or a MapServer that shows an orthophoto, which may have only tiles."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any

from imagery.core.aerial.sources.base import COARSEST_ZOOM, Access
from imagery.core.aerial.sources.grids import other_grid, web_levels, zooms_of
from imagery.core.aerial.sources.pyramid import Pyramid, block_within
from parcels.core.mercator import TILE_PIXELS, to_world, zoom_for
from parcels.core.sources.web import read_json
from parcelsight.errors import InputError

MERCATOR = 3857
DATE_ZOOM = 17
ONE_FLIGHT = timedelta(days=180)
_DATE_FIELD = re.compile("(?i)acqui|flight|flown|capture")


class ArcGisService(Pyramid):
    def __init__(self, given: str, access: Access) -> None:
        super().__init__(given, access)
        self.url = re.sub(r"(?i)(/export(Image)?)?/*$", "", self.where.url)
        self.is_image_server = self.url.lower().endswith("imageserver")
        self.survey = access.survey or self._survey()
        self.block_pixels, self.date_field = self.survey["block"], self.survey["date_field"]
        self.zooms = (COARSEST_ZOOM, self.survey["finest_zoom"])
        if levels := self.survey.get("levels"):
            self.zooms, self.absent_statuses = zooms_of(levels, COARSEST_ZOOM), (204, 404)
        self._date_of_block = lru_cache(1024)(self._ask_date)

    def request(self, zoom: int, column: int, row: int) -> tuple[str, dict[str, object]]:
        if levels := self.survey.get("levels"):
            return (
                f"{self.url}/tile/{levels.get(str(zoom))}/{row}/{column}",
                self.where.query_with(),
            )
        operation = "exportImage" if self.is_image_server else "export"
        return f"{self.url}/{operation}", self.where.query_with(
            bbox=self.mercator_box(zoom, column, row),
            bboxSR=MERCATOR,
            imageSR=MERCATOR,
            size=f"{self.block_pixels},{self.block_pixels}",
            f="image",
            **self.survey["options"],
        )

    def date_at(self, longitude: float, latitude: float) -> date | None:
        blocks = TILE_PIXELS * 2**DATE_ZOOM // self.block_pixels
        column, row = (int(share * blocks) for share in to_world(longitude, latitude))
        return self._date_of_block(column, row) if self.date_field else None

    def _survey(self) -> dict[str, Any]:
        about = self._ask("")
        if "TilesOnly" in (about.get("capabilities") or ""):
            return self._survey_of_tiles(about.get("tileInfo") or {})
        options = {"format": "png32", "transparent": "true"}
        if self.is_image_server:
            # This gives JPEG, except where some of the picture is transparent.
            options = {"format": "jpgpng"}
            if (about.get("bandCount") or 0) > 3 and not self.where.parameter("renderingrule"):
                options["bandIds"] = self.where.parameter("bandids") or "0,1,2"
        is_mercator = (about.get("spatialReference") or {}).get("wkid") in (MERCATOR, 102100)
        pixel = about.get("pixelSizeX") if is_mercator else None
        dates = [f["name"] for f in about.get("fields") or [] if f["type"] == "esriFieldTypeDate"]
        return {
            "block": block_within(about.get("maxImageWidth"), about.get("maxImageHeight")),
            "finest_zoom": zoom_for(pixel, latitude=0) if pixel else self.zooms[1],
            "options": options,
            "date_field": next(filter(_DATE_FIELD.search, dates), None),
        }

    def _survey_of_tiles(self, tiles: dict[str, Any]) -> dict[str, Any]:
        corner = tuple((tiles.get("origin") or {}).get(axis, 0) for axis in "xy")
        levels = web_levels(
            (str(each["level"]), each["resolution"], tiles.get("cols", 0), corner)
            for each in tiles.get("lods") or []
        )
        if not levels:
            raise InputError(other_grid(self.name))
        return {"block": TILE_PIXELS, "finest_zoom": None, "date_field": None, "levels": levels}

    def _ask_date(self, column: int, row: int) -> date | None:
        """Unknown where several flights overlap, as the catalogue does not say which is shown."""
        try:
            catalogue = self._ask(
                "/query",
                geometry=self.mercator_box(DATE_ZOOM, column, row),
                geometryType="esriGeometryEnvelope",
                inSR=MERCATOR,
                where="Category=1",
                outFields=self.date_field,
                returnGeometry="false",
            )
        except InputError:
            # A service may keep its catalogue to itself.
            self.date_field = None
            return None
        stamps = [v for row in catalogue.get("features") or [] for v in row["attributes"].values()]
        days = sorted(datetime.fromtimestamp(stamp / 1000, UTC).date() for stamp in stamps if stamp)
        return days[-1] if days and days[-1] - days[0] <= ONE_FLIGHT else None

    def _ask(self, operation: str, **parameters: object) -> dict[str, Any]:
        query = self.where.query_with(f="json", **parameters)
        answer = self.client.fetch(self.url + operation, query, read_json)
        if not isinstance(answer, dict):
            raise InputError(f"{self.name} does not answer as an ArcGIS service does.")
        return answer
