from dataclasses import dataclass

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from parcels.models import Jurisdiction
from parcels.services.trained import open_model, store_model
from parcelsight import model_file
from parcelsight.database.schema import bring_up_database
from parcelsight.errors import SetupError
from parcelsight.storage import stored_path
from parcelsight.versions import check_home
from valuation.models import PriceModelRecord


@dataclass
class Sample:
    level: float


def stored_sample():
    town = Jurisdiction.objects.create(slug="town")
    record = PriceModelRecord(jurisdiction=town, settings={}, scores={}, seed=0)
    store_model(record, Sample(0.5), {})
    return record


def test_a_newer_model_is_refused(db, monkeypatch):
    record = stored_sample()
    assert open_model(record, Sample) == Sample(0.5)
    monkeypatch.setattr(model_file, "MODEL_FORMAT", model_file.MODEL_FORMAT - 1)
    with pytest.raises(SetupError, match="newer release"):
        open_model(record, Sample)


def test_a_damaged_model_is_refused(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    record = stored_sample()
    file = tmp_path / stored_path(record.file.name)
    file.write_bytes(file.read_bytes()[:-1] + b"\x01")
    with pytest.raises(SetupError, match="damaged"):
        open_model(record, Sample)


def test_a_newer_database_is_refused_but_not_another_programs_migrations(db):
    MigrationRecorder(connection).record_applied("permits", "0001_initial")
    bring_up_database()
    MigrationRecorder(connection).record_applied("valuation", "9999_later")
    with pytest.raises(SetupError, match="newer release.*valuation.9999_later"):
        bring_up_database()


def test_a_newer_home_is_refused(tmp_path):
    check_home(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["format-1"]
    (tmp_path / "format-2").touch()
    with pytest.raises(SetupError, match="newer release"):
        check_home(tmp_path)
