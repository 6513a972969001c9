"""Lays a parcel and its comparables out on a small map."""

import math
from dataclasses import dataclass

WIDTH, HEIGHT, MARGIN = 420, 380, 34
METRES_PER_DEGREE = 111_320
MIN_METRES_ACROSS = 300
MARK_WIDTH = 22
Place = tuple[float, float]


@dataclass(frozen=True)
class Frame:
    """The centre, and how many pixels a degree of longitude and of latitude take."""

    longitude: float
    latitude: float
    x_scale: float
    y_scale: float

    @classmethod
    def around(cls, places: list[Place]) -> "Frame":
        (west, east), (south, north) = (
            (min(axis), max(axis)) for axis in zip(*places, strict=True)
        )
        squeeze = math.cos(math.radians((south + north) / 2))
        degrees_per_pixel = max(
            (east - west) * squeeze / (WIDTH - 2 * MARGIN),
            (north - south) / (HEIGHT - 2 * MARGIN),
            MIN_METRES_ACROSS / METRES_PER_DEGREE / WIDTH,
        )
        centre = (west + east) / 2, (south + north) / 2
        return cls(*centre, squeeze / degrees_per_pixel, 1 / degrees_per_pixel)

    def bounds(self) -> tuple[float, float, float, float]:
        x, y = WIDTH / 2 / self.x_scale, HEIGHT / 2 / self.y_scale
        return self.longitude - x, self.latitude - y, self.longitude + x, self.latitude + y

    def marks(self, places: list[Place]) -> list[tuple[int, int]]:
        """Pixels from the centre. Marks that would hide each other, as a building's units do, are
        set side by side."""
        placed: list[tuple[int, int]] = []
        for longitude, latitude in places:
            x = round((longitude - self.longitude) * self.x_scale)
            y = round((self.latitude - latitude) * self.y_scale)
            step = -2 if x > 0 else 2
            while any(math.dist((x, y), other) < MARK_WIDTH for other in placed):
                x += step
            placed.append((x, y))
        return placed

    def scale_bar(self) -> tuple[int, str]:
        """Its length in pixels, and its label."""
        metres_per_pixel = METRES_PER_DEGREE / self.y_scale
        longest = metres_per_pixel * WIDTH / 4
        unit = 10 ** math.floor(math.log10(longest))
        metres = max(step * unit for step in (1, 2, 5) if step * unit <= longest)
        label = f"{metres // 1000} km" if metres >= 1000 else f"{metres} m"
        return round(metres / metres_per_pixel), label
