"""The API and the admin: what they answer, and to whom."""

import gzip

import numpy as np
import pyogrio
import pytest
from django.core.management import call_command
from django.test import Client

from imagery.models import Photo
from parcels.models import Parcel, Role, Token
from tests.helpers import client_with, exported, run, tile_of, token_client
from valuation.core.fields import FIGURES
from valuation.core.town.facades import draw_facade
from valuation.services.demo import load_town

pytestmark = pytest.mark.django_db
API, TOWN = "/api/v1/jurisdictions/town/", "--jurisdiction=town"
STACK = '"POLYGON((-87.54 47.71,-87.539 47.71,-87.539 47.711,-87.54 47.71))"'
SCRIPT = "<script>alert(1)</script>"


@pytest.fixture(scope="module", autouse=True)
def towns(module_db, tmp_path_factory):
    folder = tmp_path_factory.mktemp("town")
    load_town("town", folder, 200, pictures=False)
    (folder / "units.csv").write_text(f"id,address,wkt\nU/1,{SCRIPT},{STACK}\nU/2,,{STACK}\n")
    run("import_data", folder / "units.csv")
    run("revalue")
    draw_facade("A", 1, 100, np.random.default_rng(0)).save(folder / "000001.jpg")
    run("import_photos", folder)
    (folder / "other.csv").write_text("id,rooms\n000001,4\n")
    run("import_data", folder / "other.csv", "--jurisdiction=other")


@pytest.fixture
def api():
    return token_client("town")


def tile_url(zoom, id="000001"):
    parcel = Parcel.objects.get(account=id, jurisdiction__slug="town")
    return f"{API}tiles/{tile_of(parcel.longitude, parcel.latitude, zoom)}.mvt"


def features(response, folder):
    (folder / "tile.mvt").write_bytes(response.content)
    return pyogrio.read_dataframe(folder / "tile.mvt")


def api_urls():
    parcel = [
        f"{API}parcels/000001/{part}"
        for part in ("", "estimate/", "drivers/", "comparables/", "history/")
    ]
    return [
        f"{API}parcels/",
        f"{API}ratio-study/",
        *parcel,
        tile_url(15),
        f"{API}pictures/{Photo.objects.get().picture_id}.jpg",
    ]


def test_the_api_answers_only_those_with_a_right(api):
    welcome = [api, client_with(Role.VIEWER, "town")]
    strangers = [token_client("other"), client_with(Role.ADMIN, "other", "stranger")]
    unknown = [Client(), Client(headers={"Authorization": "Token wrong"})]
    for url in api_urls():
        assert [client.get(url).status_code for client in welcome + strangers + unknown] == [
            200,
            200,
            404,
            404,
            401,
            401,
        ], url
        assert api.post(url).status_code == 405
    for url in ("/api/v1/schema/", "/api/v1/jurisdictions/"):
        assert (api.get(url).status_code, Client().get(url).status_code) == (200, 401)
    assert [each["slug"] for each in api.get("/api/v1/jurisdictions/").json()] == ["town"]
    assert strangers[0].get(api_urls()[-1].replace("/town/", "/other/")).status_code == 404


def test_a_token_is_stored_hashed_opens_no_page_and_can_be_revoked(api):
    assert Token.objects.get().digest not in api.defaults["HTTP_AUTHORIZATION"]
    assert api.get("/map/town/").status_code == api.get("/admin/").status_code == 302
    Token.objects.all().delete()
    assert api.get(f"{API}parcels/").status_code == 401


def test_the_api_gives_the_exports_figures(api, tmp_path):
    figures = exported(tmp_path, TOWN)[list(FIGURES)].astype(object)
    expected = figures.where(figures.notna(), None).to_dict("index")
    listed, url = {}, f"{API}parcels/?page_size=90"
    while url:
        page = api.get(url).json()
        listed |= {row["id"]: {name: row[name] for name in FIGURES} for row in page["results"]}
        url = page["next"]
    assert listed == expected
    for id in ("000001", "U/1"):
        assert api.get(f"{API}parcels/{id}/estimate/").json().items() >= expected[id].items()


