import os
import signal

import pytest
from distributed import LocalCluster

from imagery.core import distributed_encoding
from imagery.models import Vector
from imagery.services import encoding
from parcelsight.errors import InputError
from tests.helpers import run
from tests.imagery.photos import SMALL_ENCODER

ENCODE = ("extract_features", "--encoder", SMALL_ENCODER)


def stored():
    return {vector.picture_id: bytes(vector.values) for vector in Vector.objects.all()}


@pytest.fixture
def chips(street, sheet, monkeypatch):
    run("fetch_tiles", sheet, "--metres=20", "--metres=30", "--metres=45", "--pixels=56")
    monkeypatch.setattr(distributed_encoding, "TASK_PICTURES", 2)
    monkeypatch.setattr("imagery.core.encoding.BATCH_SIZES", {"cpu": 4, "cuda": 4})
    monkeypatch.setattr("imagery.services.storing.PAGE", 5)


def after_each_batch(monkeypatch, act):
    store = encoding.store_vectors
    monkeypatch.setattr(encoding, "store_vectors", lambda **batch: (store(**batch), act()))


def test_two_workers_give_the_vectors_of_one_process_though_one_is_killed(chips, monkeypatch):
    assert run(*ENCODE)["encoded"] == 18
    alone = stored()
    Vector.objects.all().delete()
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        doomed = [cluster.workers[0].pid]
        after_each_batch(monkeypatch, lambda: doomed and os.kill(doomed.pop(), signal.SIGKILL))
        summary = run(*ENCODE, "--scheduler", cluster.scheduler_address)
    assert (summary["encoded"], summary["aerial"]["device"], doomed) == (18, "cluster", [])
    assert stored() == alone
    # With nothing to encode, not even the scheduler is needed.
    assert run(*ENCODE, "--scheduler=nowhere://")["encoded"] == 0


def test_an_interrupted_run_keeps_its_batches(chips, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        after_each_batch(patched, interrupt)
        run(*ENCODE)
    summary = run(*ENCODE)
    assert (summary["reused"], summary["encoded"]) == (4, 14)


def test_a_wrong_address_gives_a_clear_error(chips):
    with pytest.raises(InputError, match="No Dask scheduler answers"):
        run(*ENCODE, "--scheduler=nowhere://")
