"""Uploads, and the orthophoto under the map."""

import io

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from PIL import Image

from imagery.models import Photo
from imagery.services.backgrounds import background_of
from parcels.models import AuditEntry, Jurisdiction, Role
from tests.helpers import client_with, run, tile_of, token_client
from tests.imagery.ground import CENTRE, beside, render
from tests.imagery.photos import facade, photo_from, saved, zipped
from tests.imagery.services import HALF_WORLD, IMAGE_SERVER

PAGE = "/j/default/photos/add/"


def post_photo(client, id, data, **fields):
    url = reverse("photo_upload", args=["default", id])
    return client.post(url, {"file": SimpleUploadedFile("front.jpg", data), **fields})


def test_the_api_stores_a_photo_once_and_serves_it_without_exif(street):
    analyst, photo = client_with(Role.ANALYST, "default"), photo_from(*CENTRE)
    first = post_photo(analyst, "p1", photo, taken="2024-05-01")
    again = post_photo(analyst, "p1", photo)
    assert (first.status_code, again.status_code) == (201, 200)
    assert again.json()["taken"] == "2024-05-01"
    assert not Image.open(io.BytesIO(analyst.get(again.json()["url"]).content)).getexif()
    assert AuditEntry.objects.get(topic="pictures").parcel.account == "p1"

    assert "not a picture" in post_photo(analyst, "p1", b"text").json()["detail"]
    assert post_photo(analyst, "p1", photo, taken="2999-01-01").status_code == 400
    assert post_photo(analyst, "p99", photo).status_code == 404
    for client in (client_with(Role.VIEWER, "default", "viewer"), token_client("default")):
        assert post_photo(client, "p2", photo).status_code == 403
    assert Photo.objects.count() == 1


def test_the_page_takes_photos_zips_and_a_manifest(street):
    analyst = client_with(Role.ANALYST, "default")
    assert analyst.get(reverse("admin:imagery_photo_add")).url == PAGE
    files = [
        ("p0.jpg", saved(facade(0))),
        ("p0.jpg", saved(facade(1))),
        ("day.zip", zipped({"p1.jpg": saved(facade(2)), "<b>.jpg": saved(facade(3))})),
        ("image.jpg", photo_from(*beside(905, 0), 4)),
        ("p2.jpg", b""),
    ]
    page = analyst.post(PAGE, {"photos": [SimpleUploadedFile(*file) for file in files]})
    assert sorted(Photo.objects.values_list("parcel__account", flat=True)) == [
        "outside", "p0", "p0", "p1",
    ]  # fmt: skip
    assert "day.zip/&lt;b&gt;.jpg" in page.text
    listed = analyst.get(reverse("admin:import_remarks", args=["default", page.context["remarks"]]))
    assert b"p2.jpg" in listed.getvalue()

    manifest = SimpleUploadedFile("list.csv", b"file,id,grade\n<b>.jpg,p3,C\n")
    analyst.post(PAGE, {"photos": SimpleUploadedFile(*files[2]), "manifest": manifest})
    assert Photo.objects.get(parcel__account="p3").grade == "C"
    unmatched = analyst.post(PAGE, {"photos": SimpleUploadedFile("a.jpg", saved(facade(5)))})
    assert "Download the list of skipped files" in unmatched.text
    assert "no pictures" in analyst.post(PAGE, {"photos": SimpleUploadedFile("a.txt", b"a")}).text
    assert client_with(Role.VIEWER, "default", "viewer").get(PAGE).status_code == 403


@pytest.mark.parametrize("address", [None, IMAGE_SERVER, "/wms/1.1.1/4326?layers=ortho", "/a.tif"])
def test_a_fetched_source_is_served_as_tiles(street, server, address):
    def url(*place, zoom=18):
        return reverse("orthophoto_tile", args=["default", *tile_of(*place, zoom).split("/")])

    viewer, source = token_client("default"), server.url + address if address else server.sheet
    assert viewer.get(url(*CENTRE)).status_code == 404
    run("fetch_tiles", source, "--pixels=32", *["--background"] * bool(address))
    west, south, east, north = background_of(Jurisdiction.objects.get()).bounds
    assert west < CENTRE[0] < east
    assert south < CENTRE[1] < north

    served = np.asarray(Image.open(io.BytesIO(viewer.get(url(*CENTRE)).content)).convert("RGBA"))
    side, (_, x, y) = 2 * HALF_WORLD / 2**18, map(int, tile_of(*CENTRE, 18).split("/"))
    left, top = x * side - HALF_WORLD, HALF_WORLD - y * side
    true = np.asarray(render(server.sheet, 3857, (left, top - side, left + side, top), 256, 256))
    assert ((served[..., 3] > 127) == (true[..., 3] > 127)).mean() > 0.98
    assert np.abs(served - true.astype(int))[true[..., 3] > 0].mean() < 6
    assert viewer.get(url(*beside(0, 600))).status_code == 204
    assert viewer.get(url(*CENTRE, zoom=3)).status_code == 204
    assert Client().get(url(*CENTRE)).status_code == 401

    run("fetch_tiles", source, "--pixels=32", "--no-background")
    assert background_of(Jurisdiction.objects.get()) is None


def test_an_orthophoto_that_is_gone_gives_a_clear_answer(street, sheet):
    run("fetch_tiles", sheet, "--pixels=32")
    sheet.unlink()
    url = reverse("orthophoto_tile", args=["default", *tile_of(*CENTRE, 18).split("/")])
    answer = token_client("default").get(url)
    assert answer.status_code == 502
    assert "ortho.tif cannot be read" in answer.json()["detail"]