def test_a_list_takes_as_many_queries_however_long(api, django_assert_num_queries):
    for size in (1, 200):
        with django_assert_num_queries(5):
            api.get(f"{API}parcels/?page_size={size}")


def test_drivers_and_comparables_explain_the_runs_price_whatever_came_later(api, write):
    before = [
        api.get(f"{API}parcels/000001/{part}/").json()
        for part in ("estimate", "drivers", "comparables")
    ]
    estimate, drivers, comparables = before
    assert (
        drivers["typical_price"] + sum(driver["amount"] for driver in drivers["drivers"])
        == estimate["price"]
    )
    assert len(comparables["comparables"]) == 5
    run("import_data", write("id,living_area\n000001,400\n"), TOWN)
    run("train_price", "--model=hedonic", TOWN)
    assert [
        api.get(f"{API}parcels/000001/{part}/").json()
        for part in ("estimate", "drivers", "comparables")
    ] == before
    assert api.get(f"{API}parcels/U/1/drivers/").json()["reason"]


def test_a_parcel_outside_the_run_says_so(api, write):
    run("import_data", write("id,rooms\nlate,4\n"), TOWN)
    assert (
        "newer than the current run"
        in api.get(f"{API}parcels/late/estimate/").json()["price_reason"]
    )
    unvalued = (
        token_client("other").get("/api/v1/jurisdictions/other/parcels/000001/estimate/").json()
    )
    assert (unvalued["price"], unvalued["discount_reason"]) == (
        None,
        "Nothing has been estimated yet.",
    )


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("parcels/nope/estimate/", 404),
        ("parcels/%00/estimate/", 404),
        ("parcels/?point=x", 400),
        ("parcels/?search=%00", 400),
        ("parcels/?cursor=x", 404),
        ("tiles/3/8/0.mvt", 404),
        ("tiles/99/0/0.mvt", 404),
        ("tiles/0/0/0.mvt", 200),
    ],
)
def test_odd_requests_get_plain_answers(api, path, status):
    assert api.get(API + path).status_code == status


def test_both_units_of_a_stack_are_in_the_tile_and_at_the_point(api, tmp_path):
    assert {"U/1", "U/2"} <= set(features(api.get(tile_url(17, "U/1")), tmp_path)["id"])
    assert [
        row["id"] for row in api.get(f"{API}parcels/?point=-87.5392,47.7102").json()["results"]
    ] == ["U/1", "U/2"]


def test_tiles_carry_the_figures_and_lose_no_parcel_when_zoomed_out(api, tmp_path):
    drawn = features(api.get(tile_url(16)), tmp_path).set_index("id").loc["000001"]
    estimate = api.get(f"{API}parcels/000001/estimate/").json()
    assert (drawn["price"], drawn["discount"], drawn.geometry.area > 0) == (
        estimate["price"],
        pytest.approx(estimate["discount"]),
        True,
    )
    assert len(features(api.get(tile_url(4)), tmp_path)) == 202
    assert (
        gzip.decompress(api.get(tile_url(4), headers={"Accept-Encoding": "gzip"}).content)
        == api.get(tile_url(4)).content
    )


def test_too_many_parcels_become_cells(api, tmp_path, monkeypatch):
    monkeypatch.setattr("valuation.core.cells.PARCELS_PER_TILE", 50)
    run("estimate", TOWN)
    cells = features(api.get(tile_url(9)), tmp_path)
    assert (cells["parcels"].sum(), "id" in cells) == (202, False)


def test_the_openapi_document_is_valid(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")
    assert (
        "/api/v1/jurisdictions/{slug}/parcels/{id}/estimate/"
        in (tmp_path / "schema.yml").read_text()
    )
