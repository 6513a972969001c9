"""What a backup holds, in this order.

backup.json                 the `Contents`
database/TABLE/000000.gz    the text of COPY, cut into parts anywhere
files/NAME                  Django's storage: pictures, models and reports
imports/NAME                the lists of rejected rows, from the home
sha256                      see `archive`
"""

from datetime import datetime
from typing import Annotated

import msgspec
from django.conf import settings
from django.core.files.storage import Storage, default_storage
from django.utils.functional import cached_property

from parcelsight.stores.folder import Folder

# Raised when this layout changes. Every later release must still read the earlier ones.
BACKUP_FORMAT = 1
CONTENTS, DATABASE, FILES, IMPORTS = "backup.json", "database", "files", "imports"
PART_BYTES = 16 * 2**20
# A bucket answers slowly, but answers many at once.
FILES_AT_ONCE = 16


class Versioned(msgspec.Struct):
    """All that a backup of any format is sure to say."""

    format: int


class Table(msgspec.Struct):
    columns: list[str]
    next_ids: dict[str, Annotated[int, msgspec.Meta(ge=1, le=2**63 - 1)]]


class Contents(Versioned):
    release: str
    made: datetime
    migrations: list[tuple[str, str]]
    tables: dict[str, Table]


class _Imports(Folder):
    @cached_property
    def base_location(self) -> str:
        return str(settings.HOME / IMPORTS)


def storages() -> dict[str, Storage]:
    return {FILES: default_storage, IMPORTS: _Imports()}
