"""Opens a backup, and checks all of it without changing anything."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec
from django.db.migrations.loader import MigrationLoader

from operations.backups import layout, tables
from operations.backups.archive import ArchiveReader, Member
from parcelsight.database.schema import check_known
from parcelsight.errors import InputError
from parcelsight.progress import stage
from parcelsight.versions import check_format

_GZIP = 16 + zlib.MAX_WBITS


@dataclass
class Inventory:
    parts: dict[str, list[Member]]
    rows: int = 0
    table_bytes: int = 0
    files: int = 0


class Backup:
    def __init__(self, archive: ArchiveReader) -> None:
        """Reads only the first member, so that a newer backup is refused at once."""
        self.archive = archive
        if not archive.starts_with(layout.CONTENTS):
            raise InputError(f"{archive.path} is not a backup of Parcelsight.")
        if (first := next(archive.members(), None)) is None:
            raise archive.damaged("it is cut off")
        text = archive.content(first, layout.PART_BYTES)
        try:
            found = msgspec.json.decode(text, type=layout.Versioned).format
            check_format(str(archive.path), found, layout.BACKUP_FORMAT)
            self.contents = msgspec.json.decode(text, type=layout.Contents)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise archive.damaged(f"{layout.CONTENTS} cannot be read") from error

    def verify(self) -> Inventory:
        self.archive.check_digest()
        self._check_schema()
        found = Inventory({name: [] for name in self.contents.tables})
        sections = layout.storages()
        with stage("Checking its contents"):
            for member in self.archive.members():
                section, _, name = member.name.partition("/")
                table = name.partition("/")[0]
                if section == layout.DATABASE and table in found.parts:
                    text = self.unpack(member)
                    found.parts[table].append(member)
                    found.rows += text.count(b"\n")
                    found.table_bytes += len(text)
                elif section in sections and name:
                    found.files += 1
                elif member.name != layout.CONTENTS:
                    raise self.archive.damaged(f"{member.name!r} belongs in no backup")
        return found

    def unpack(self, part: Member) -> bytes:
        unpacker = zlib.decompressobj(_GZIP)
        packed = self.archive.content(part, 2 * layout.PART_BYTES)
        try:
            text = unpacker.decompress(packed, layout.PART_BYTES + 1)
        except zlib.error as error:
            raise self.archive.damaged(f"{part.name!r} cannot be unpacked") from error
        if not unpacker.eof:
            raise self.archive.damaged(f"{part.name!r} is cut off, or expands past its limit")
        return text

    def _check_schema(self) -> None:
        """The tables and columns are exactly those that the backup's migrations make."""
        loader, migrations = MigrationLoader(None), set(self.contents.migrations)
        check_known(str(self.archive.path), migrations, loader)
        parents = {
            parent.key for key in migrations for parent in loader.graph.node_map[key].parents
        }
        if not migrations or parents - migrations:
            raise self.archive.damaged("its list of migrations has gaps")
        models = tables.kept_models(loader.project_state(sorted(migrations)).apps)
        expected = {name: sorted(tables.copied_columns(model)) for name, model in models.items()}
        if expected != {name: sorted(each.columns) for name, each in self.contents.tables.items()}:
            raise self.archive.damaged("its tables do not match its migrations")


@contextmanager
def open_backup(path: Path) -> Iterator[Backup]:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    with path.open("rb") as file:
        yield Backup(ArchiveReader(file, path))
