"""Cuts the chips of many parcels on several threads, neighbours in turn."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import date

from PIL import Image

from imagery.core.aerial.blanks import shows_enough
from imagery.core.aerial.frames import frame_around
from imagery.core.aerial.sources.base import Source
from imagery.core.pictures import to_jpeg
from parcelsight.errors import InputError


@dataclass(frozen=True)
class Chip:
    """Once it is cut, it has `data`, or a `failure`, or neither where there is no imagery."""

    parcel: int
    longitude: float
    latitude: float
    metres: float
    pixels: int
    origin: str = ""
    taken: date | None = None
    data: bytes = b""
    failure: str | None = None


def cut_chip(source: Source, chip: Chip) -> Chip:
    try:
        drawn = source.draw(frame_around(chip.longitude, chip.latitude, chip.metres), chip.pixels)
    except InputError as error:
        return replace(chip, failure=str(error))
    if not shows_enough(drawn):
        return chip
    flat = Image.alpha_composite(Image.new("RGBA", drawn.size, "black"), drawn).convert("RGB")
    taken = chip.taken or source.date_at(chip.longitude, chip.latitude)
    return replace(chip, data=to_jpeg(flat), taken=taken)


def cut_chips(source: Source, runs: Iterable[list[Chip]], workers: int) -> Iterator[Chip]:
    """Each run is one thread's task. It ends early if the source goes down."""
    is_over = threading.Event()

    def cut_run(run: list[Chip]) -> list[Chip]:
        return [cut_chip(source, chip) for chip in run if not (is_over.is_set() or source.outage)]

    under_way: deque[Future[list[Chip]]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        try:
            for run in runs:
                if source.outage:
                    break
                under_way.append(pool.submit(cut_run, run))
                if len(under_way) > 2 * workers:
                    yield from under_way.popleft().result()
            while under_way:
                yield from under_way.popleft().result()
        finally:
            is_over.set()
