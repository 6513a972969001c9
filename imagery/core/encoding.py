"""Runs an encoder over pictures: on a GPU when there is one, else on every core."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

from imagery.core.compiled import compiled
from imagery.core.encoders import Encoder
from imagery.core.pictures import square_pixels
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
            lambda key: network.places(square_pixels(read(key), encoder.pixels))[0],
            keys,
            BATCH_SIZES[device],
        )
    else:
        decoded = _ahead(
            lambda key: square_pixels(read(key), encoder.pixels), keys, BATCH_SIZES[device]
        )
        for batch, pixels in decoded:
            yield batch, _on_gpu(encoder, device).vectors(pixels)


def encode_all(encoder: Encoder, pictures: Sequence[bytes]) -> np.ndarray:
    return np.vstack([vectors for _, vectors in encode_pictures(encoder, pictures, bytes)])


def region_vectors(encoder: Encoder, picture: bytes) -> np.ndarray:
    return compiled(encoder).places(square_pixels(picture, encoder.pixels))[1:]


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
def _on_gpu(encoder: Encoder, device: str) -> Any:
    from imagery.core.networks.gpu import GpuEncoder

    return GpuEncoder(encoder, device)
