"""All that an installation holds, in a form that is the same whatever keys its rows were given."""

import hashlib
import re
import tempfile
from collections import Counter
from functools import cache, partial
from pathlib import Path

import geopandas
import pandas as pd
from django.apps import apps
from django.contrib.auth.models import Permission
from django.core.files.storage import default_storage
from django.db import models, transaction

from imagery.models import Picture
from operations.backups.reading import open_backup
from operations.backups.tables import kept_models
from parcels.models import AuditEntry, Import, Topic, TrainedModel
from parcelsight.database.frames import execute
from parcelsight.database.schema import using_database
from parcelsight.storage import stored_names
from valuation.models import Job, Run
from valuation.services.runs.export import export_estimates
from valuation.services.runs.reader import RunReader

AUDIT = AuditEntry._meta.db_table
# What `estimate` keeps to find unchanged parcels by. It is made of keys.
_MADE_OF_KEYS = {"fingerprint", "last_vector", "row_hash", "revision", "inputs_revision"}
# An import's history names rows by their keys too, and holds their values as text.
_MADE_OF_KEYS |= {"added_keys", "last_parcel", "key", "before", "after"}


def observe(output=None):
    """Rows' digests by table. As the next command, it must bring the database up by itself."""
    with using_database(), transaction.atomic():
        execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        _check_runs()
        _check_files()
        return {
            **{name: _counted(model) for name, model in kept_models(apps).items() if model != Job},
            "published export": Counter(map(_export, Run.objects.filter(published=True))),
            "output": Counter([_read_output(output)] if output and output.exists() else []),
        }


def _counted(model):
    if model == AuditEntry:
        # An entry names its run by key. Failures and restores are rightly entered each time.
        entries = AuditEntry.objects.exclude(topic=Topic.REVALUATION, text__contains="not finish")
        texts = entries.exclude(text__startswith="Restored").values_list("text", flat=True)
        return Counter({re.sub(r"run \d+", "run", text) for text in texts})
    digests = _digests(model).values()
    return Counter(set(digests) if _is_added_each_time(model) else digests)


def _is_added_each_time(model):
    """Training or estimating twice rightly stores a second, equal model or run."""
    owners = [field.related_model for field in model._meta.concrete_fields if field.is_relation]
    return any(issubclass(each, TrainedModel | Run) for each in [model, *owners])


@cache
def _digests(model):
    """By key. A row stands for itself by its digest in the rows that refer to it."""
    fields = [f for f in model._meta.concrete_fields if not _is_key(f)]

    def plain(field, value):
        if value is None or isinstance(field, models.DateTimeField):
            return value is None
        if field.is_relation:
            return field.related_model == model or _digests(field.related_model)[value]
        return bytes(getattr(value, "ewkb", value)) if _is_binary(field) else value

    digests = {}
    for row in model._base_manager.values("pk", *(field.attname for field in fields)):
        # An import that resumes counts up its chips as it goes.
        if model == Import and row["kind"] == Import.Kind.CHIPS:
            row["summary"] = None
        values = [plain(field, row[field.attname]) for field in fields]
        digests[row["pk"]] = _sha256(repr(values).encode())
    return digests


def _is_key(field):
    is_number = isinstance(field, models.IntegerField)
    return (field.primary_key and is_number) or field.name in _MADE_OF_KEYS


def _is_binary(field):
    return isinstance(field, models.BinaryField) or hasattr(field, "geom_type")


def _check_runs():
    assert Permission.objects.exists(), "the migrations stopped before the permissions"
    for run in Run.objects.all():
        assert run.sealed, f"{run} is not sealed"
        assert run.estimates.count() == run.parcel_count, f"{run} lacks estimates"


def _check_files():
    stored = set(stored_names())
    for name in stored:
        with default_storage.open(name) as file:
            assert _sha256(file.read()).startswith(Path(name).stem), f"{name} is half written"
    needed = {picture.path for picture in Picture.objects.filter(is_kept=True)}
    for model in apps.get_models():
        if issubclass(model, TrainedModel):
            needed.update(*model.objects.values_list("file", "report"))
    assert needed <= stored, f"rows name missing files: {sorted(needed - stored)[:3]}"


def _export(run):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "published.csv")
        export_estimates(reader=RunReader.of(run), path=path)
        return _sha256(path.read_bytes())


def _read_output(path):
    if path.suffix == ".backup":
        with open_backup(path) as backup:
            inventory = backup.verify()
        return inventory.rows, inventory.files
    # These two formats hold the time at which they were written.
    readers = {".xlsx": partial(pd.read_excel, engine="calamine"), ".gpkg": geopandas.read_file}
    read = readers.get(path.suffix)
    return _sha256(read(path).to_csv().encode() if read else path.read_bytes())


def _sha256(data):
    return hashlib.sha256(data).hexdigest()
