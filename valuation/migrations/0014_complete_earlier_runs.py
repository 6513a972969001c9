"""Gives what earlier releases stored all that today's runs and overrides have.

No figure changes, so the guards of runs are lifted while it works.
"""

import msgspec
import numpy as np
from django.core.files.storage import default_storage
from django.db import migrations

GUARDED = ("valuation_run", "valuation_override", "valuation_study", "valuation_estimate")
APPROVE = "UPDATE valuation_override SET approved = created, withdrawal_approved = withdrawn"
# The audit trail is asked one last time whether anything has changed since a run.
REVISIONS = """
    UPDATE valuation_run run SET
        revision = CASE WHEN NOT EXISTS (
            SELECT FROM parcels_auditentry
            WHERE jurisdiction_id = place.id AND created > run.created
              AND topic IN ('import', 'pictures', 'sale', 'override')
        ) AND EXISTS (SELECT FROM valuation_study WHERE run_id = run.id) THEN place.revision END,
        inputs_revision = CASE WHEN (greatest(
            (SELECT max(created) FROM parcels_auditentry WHERE jurisdiction_id = place.id
               AND topic IN ('import', 'pictures', 'sale', 'model_settings')),
            (SELECT max(coalesce(withdrawn, created)) FROM valuation_override
             JOIN parcels_parcel parcel ON parcel.id = parcel_id
             WHERE jurisdiction_id = place.id AND condition <> '')
        ) > coalesce(
            (SELECT max(started) FROM valuation_job WHERE run_id = run.id AND kind = 'revaluation'),
            run.created
        )) IS NOT TRUE THEN place.inputs_revision END
    FROM parcels_jurisdiction place WHERE place.id = run.jurisdiction_id
"""
STUDIES = """
    INSERT INTO valuation_study (run_id, reason)
    SELECT id, 'Revalue to get a ratio study.' FROM valuation_run ON CONFLICT DO NOTHING
"""
FACTS = ("year_built", "living_area", "lot_area", "property_class", "neighborhood")
RISKS = ("value_at_risk", "change_at_risk", "interval_at_risk", "photo_at_risk")
TEXTS = ("condition", "property_class", "neighborhood")
# An estimate's stored inputs start with three numbers, and then the matrix with its place and time.
WEAR_AT, COLUMNS_FROM = 6, 7


def complete(apps, schema_editor):
    def each_table(action):
        for table in GUARDED:
            schema_editor.execute(f"ALTER TABLE {table} {action} TRIGGER USER")

    runs = apps.get_model("valuation", "Run").objects
    each_table("DISABLE")
    for statement in (APPROVE, REVISIONS, STUDIES):
        schema_editor.execute(statement)
    for run in runs.exclude(map_facts__has_key="classes"):
        add_facts(run)
    for run in runs.filter(columns__isnull=True):
        add_columns(run)
    schema_editor.connection.check_constraints()
    each_table("ENABLE")


def add_facts(run):
    """The first release kept a parcel's facts only as the price model's inputs."""
    for step, letter in enumerate("ABC"):
        run.estimates.filter(condition=letter, wear=None).update(wear=step + 0.5)
    if run.price_model is None or not default_storage.exists(run.price_model.file.name):
        return
    with run.price_model.file.open() as file:
        model = msgspec.msgpack.decode(file.read())
    schema = model.get("content", model)["schema"]
    names = [*schema["numbers"], *schema["categories"]]
    for parcel, inputs in run.estimates.exclude(inputs=None).values_list("parcel", "inputs"):
        row = np.frombuffer(inputs, "<f4")
        facts = {} if np.isnan(row[WEAR_AT]) else {"wear": float(row[WEAR_AT])}
        for name, value in zip(names, row[COLUMNS_FROM:], strict=False):
            if name in FACTS and name in schema["categories"] and not np.isnan(value):
                facts[name] = schema["categories"][name][int(value)]
            elif name in FACTS and value > 0:
                facts[name] = float(str(value))
        run.estimates.filter(parcel=parcel).update(**facts)


def add_columns(run):
    names = ("parcel_id", "price", *TEXTS, *RISKS)
    rows = run.estimates.order_by("parcel__account").values_list(*names)
    for name, values in zip(names, zip(*rows, strict=True), strict=False):
        labels = sorted({"", *values}) if name in TEXTS else []
        if labels:
            array = np.searchsorted(np.array(labels, object), np.array(values, object))
        elif name in RISKS:
            array = np.array([value is not None for value in values])
        else:
            array = np.array(values, "float64" if name == "price" else "int64")
        run.columns.create(name=name, dtype=array.dtype.str, content=array.tobytes(), labels=labels)


class Migration(migrations.Migration):
    dependencies = [("valuation", "0013_approvals_and_frozen_studies")]
    operations = [migrations.RunPython(complete, migrations.RunPython.noop)]
