"""Backups whose checksum is right and whose contents are not."""

import json
import tarfile

from operations.backups.archive import ArchiveWriter
from tests.operations import earlier


def forged(folder, added=None, without=None, **contents):
    with tarfile.open(earlier.BACKUP) as original:
        members = {each.name: original.extractfile(each).read() for each in original}
    members["backup.json"] = json.dumps(json.loads(members["backup.json"]) | contents).encode()
    with (folder / "forged.backup").open("wb") as file:
        archive = ArchiveWriter(file)
        for name, data in (members | (added or {})).items():
            if name not in (without, "sha256"):
                archive.add(name, data)
        archive.finish()
    return folder / "forged.backup"
