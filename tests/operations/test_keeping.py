"""A good backup is never lost to a mistake."""

import pytest

from imagery.models import Picture
from parcelsight.errors import InputError
from tests.helpers import run

pytestmark = pytest.mark.django_db


def test_neither_an_empty_nor_an_incomplete_backup_replaces_one(write, monkeypatch):
    # A snapshot cannot begin within a test's transaction.
    monkeypatch.setattr("operations.backups.writing._add_database", lambda *_: 0)
    good = write("The last backup", "roll.backup")
    with pytest.raises(InputError, match="nothing to back up"):
        run("backup", good, "--overwrite")
    run("import_data", write("id,rooms\n1,4\n"))
    Picture.objects.create(digest="0" * 64, format="jpeg")
    with pytest.raises(InputError, match="was kept"):
        run("backup", good, "--overwrite")
    assert good.read_text() == "The last backup"


def test_a_restore_does_not_delete_its_own_file(settings):
    with pytest.raises(InputError, match="a folder that a restore empties"):
        run("restore", settings.HOME / "exports" / "roll.backup")
