"""Tiles at an address with {z}, {x} and {y}, or {-y} where rows count from the south (TMS)."""

import re

from PIL import Image

from imagery.core.aerial.sources.base import COARSEST_ZOOM, Access
from imagery.core.aerial.sources.pyramid import Pyramid
from parcels.core.mercator import FINEST_ZOOM, TILE_PIXELS
from parcelsight.errors import InputError

# A template does not say where its zooms end, and they may end earlier out of town.
MAX_ZOOMS_UP, COARSEST_STAND_IN = 4, 16


class TileService(Pyramid):
    # Tile caches answer 400 for a tile outside their range.
    absent_statuses = (204, 400, 404)
    zooms = (COARSEST_ZOOM, FINEST_ZOOM - 1)

    def __init__(self, given: str, access: Access) -> None:
        super().__init__(given, access)
        template = " ".join([self.where.url, *self.where.query.values()])
        fields = set(re.findall(r"\{(.*?)\}", template)) - {"s"}
        if fields not in ({"z", "x", "y"}, {"z", "x", "-y"}):
            raise InputError("A tile address has {z}, {x} and either {y} or, for TMS, {-y}.")

    def request(self, zoom: int, column: int, row: int) -> tuple[str, dict[str, str]]:
        fields = {"z": zoom, "x": column, "y": row, "-y": 2**zoom - 1 - row, "s": "a"}

        def filled(text: str) -> str:
            return re.sub(r"\{(.*?)\}", lambda field: str(fields[field[1]]), text)

        query = {name: filled(value) for name, value in self.where.query.items()}
        return filled(self.where.url), query

    def is_absent(self, status: int, content: bytes) -> bool:
        # A bucket that may not be listed denies access to a tile that it lacks.
        is_denied = status == 403 and b"<Code>AccessDenied</Code>" in content
        return is_denied or super().is_absent(status, content)

    def block(self, zoom: int, column: int, row: int) -> Image.Image | None:
        """The tile, or else its part of a coarser one."""
        for up in range(max(min(MAX_ZOOMS_UP, zoom - COARSEST_STAND_IN), 0) + 1):
            if tile := super().block(zoom - up, column >> up, row >> up):
                side = TILE_PIXELS >> up
                left, top = column % 2**up * side, row % 2**up * side
                return tile.resize(tile.size, box=(left, top, left + side, top + side))
        return None
