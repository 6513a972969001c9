"""Deleting a jurisdiction, past the guards on its runs and its audit trail."""

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.db import IntegrityError, connection, transaction

from imagery.models import Picture
from operations.backups.tables import kept_models
from parcels.models import Jurisdiction, Role
from parcelsight.database.frames import execute
from parcelsight.errors import InputError
from parcelsight.storage import stored_names
from tests.helpers import client_with, run
from tests.parcels.rolls import next_year, town_roll
from tests.parcels.test_undo import pictures
from valuation.models import Override
from valuation.services.review.overrides import put_override

pytestmark = pytest.mark.django_db


def row_counts():
    own = {t: m for t, m in kept_models(apps).items() if not t.startswith(("auth", "django"))}
    return {table: model._base_manager.count() for table, model in own.items()}


def test_all_of_one_jurisdiction_goes_unless_a_run_is_frozen(write, tmp_path):
    elm, oak = "--jurisdiction=elm", "--jurisdiction=oak"
    run("import_data", write(town_roll(20)), oak)
    run("import_photos", pictures(tmp_path / "photos", ["01-001"]), oak)
    before, shared = row_counts(), Picture.objects.get().path
    for roll in (town_roll(), next_year(town_roll())[2:]):
        run("import_data", write(roll), elm)
    run("import_photos", pictures(tmp_path / "photos", ["01-001", "01-002"]), elm)
    run("train_price", "--model=hedonic", elm)
    run("estimate", elm)
    admin, town = client_with(Role.ADMIN, "elm"), Jurisdiction.objects.get(slug="elm")
    parcel, author, made = town.parcels.last(), User.objects.get(), town.runs.get()
    put_override(override=Override(parcel=parcel, price=1, reason="Seen", author=author))
    run("publish_run", made.pk, elm)
    files = {
        made.price_model.file.name,
        Picture.objects.exclude(photos__parcel__account="01-001").get().path,
    }

    with pytest.raises(InputError, match="Add --confirm"):
        run("delete_jurisdiction", "elm")
    with transaction.atomic():
        run("freeze_run", made.pk, elm)
        with pytest.raises(InputError, match="is frozen"):
            run("delete_jurisdiction", "elm", "--confirm")
        with pytest.raises(IntegrityError, match="frozen run is never deleted"):
            execute("DELETE FROM parcels_jurisdiction WHERE slug = 'elm'")
        transaction.set_rollback(True)
    assert "Nothing was deleted" in admin.post("/j/elm/settings/delete/", {"slug": "oak"}).text
    assert "is deleted" in admin.post("/j/elm/settings/delete/", {"slug": "elm"}, follow=True).text
    connection.check_constraints()
    assert row_counts() == before
    assert {shared, *files} & set(stored_names()) == {shared}
    assert run("delete_jurisdiction", "oak", "--confirm")["parcels"] == 20
    assert not any(row_counts().values())
