import pandas as pd
import pytest
from django.contrib.auth.models import Permission, User
from django.db import IntegrityError, connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.test import Client

from imagery.models import Picture
from imagery.services.storing import read_file
from operations.backups import restoring, tables
from parcels.models import AuditEntry, Jurisdiction, Parcel
from parcelsight.database import first_load
from parcelsight.database.frames import execute, read_sql
from parcelsight.errors import InputError
from tests.helpers import read_csv, run
from tests.operations import earlier
from tests.operations.forgeries import forged
from valuation.models import Run

pytestmark = pytest.mark.django_db
SCHEMA = """
    SELECT conrelid::regclass || pg_get_constraintdef(oid) AS part FROM pg_constraint
    WHERE connamespace = 'public'::regnamespace
    UNION SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
    UNION SELECT pg_get_triggerdef(oid) || tgenabled::text FROM pg_trigger WHERE NOT tgisinternal
    ORDER BY 1
"""


@pytest.fixture(scope="module")
def restored(module_db):
    """The schema as it was before. The database also holds a table of the office's own."""
    execute("CREATE TABLE parcels_of_2020 AS SELECT 1 AS kept")
    schema = read_sql(SCHEMA)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(first_load, "MIN_ROWS", 1)
        summary = run("restore", earlier.BACKUP)
    assert (summary["jurisdictions"], summary["replaced"]) == ([earlier.SLUG], False)
    return schema


def test_an_earlier_releases_backup_gives_that_releases_figures(restored, tmp_path):
    run("export_estimates", tmp_path / "exported.csv")
    run("predict_price", earlier.ASKED, tmp_path / "predicted.csv")
    for then in (earlier.EXPORTED, earlier.PREDICTED):
        expected = read_csv(then)
        assert expected["price"].count() >= 5
        pd.testing.assert_frame_equal(read_csv(tmp_path / then.name)[expected.columns], expected)
    assert [read_file(picture)[:2] for picture in Picture.objects.all()] == [b"\xff\xd8"] * 2


def test_the_schema_is_todays_and_other_tables_stay(restored):
    assert read_sql(SCHEMA).equals(restored)
    assert read_sql("SELECT kept FROM parcels_of_2020")["kept"].tolist() == [1]
    assert Permission.objects.filter(codename="view_runcolumn").exists()


def test_tokens_and_passwords_work(restored, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2PasswordHasher"]
    assert Client().login(username=earlier.USERNAME, password=earlier.PASSWORD)
    client = Client(headers={"Authorization": f"Token {earlier.TOKEN}"})
    answer = client.get(f"/api/v1/jurisdictions/{earlier.SLUG}/parcels/000001/estimate/")
    assert answer.json()["price"] == 123000


def test_work_goes_on_with_new_keys(restored):
    assert run("estimate")["run"] == 2
    assert User.objects.create_user("second").pk == 2


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE valuation_estimate SET condition_cost = 1",
        "DELETE FROM parcels_auditentry",
        "DELETE FROM valuation_override",
        "TRUNCATE valuation_estimate",
        "TRUNCATE parcels_auditentry",
        "TRUNCATE parcels_jurisdiction CASCADE",
    ],
)
def test_runs_and_the_audit_trail_are_guarded(restored, statement):
    with pytest.raises(IntegrityError, match="never"), transaction.atomic():
        execute(statement)


def test_data_is_not_overwritten_unasked(restored):
    with pytest.raises(InputError, match=f"holds data .{earlier.SLUG}.*--overwrite"):
        run("restore", earlier.BACKUP)
    with pytest.raises(InputError, match="replaces every jurisdiction"):
        run("restore", earlier.BACKUP, "--overwrite", "--jurisdiction=other")


def test_rows_that_the_database_refuses_undo_the_restore(restored, tmp_path):
    Jurisdiction.objects.update(name="Renamed since")
    connection.check_constraints()
    orphans = forged(tmp_path, without="database/parcels_jurisdiction/000000.gz")
    with pytest.raises(InputError, match="refuses its rows"):
        run("restore", orphans, "--overwrite")
    assert Jurisdiction.objects.get().name == "Renamed since"
    assert Run.objects.get().status == "published and frozen"
    assert not AuditEntry.objects.filter(text__startswith="Restored").exists()
    assert read_sql(SCHEMA).equals(restored)


def test_an_offices_view_is_never_dropped(restored):
    execute("CREATE VIEW addresses AS SELECT address FROM parcels_parcel")
    with pytest.raises(InputError, match="view addresses depends"):
        run("restore", earlier.BACKUP, "--overwrite")


def test_a_table_may_be_cut_into_parts_anywhere(restored, monkeypatch):
    table = tables.describe(Parcel)
    (whole,) = tables.copy_out("parcels_parcel", table)
    monkeypatch.setattr(tables, "PART_BYTES", 99)
    parts = list(tables.copy_out("parcels_parcel", table))
    assert (b"".join(parts), max(map(len, parts))) == (whole, 99)
    execute("CREATE TABLE copied (LIKE parcels_parcel)")
    tables.copy_in("copied", table, parts)
    assert list(tables.copy_out("copied", table)) == parts


def test_every_migration_can_run_within_a_restore():
    assert all(migration.atomic for migration in MigrationLoader(None).graph.nodes.values())


def test_dropping_the_schema_leaves_nothing_of_it(restored):
    connection.check_constraints()
    restoring._drop_schema(MigrationLoader(connection))
    left = read_sql("""
        SELECT name FROM (
            SELECT oid, relname::text AS name, relnamespace AS space FROM pg_class
            WHERE relkind IN ('r', 'p', 'v', 'm', 'S')
            UNION SELECT oid, proname, pronamespace FROM pg_proc
        ) made
        WHERE space = 'public'::regnamespace
          AND oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e')
    """)
    assert left["name"].tolist() == ["parcels_of_2020"]
