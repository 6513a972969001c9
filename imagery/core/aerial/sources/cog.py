"""A cloud-optimised GeoTIFF at a web address, of which only the needed parts are read."""

from urllib.parse import quote, urlencode

import numpy as np
from PIL import Image

from imagery.core.aerial.sources.base import Access
from imagery.core.aerial.sources.files import Mosaic
from imagery.core.aerial.sources.remote import Remote
from imagery.core.aerial.sources.sheet import Sheet


class RemoteSheet(Remote, Mosaic):
    def __init__(self, given: str, access: Access) -> None:
        Remote.__init__(self, given, access)
        self.load(access)

    identity_at = Mosaic.identity_at

    def stamps(self) -> dict[str, object]:
        return {"": self.where.digest}

    def open_sheet(self, path: str) -> Sheet:
        options = {
            "empty_dir": "yes",
            "useragent": self.client.headers["User-Agent"],
            "max_retry": self.client.attempts - 1,
            "retry_delay": 0.5,
            "low_speed_limit": 1,
            "low_speed_time": 15 if self.access.is_for_map else 180,
            "url": self.where.whole,
        }
        name = self.where.url.rpartition("/")[2]
        return Sheet(f"/vsicurl?{urlencode(options, quote_via=quote)}", name, self.crs)

    def draw(self, frame: np.ndarray, pixels: int) -> Image.Image:
        """GDAL makes the requests, so the rate counts pictures."""
        with self.asking():
            self.client.wait_for_turn()
            return super().draw(frame, pixels)
