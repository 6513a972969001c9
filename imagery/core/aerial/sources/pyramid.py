"""The base of services: pictures come in blocks of the web's map grid, which neighbours share."""

import re
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import product
from typing import Any

import numpy as np
from PIL import Image

from imagery.core.aerial.blanks import is_placeholder
from imagery.core.aerial.frames import draw_frame, ground_width, pixel_window
from imagery.core.aerial.sources.base import Access
from imagery.core.aerial.sources.remote import FAILURE_SECONDS, Remote
from imagery.core.pictures import opened
from parcels.core.mercator import EQUATOR_METRES, TILE_PIXELS, to_world, zoom_for
from parcels.core.sources.web import GARBLED, Trouble, read_json
from parcelsight.errors import InputError

LARGEST_BLOCK = 1024
CACHE_BYTES, MAP_CACHE_BYTES = 384 * 2**20, 32 * 2**20
_WMS_EXCEPTION = re.compile(r"<(?:\w+:)?ServiceException(\s[^>]*)?>(.*?)</", re.DOTALL)


class Pyramid(Remote):
    """Subclasses give `request`."""

    block_pixels = TILE_PIXELS
    absent_statuses: tuple[int, ...] = (204,)

    def __init__(self, given: str, access: Access) -> None:
        super().__init__(given, access)
        self._lock = threading.Lock()

    def request(self, zoom: int, column: int, row: int) -> tuple[str, Mapping[str, Any]]:
        """The address and the query of one block."""
        raise NotImplementedError

    def is_absent(self, status: int, content: bytes) -> bool:
        """Whether an answer means that there is no imagery there."""
        return status in self.absent_statuses or (status == 200 and not content)

    def draw(self, frame: np.ndarray, pixels: int) -> Image.Image:
        zoom = min(zoom_for(ground_width(frame) / pixels, frame[0, 1]), self.zooms[1])
        corners = np.column_stack(to_world(*frame.T)) * TILE_PIXELS * 2**zoom
        low, high = pixel_window(corners)
        # A frame across the date line would ask for a strip around the world.
        if frame[1, 0] < frame[0, 0]:
            return Image.new("RGBA", (pixels, pixels))
        patch, side = Image.new("RGBA", (high - low).tolist()), self.block_pixels
        for column, row in product(*map(range, low // side, (high - 1) // side + 1)):
            if block := self.block(zoom, column, row):
                patch.paste(block, (np.array([column, row]) * side - low).tolist())
        return draw_frame(patch, corners - low, pixels)

    def block(self, zoom: int, column: int, row: int) -> Image.Image | None:
        """Fetched once, however many threads want it. A failure is remembered for a while."""
        with self._lock:
            slot, now = self._slots(zoom, column, row), time.monotonic()
            is_first = not slot or (slot["failed"] and now > slot["failed"] + FAILURE_SECONDS)
            if is_first:
                slot.update(answer=Future(), failed=None)
            answer = slot["answer"]
        if is_first:
            try:
                answer.set_result(self._fetch(zoom, column, row))
            except BaseException as error:
                slot["failed"] = time.monotonic()
                answer.set_exception(error)
        return answer.result()

    def box(self, zoom: int, column: int, row: int) -> np.ndarray:
        """A block's west, south, east and north as shares of the world."""
        edges = np.array([column, row + 1, column + 1, row])
        return edges * self.block_pixels / TILE_PIXELS / 2**zoom

    def mercator_box(self, zoom: int, column: int, row: int) -> str:
        metres = (self.box(zoom, column, row) - 0.5) * EQUATOR_METRES * (1, -1, 1, -1)
        return ",".join(f"{edge:.4f}" for edge in metres)

    @cached_property
    def _slots(self) -> Any:
        size = MAP_CACHE_BYTES if self.access.is_for_map else CACHE_BYTES
        return lru_cache(size // (4 * self.block_pixels**2))(lambda *place: {})

    def _fetch(self, zoom: int, column: int, row: int) -> Image.Image | None:
        with self.asking():
            block = self.client.fetch(*self.request(zoom, column, row), self._read_picture)
        return None if block is None or is_placeholder(block) else block

    def _read_picture(self, status: int, content: bytes) -> Image.Image | None:
        if self.is_absent(status, content):
            return None
        if status == 200:
            with suppress(InputError), opened(content) as picture:
                # A server that changes the shape has changed the ground too.
                if picture.width != picture.height or picture.width > 4 * LARGEST_BLOCK:
                    raise Trouble(400, f"it sent {picture.width} by {picture.height} pixels")
                return _opaque_or_clear(picture).resize((self.block_pixels, self.block_pixels))
        raise complaint(status, content)


def block_within(*limits: int | None) -> int:
    """The largest side of a block that a service's limits allow."""
    return 2 ** (max(min([LARGEST_BLOCK, *filter(None, limits)]), 64).bit_length() - 1)


def complaint(status: int, content: bytes) -> Trouble:
    """Services commonly send their errors with the status 200."""
    text = content[:10_000].decode(errors="replace")
    if exception := _WMS_EXCEPTION.search(text):
        message = re.sub(r"<!\[CDATA\[|]]>", "", exception[2])
        # One with a code says what is wrong with the request. Others may be the server's own.
        is_final = re.search(r'code="(?!NoApplicableCode|internalError)', exception[1] or "")
        return Trouble(400 if is_final else GARBLED if status == 200 else status, message)
    if status != 200 or text.lstrip().startswith("{"):
        try:
            read_json(status, content)
        except Trouble as trouble:
            return trouble
    return Trouble(GARBLED, "its answer is an error page or a damaged picture")


def _opaque_or_clear(picture: Image.Image) -> Image.Image:
    """A service with four bands may send its infrared as alpha."""
    rgba = picture.convert("RGBA")
    rgba.putalpha(rgba.getchannel("A").point(lambda level: 255 * (level > 0)))
    return rgba
