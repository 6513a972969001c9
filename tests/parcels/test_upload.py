import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile

from parcels.models import Jurisdiction, Parcel, Role
from tests.helpers import client_with

pytestmark = pytest.mark.django_db
PAGE = "/admin/parcels/import/add/"


@pytest.fixture
def analyst():
    Jurisdiction.objects.bulk_create([Jurisdiction(slug="elm"), Jurisdiction(slug="oak")])
    return client_with(Role.ANALYST, "elm")


def send(client, content=b"Code,Paid\n007,9000\n,1\n", **fields):
    return client.post(
        PAGE,
        {"jurisdiction": "elm", "file": SimpleUploadedFile("../My Roll.CSV", content), **fields},
    )


def test_an_upload_is_previewed_corrected_and_then_imported(analyst):
    first = send(analyst, confirm="Import")
    assert "No column of my-roll.csv is recognised" in first.text
    again = {
        "jurisdiction": "elm",
        "kept": first.context["form"]["kept"].value(),
        "column": "id=Code\nprice=Paid",
    }
    preview = analyst.post(PAGE, again)
    assert (preview.context["summary"]["added"], Parcel.objects.count()) == (1, 0)
    assert b"The id is blank." in analyst.get(preview.context["remarks_url"]).getvalue()
    assert (
        client_with(Role.ADMIN, "oak", "stranger").get(preview.context["remarks_url"]).status_code
        == 404
    )

    assert "The file is imported" in analyst.post(PAGE, again | {"confirm": "Import"}).text
    assert Parcel.objects.get().account == "007"
    assert not list((settings.HOME / "uploads").rglob("*.csv"))


def test_only_analysts_import_and_only_into_their_own(analyst):
    assert "You may not import" in send(analyst, jurisdiction="oak").text
    assert "You may not import" in send(analyst, jurisdiction="new").text
    assert send(client_with(Role.VIEWER, "elm", "viewer")).status_code == 403
