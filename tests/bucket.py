"""An S3 server on loopback."""

import logging
import os
import secrets
from dataclasses import dataclass
from typing import Any

import pytest

from parcelsight import environment


@dataclass
class Bucket:
    """`variables` make a process keep its files there."""

    variables: dict[str, str]
    objects: Any

    def keys(self):
        return sorted(each.key for each in self.objects.all())


@pytest.fixture(scope="session")
def s3_variables():
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
    }
    server.stop()


@pytest.fixture(scope="session")
def new_bucket(s3_variables):
    """Each call makes an empty bucket."""
    import boto3

    def create():
        with pytest.MonkeyPatch.context() as patch:
            for variable, value in s3_variables.items():
                patch.setenv(variable, value)
            bucket = boto3.Session().resource("s3").create_bucket(Bucket=secrets.token_hex(8))
        address = {"PARCELSIGHT_STORAGE": f"s3://{bucket.name}/office"}
        return Bucket(s3_variables | address, bucket.objects)

    return create


@pytest.fixture
def bucket(new_bucket, monkeypatch, settings, tmp_path):
    """This process keeps its files in a new bucket, and has no copy of any."""
    made = new_bucket()
    for variable, value in made.variables.items():
        monkeypatch.setenv(variable, value)
    settings.STORAGES = settings.STORAGES | {"default": environment.storage()}
    settings.MEDIA_ROOT = tmp_path / "copies"
    return made
