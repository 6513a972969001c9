from functools import partial

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile

from parcels.models import Import, Jurisdiction, Parcel, Role
from tests.helpers import client_with
from valuation.admin.imports import do_import
from valuation.services.jobs.runner import run_job_here

pytestmark = pytest.mark.django_db
PAGE = "/admin/parcels/import/add/"
ROLL = b"id,rooms\n1,4\n"


@pytest.fixture
def analyst():
    Jurisdiction.objects.bulk_create([Jurisdiction(slug="elm"), Jurisdiction(slug="oak")])
    return client_with(Role.ANALYST, "elm")


def send(client, content=b"Code,Paid\n007,9000\n,1\n", **fields):
    file = SimpleUploadedFile("../My Roll.CSV", content)
    return client.post(PAGE, {"jurisdiction": "elm", "file": file, **fields}, follow=True)


def resend(client, page, **fields):
    """Sends the page's form again, with some fields changed."""
    shown = {field.name: field.value() for field in page.context["form"] if field.value()}
    return client.post(PAGE, shown | fields, follow=True)


def test_an_upload_is_previewed_corrected_and_then_imported(analyst):
    first = send(analyst, store="")
    assert "No column of my-roll.csv is recognised" in first.text
    mistyped = resend(analyst, first, column="id=Kode")
    assert first.context["columns"] == mistyped.context["columns"] == ["Code", "Paid"]
    preview = resend(analyst, mistyped, column="id=Code\nprice=Paid")
    assert (preview.context["summary"]["added"], Parcel.objects.count()) == (1, 0)
    assert b"The id is blank." in analyst.get(preview.context["remarks_url"]).getvalue()
    stranger = client_with(Role.ADMIN, "oak", "stranger")
    assert stranger.get(preview.context["remarks_url"]).status_code == 404
    address = preview.redirect_chain[-1][0]
    assert "no longer kept" in stranger.get(address).text

    for page in (*(resend(analyst, preview, store="") for _ in range(2)), analyst.get(address)):
        assert "The file is imported. Its data" in page.text
    assert Parcel.objects.get().account == "007"
    assert not list((settings.HOME / "uploads").rglob("*.csv"))
    assert "/" not in Import.objects.get().summary["rejected_file"]


def test_only_what_was_previewed_is_stored(analyst, admin_client):
    moved = resend(admin_client, send(admin_client, ROLL), jurisdiction="oak", store="")
    assert ("Nothing has been stored yet" in moved.text, Parcel.objects.count()) == (True, 0)
    resend(admin_client, moved, store="")
    assert Parcel.objects.get().jurisdiction.slug == "oak"


def test_a_stopped_file_needs_a_confirmation_and_can_be_undone(analyst):
    preview = send(analyst, ROLL, roll_year=2099)
    assert "far in the future" in preview.context["stops"][0]
    assert "confirm that it is right" in resend(analyst, preview, store="").text
    assert "is imported" in resend(analyst, preview, store="", confirm="on").text
    page, viewer = "/j/elm/data/imports/1/", client_with(Role.VIEWER, "elm", "viewer")
    assert ["Undo this" in each.get(page).text for each in (analyst, viewer)] == [True, False]
    for _ in range(2):
        assert "Import 1 is undone" in analyst.post(f"{page}undo/", follow=True).text
    assert not Parcel.objects.exists()


def test_only_analysts_import_and_only_into_their_own(analyst):
    assert "You may not import" in send(analyst, jurisdiction="oak").text
    assert "You may not import" in send(analyst, jurisdiction="new").text
    assert send(client_with(Role.VIEWER, "elm", "viewer")).status_code == 403


def test_a_refusal_names_the_forms_fields_and_no_option_or_path(analyst):
    assert "Name them with ROLE=NAME in “Further columns”" in send(analyst).context["refusal"]
    refusal = send(analyst, b"id,x,y\n1,500000,4000000\n").context["refusal"]
    assert ("EPSG:2263 in “Coordinate system”" in refusal, "--" in refusal) == (True, False)
    refusal = send(analyst, b"id,rooms\n5.5E+11,4\n").context["refusal"]
    assert ("Every row was rejected" in refusal, "/" in refusal) == (True, False)


def test_a_large_file_is_previewed_imported_and_undone_by_jobs(analyst, monkeypatch):
    here = partial(run_job_here, work=do_import)
    monkeypatch.setattr("valuation.admin.imports.QUICK_BYTES", 1)
    monkeypatch.setattr("valuation.admin.imports.start_job", here)
    monkeypatch.setattr("valuation.pages.undo.start_job", here)
    monkeypatch.setattr("valuation.pages.undo.is_large", bool)
    refused = send(analyst)
    assert "is recognised" in refused.text
    colleague = client_with(Role.ANALYST, "elm", "colleague")
    assert colleague.get(refused.redirect_chain[0][0]).status_code == 404
    preview = resend(analyst, refused, role_id="Code")
    assert (preview.context["summary"]["added"], Parcel.objects.count()) == (1, 0)
    assert "is imported" in resend(analyst, preview, store="").text
    assert "is imported" in analyst.get(preview.redirect_chain[0][0], follow=True).text
    assert Parcel.objects.get().account == "007"
    assert "is undone" in analyst.post("/j/elm/data/imports/1/undo/", follow=True).text
    assert not Parcel.objects.exists()


def test_neither_a_preview_nor_a_refusal_creates_a_jurisdiction(admin_client, monkeypatch):
    monkeypatch.setattr("valuation.admin.imports.QUICK_BYTES", 1)
    assert send(admin_client, ROLL).context["summary"]["added"] == 1
    assert resend(admin_client, send(admin_client), store="").context["refusal"]
    assert not Jurisdiction.objects.exists()
