"""How much ground a chip shows, and in how many pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from parcels.core.mercator import ground_per_pixel
from parcelsight.errors import InputError

DEFAULT_METRES, DEFAULT_PIXELS = 60, 224
MIN_PIXELS, MAX_PIXELS, MAX_METRES = 16, 2048, 2000
MAX_SCALES = 4
# Chips whose widths differ by less are of one scale.
SAME_SCALE = 1.1


@dataclass(frozen=True)
class Scale:
    """A width in ground metres, or else the web map's zoom, whose width follows the latitude."""

    pixels: int
    metres: float | None = None
    zoom: int = 0

    def width_at(self, latitude: float) -> float:
        if self.metres is None:
            return self.pixels * ground_per_pixel(latitude, self.zoom)
        return self.metres


NAMED_SCALES = {
    "roof": Scale(DEFAULT_PIXELS, 25),
    "lot": Scale(DEFAULT_PIXELS, DEFAULT_METRES),
    "neighbourhood": Scale(DEFAULT_PIXELS, 250),
    "paper": Scale(640, zoom=19),
}


def choose_scales(
    names: Sequence[str] = (),
    metres: Sequence[float] = (),
    zooms: Sequence[int] = (),
    pixels: int | None = None,
) -> list[Scale]:
    """`pixels` holds for all of them, where it is given."""
    names = [name.strip().lower().replace("neighbor", "neighbour") for name in names]
    if unknown := [name for name in names if name not in NAMED_SCALES]:
        raise InputError(f"There is no scale {unknown[0]!r}. Choose {', '.join(NAMED_SCALES)}.")
    scales = [
        *(NAMED_SCALES[name] for name in names),
        *(Scale(DEFAULT_PIXELS, width) for width in metres),
        *(Scale(DEFAULT_PIXELS, zoom=min(max(zoom, 0), 30)) for zoom in zooms),
    ] or [NAMED_SCALES["lot"]]
    if pixels is not None:
        scales = [Scale(pixels, scale.metres, scale.zoom) for scale in scales]
    return list(dict.fromkeys(scales))


def check_scales(scales: Sequence[Scale], latitude: float) -> None:
    widths = sorted(scale.width_at(latitude) for scale in scales)
    if not all(1 <= width <= MAX_METRES for width in widths) or not all(
        MIN_PIXELS <= scale.pixels <= MAX_PIXELS for scale in scales
    ):
        raise InputError(
            f"A chip is {MIN_PIXELS} to {MAX_PIXELS} pixels and 1 to {MAX_METRES} metres wide."
        )
    if len(scales) > MAX_SCALES or any(b <= a * SAME_SCALE for a, b in pairwise(widths)):
        raise InputError(f"Choose up to {MAX_SCALES} scales whose widths differ by over a tenth.")
