"""Encodes a stream of pictures of any length, in this process or on a Dask cluster."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from imagery.core.encoders import Encoder
from parcelsight.errors import InputError, ParcelsightError, SetupError
from parcelsight.extras import require_extra

if TYPE_CHECKING:
    from distributed import Client

# Pictures travel with their task, so workers need neither the files nor the database.
TASK_PICTURES, TASK_BYTES = 64, 4 * 2**20
TASKS_PER_THREAD = 2
CONNECT_SECONDS, SECONDS_WITHOUT_WORKERS, POLL_SECONDS = 10, 120, 5
Key = TypeVar("Key")
Encoded = Iterator[tuple[Sequence[Key], np.ndarray]]


def encode_stream(
    encoder: Encoder, keys: Iterable[Key], read: Callable[[Key], bytes], scheduler: str | None
) -> Encoded[Key]:
    """Batches of keys with their vectors, in any order."""
    # Those who only load vectors, web workers among them, need no runtime.
    from imagery.core.encoding import encode_pictures

    if scheduler:
        return _on_cluster(encoder, _tasks(keys, read), scheduler)
    return encode_pictures(encoder, keys, read)


def _tasks(keys: Iterable[Key], read: Callable[[Key], bytes]) -> Iterator[list[tuple[Key, bytes]]]:
    task: list[tuple[Key, bytes]] = []
    for key in keys:
        task.append((key, read(key)))
        if len(task) == TASK_PICTURES or sum(len(data) for _, data in task) >= TASK_BYTES:
            yield task
            task = []
    if task:
        yield task


def _on_cluster(
    encoder: Encoder, tasks: Iterator[list[tuple[Key, bytes]]], scheduler: str
) -> Encoded[Key]:
    """The scheduler gives a lost worker's tasks to the others."""
    with _connect(scheduler) as client:
        from distributed import wait

        from imagery.core.encoding import encode_all

        under_way: dict[Any, list[Key]] = {}
        while True:
            room = TASKS_PER_THREAD * _count_threads(client) - len(under_way)
            for task in islice(tasks, max(room, 0)):
                future = client.submit(encode_all, encoder, [data for _, data in task], pure=False)
                under_way[future] = [key for key, _ in task]
            if not under_way:
                return
            with suppress(TimeoutError, CancelledError):
                wait(list(under_way), POLL_SECONDS, return_when="FIRST_COMPLETED")
            for future in [future for future in under_way if future.done()]:
                # A result that went down with its worker is computed again.
                with suppress(TimeoutError):
                    vectors = _result(future)
                    yield under_way.pop(future), vectors


def _connect(scheduler: str) -> "Client":
    require_extra("cluster", "distributed", "A cluster")
    from distributed import Client

    # It logs a traceback when it loses the scheduler, which is reported here in one line.
    logging.getLogger("distributed.client").disabled = True
    try:
        return Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler}. Write it as tcp://HOST:8786."
        ) from error


def _count_threads(client: "Client") -> int:
    try:
        if not (threads := sum(client.nthreads().values())):
            client.wait_for_workers(1, SECONDS_WITHOUT_WORKERS)
    except Exception as error:  # Dask has several kinds for a scheduler that is gone
        raise _stopped("has no workers, or its scheduler is gone") from error
    return max(threads, 1)


def _result(future: Any) -> np.ndarray:
    try:
        return future.result(POLL_SECONDS)
    except (ParcelsightError, TimeoutError):
        raise
    except CancelledError as error:
        raise _stopped("has lost its scheduler") from error
    except Exception as error:
        raise _stopped(f"failed ({type(error).__name__}: {str(error)[:200]})") from error


def _stopped(how: str) -> SetupError:
    return SetupError(f"The cluster {how}. What was encoded is stored, so run the command again.")
