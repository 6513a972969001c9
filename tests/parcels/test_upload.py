from functools import partial

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile

from parcels.models import Jurisdiction, Parcel, Role
from tests.helpers import client_with
from valuation.admin.imports import do_import
from valuation.services.jobs.runner import run_job_here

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


def test_a_refusal_names_the_forms_fields_and_not_the_commands_options(analyst):
    (refusal,) = send(analyst).context["form"].non_field_errors()
    assert "Name them with ROLE=NAME in “Further columns”" in refusal
    (refusal,) = send(analyst, b"id,x,y\n1,500000,4000000\n").context["form"].non_field_errors()
    assert ("EPSG:2263 in “Coordinate system”" in refusal, "--" in refusal) == (True, False)


def test_a_large_file_is_previewed_and_imported_by_jobs(analyst, monkeypatch):
    monkeypatch.setattr("valuation.admin.imports.QUICK_BYTES", 1)
    monkeypatch.setattr("valuation.admin.imports.start_job", partial(run_job_here, work=do_import))
    address = send(analyst).url
    assert client_with(Role.ANALYST, "elm", "colleague").get(address).status_code == 404
    refused = analyst.get(address)
    assert "is recognised" in refused.text
    kept = refused.context["form"]["kept"].value()
    again = {"jurisdiction": "elm", "kept": kept, "role_id": "Code"}
    preview = analyst.post(PAGE, again, follow=True)
    assert (preview.context["summary"]["added"], Parcel.objects.count()) == (1, 0)
    assert preview.context["form"]["role_id"].value() == "Code"
    assert "is imported" in analyst.post(PAGE, again | {"confirm": ""}, follow=True).text
    assert Parcel.objects.get().account == "007"


def test_the_preview_of_a_large_file_creates_no_jurisdiction(admin_client, monkeypatch):
    monkeypatch.setattr("valuation.admin.imports.QUICK_BYTES", 1)
    assert send(admin_client, b"id,price\n1,9000\n").context["summary"]["added"] == 1
    assert not Jurisdiction.objects.exists()
