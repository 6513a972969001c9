import io
import socket
from pathlib import Path

import pytest
from django.core.files.storage import default_storage

from parcelsight import environment
from parcelsight.errors import SetupError
from parcelsight.storage import read_stored, save_once, stored_names, stored_path
from parcelsight.stores.bucket import Bucket


@pytest.fixture
def folder(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    return settings.MEDIA_ROOT


@pytest.mark.parametrize("store", ["folder", "bucket"])
def test_a_folder_and_a_bucket_behave_alike(store, request):
    request.getfixturevalue(store)
    assert list(stored_names()) == []
    save_once("models/elm/a.msgpack", b"cut")
    assert Path(stored_path("models/elm/a.msgpack")).read_bytes() == b"cut"
    save_once("models/elm/a.msgpack", b"cut off no more")
    save_once("ü.txt", b"")
    assert list(stored_names()) == ["ü.txt", "models/elm/a.msgpack"]
    assert read_stored("models/elm/a.msgpack", "") == b"cut off no more"
    assert Path(stored_path("models/elm/a.msgpack")).read_bytes() == b"cut off no more"
    assert not Path(stored_path("absent")).exists()
    with pytest.raises(SetupError, match="absent is missing. Train again."):
        read_stored("absent", "Train again.")


def test_a_failed_write_leaves_the_earlier_file(folder):
    class Failing(io.BytesIO):
        def read(self, *_):
            assert list(stored_names()) == ["a"]
            raise OSError("No space left on device")

    save_once("a", b"whole")
    with pytest.raises(OSError, match="No space"):
        default_storage.save("a", Failing())
    assert [(path.name, path.read_bytes()) for path in folder.iterdir()] == [("a", b"whole")]


def test_a_bucket_holds_the_files_under_its_folder_and_the_home_none(bucket, settings):
    save_once("pictures/a.jpg", b"1")
    read_stored("pictures/a.jpg", "")
    assert (bucket.keys(), settings.MEDIA_ROOT.exists()) == (["office/pictures/a.jpg"], False)


def test_a_bucket_that_is_absent_or_out_of_reach_is_explained(bucket, monkeypatch):
    with pytest.raises(SetupError, match="absent cannot be used.*NoSuchBucket"):
        Bucket(bucket_name="absent").save("a", io.BytesIO(b"1"))
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(SetupError, match="Could not connect"):
            read_stored("a", "")


@pytest.mark.parametrize("address", ["bucket", "s3://", "gs://a", "s3://key:secret@a"])
def test_a_wrong_address_is_refused_without_being_repeated(address, monkeypatch):
    monkeypatch.setenv("PARCELSIGHT_STORAGE", address)
    with pytest.raises(SetupError, match=r"^Write PARCELSIGHT_STORAGE as s3://BUCKET or \S+$"):
        environment.storage()
