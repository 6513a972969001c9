"""Runs an encoder over pictures: on a graphics card when there is one, else on every core."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from PIL import Image

from imagery.core.compiled import compiled
from imagery.core.encoders import Encoder
from imagery.core.pictures import open_rgb
from parcelsight.cores import usable_cores
from parcelsight.parallel import batched

BATCH_SIZES = {"cpu": 64, "cuda": 512}
BATCHES_AHEAD = 2
Key = TypeVar("Key")


def encode_pictures(
    encoder: Encoder, keys: Iterable[Key], read: Callable[[Key], bytes]
) -> Iterator[tuple[Sequence[Key], np.ndarray]]:
    """Batches of keys with their vectors. Work goes on while the caller stores a batch."""
    device = encoder.device
    if device == "cpu":
        network = compiled(encoder)
        yield from _ahead(
            lambda key: network.places(pixels_for(encoder, read(key)))[0], keys, BATCH_SIZES[device]
        )
    else:
        decoded = _ahead(lambda key: pixels_for(encoder, read(key)), keys, BATCH_SIZES[device])
        for batch, pixels in decoded:
            yield batch, _card(encoder, device).vectors(pixels)


def encode_all(encoder: Encoder, pictures: Sequence[bytes]) -> np.ndarray:
    return np.vstack([vectors for _, vectors in encode_pictures(encoder, pictures, bytes)])


def region_vectors(encoder: Encoder, picture: bytes) -> np.ndarray:
    return compiled(encoder).places(pixels_for(encoder, picture))[1:]


def pixels_for(encoder: Encoder, picture: bytes) -> np.ndarray:
    image = open_rgb(picture, encoder.pixels)
    return np.asarray(image.resize((encoder.pixels, encoder.pixels), Image.Resampling.BICUBIC))


def _ahead(
    work: Callable[[Key], np.ndarray], keys: Iterable[Key], size: int
) -> Iterator[tuple[Sequence[Key], np.ndarray]]:
    pool = ThreadPoolExecutor(usable_cores())
    started: deque[tuple[Sequence[Key], list[Future[np.ndarray]]]] = deque()

    def oldest() -> tuple[Sequence[Key], np.ndarray]:
        batch, results = started.popleft()
        return batch, np.stack([result.result() for result in results])

    try:
        for batch in batched(keys, size):
            started.append((batch, [pool.submit(work, key) for key in batch]))
            if len(started) > BATCHES_AHEAD:
                yield oldest()
        while started:
            yield oldest()
    finally:
        pool.shutdown(cancel_futures=True)


@lru_cache(1)
def _card(encoder: Encoder, device: str) -> Any:
    from imagery.core.networks.card import Card

    return Card(encoder, device)
