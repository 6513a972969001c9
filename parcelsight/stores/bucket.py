"""Stored files in S3, or in a service that speaks its protocol."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from storages.backends.s3 import S3Storage

from parcelsight.errors import SetupError
from parcelsight.stores.folder import Folder


def _explained(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(storage: "Bucket", *args: Any) -> Any:
        try:
            return method(storage, *args)
        except (Boto3Error, BotoCoreError, ClientError) as error:
            raise SetupError(
                f"The bucket {storage.bucket_name} cannot be used: {error}. Check "
                "PARCELSIGHT_STORAGE and the AWS_ variables."
            ) from error

    return call


class Bucket(S3Storage):
    client_config = Config(
        connect_timeout=5,
        retries={"mode": "standard"},
        # Some stores refuse the checksums that boto3 adds by default.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
    # Callers already work on many files at once.
    transfer_config = TransferConfig(use_threads=False)
    max_memory_size = 32 * 2**20

    _save = _explained(S3Storage._save)
    delete = _explained(S3Storage.delete)
    exists = _explained(S3Storage.exists)
    listdir = _explained(S3Storage.listdir)
    size = _explained(S3Storage.size)

    @property
    def bucket(self) -> Any:
        """Each thread's own. The library keeps the first, which forked workers would share."""
        return self.connection.Bucket(self.bucket_name)

    @_explained
    def _open(self, name: str, mode: str = "rb") -> Any:
        # Downloads now, so that a failure is explained here and not at the first read.
        return super()._open(name, mode).open()

    def path(self, name: str) -> str:
        """Of a copy in the home. A file that the bucket lacks is missing there too."""
        copies = Folder()
        with suppress(FileNotFoundError):
            if not copies.exists(name) or copies.size(name) != self.size(name):
                with self.open(name) as file:
                    copies.save(name, file)
        return copies.path(name)
