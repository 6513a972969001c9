import datetime

import pandas as pd
import pytest
from django.core.management import call_command
from django.db import IntegrityError

from parcels.models import Assessment, Jurisdiction, Parcel
from parcelsight.database.first_load import first_load
from parcelsight.database.frames import copy_frame, execute, read_frame, read_sql, update_rows

pytestmark = pytest.mark.django_db
SCHEMA = """
    SELECT conname || pg_get_constraintdef(oid) AS part FROM pg_constraint
    UNION SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' ORDER BY 1
"""


@pytest.fixture
def town():
    return Jurisdiction.objects.create(slug="town")


def test_the_migrations_match_the_models():
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)


def test_awkward_values_survive_a_copy(town):
    ids = ["007", 'a "b", c', "line\nbreak", "\\N", "tab\tü"]
    copy_frame(pd.DataFrame({"account": ids, "address": None, "jurisdiction_id": town.pk}), Parcel)
    stored = read_frame(town.parcels.order_by("id"), "id", "account", "address")
    assert stored["account"].tolist() == ids
    assert stored["address"].isna().all()

    facts = {"year_built": 1950.0, "sold": pd.Timestamp("1700-03-01"), "attributes": '{"ü": 1.5}'}
    copy_frame(pd.DataFrame({"parcel_id": stored["id"][:1], **facts}), Assessment)
    kept = Assessment.objects.get()
    assert (kept.year_built, kept.sold, kept.attributes) == (
        1950,
        datetime.date(1700, 3, 1),
        {"ü": 1.5},
    )


def test_an_update_names_only_the_rows_that_changed(town):
    same, other = (town.parcels.create(account=account, address="Elm") for account in "ab")
    changed = update_rows(
        pd.DataFrame({"id": [same.pk, other.pk], "address": ["Elm", "Oak"]}), Parcel
    )
    assert changed.tolist() == [other.pk]


def test_a_first_load_leaves_the_schema_as_it_found_it(town):
    before = read_sql(SCHEMA)
    with first_load(10**6, Parcel, Assessment):
        assert len(read_sql(SCHEMA)) < len(before)
        town.parcels.create(account="a")
    assert read_sql(SCHEMA).equals(before)


def test_a_first_load_still_checks_foreign_keys():
    with pytest.raises(IntegrityError), first_load(10**6, Parcel):
        execute("INSERT INTO parcels_parcel (account, jurisdiction_id) VALUES ('a', -1)")
