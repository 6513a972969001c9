"""Every route, as every kind of user, with a run in every state."""

import re

import pytest
from django.contrib.auth.models import Group, User
from django.test import Client

from condition.models import ConditionModelRecord, Reading
from imagery.models import Photo
from parcels.models import Jurisdiction, Role
from tests.helpers import client_with, exported, run, tile_of, token_client
from tests.valuation.api.test_protocol import api_routes, ask
from tests.valuation.pages.conftest import ELM, add_photo, load_elm, roll_table
from tests.valuation.pages.test_routes import routes, text_of
from valuation.models import Job, Override, PriceModelRecord
from valuation.services.jobs.export import export_job
from valuation.services.jobs.runner import run_job_here
from valuation.services.review.overrides import put_override

pytestmark = pytest.mark.django_db
API = "/api/v1/jurisdictions/elm/"
# The commands that bring the run in question, and not the other one, into each state. Then
# whether viewers see it, and whether it shows an override that comes afterwards.
STATES = {
    "none published": ([], True, True),
    "draft": (["publish other"], False, True),
    "replaced": (["publish own", "publish other"], False, True),
    "published": (["publish own"], True, False),
    "frozen": (["freeze own", "publish other"], True, False),
    "published and frozen": (["publish own", "freeze own"], True, False),
}
LATE_PRICE, LATE_REASON = 7654321, "Unapproved reason"
SIGNS_OF_IT = re.compile(f"{LATE_PRICE}|{LATE_PRICE:,}|{LATE_REASON}")
# Routes that answer from no run, whichever is named.
OF_NO_RUN = {"api_runs", "picture", "orthophoto_tile", "photo_upload", "ogc_conformance"}
OF_NO_RUN |= {"ogc_fields", "ogc_feature_fields", "schema", "api_docs", "jurisdictions"}
OF_NO_RUN |= {"overview", "data", "sales", "home", "import_page"}


@pytest.fixture(scope="module", autouse=True)
def elm(module_db, tmp_path_factory):
    """Two runs. The later one has models and an export of its own."""
    load_elm(tmp_path_factory.mktemp("elm"), roll_table())
    elm = Jurisdiction.objects.get(slug="elm")
    priced = PriceModelRecord.objects.values().get()
    Reading.objects.create(
        model=ConditionModelRecord.objects.create(
            **priced | {"method": "patch-convnet"}, status="unused"
        ),
        photo=Photo.objects.get(),
        patches=[[0, 0, 1, 1, 0, 0, 1]],
        **dict.fromkeys(["support_a", "support_b", "support_c", "score"], 0.3),
    )
    run("train_price", "--model=hedonic", "--ignore=bedrooms", ELM)
    run("train_discount", ELM)
    run("estimate", ELM)
    Group.objects.create(name="office")
    run_job_here(job=export_job(elm.runs.latest("id"), "author", "csv"))
    return elm


def numbers(elm):
    return dict(zip(["other", "own"], sorted(elm.runs.values_list("pk", flat=True)), strict=True))


def put_late_override(elm):
    author, parcel = User.objects.get(username="author"), elm.parcels.get(account="00001")
    fields = {"price": LATE_PRICE, "reason": LATE_REASON}
    put_override(override=Override(parcel=parcel, author=author, **fields))


def requests_for(elm):
    """Each route's name, method and address, naming the run in question and its models."""
    own, parcel = elm.runs.latest("id"), elm.parcels.get(account="00001")
    tile = dict(zip("zxy", tile_of(parcel.longitude, parcel.latitude, 17).split("/"), strict=True))
    given = {"slug": "elm", "id": "00001", "digest": Photo.objects.get().picture_id, **tile}
    for name, method, url in api_routes(given | {"collection": "estimates", "extension": "csv"}):
        if name not in ("photo_upload", "schema"):
            yield name, method, f"{url}?run={own.pk}"
    for route in routes(pick="latest"):
        if route.name == "compare_runs":
            yield route.name, "GET", f"/j/elm/runs/compare/?before={own.pk}&after={own.pk}"
        elif route.name != "admin:logout":
            is_page = not route.name.startswith("admin:")
            joint = "&" if "?" in route.url else "?"
            yield route.name, "GET", route.url + f"{joint}run={own.pk}" * is_page


@pytest.mark.parametrize("state", STATES)
def test_every_route_shows_each_user_what_the_runs_state_allows(elm, state):
    steps, is_public, shows_late_override = STATES[state]
    for action, which in map(str.split, steps):
        run(f"{action}_run", numbers(elm)[which], ELM)
    put_late_override(elm)
    viewer, token = client_with(Role.VIEWER, "elm", "vera"), token_client("elm")
    staff = [client_with(role, "elm", role.name) for role in (Role.ANALYST, Role.ADMIN)]
    outsiders = [Client(), token_client("oak"), client_with(Role.ADMIN, "oak", "stranger")]
    asked, opened = list(requests_for(elm)), set()
    assert len(asked) > 100
    for name, method, url in asked:
        is_api = url.startswith("/api/")
        by_staff = [ask(client, name, method, url) for client in staff]
        assert max(each.status_code for each in by_staff) < 500, url
        for client in (viewer, token) if is_api else (viewer,):
            answer = ask(client, name, method, url)
            assert state == "none published" or not SIGNS_OF_IT.search(text_of(answer)), url
            if by_staff[0].status_code != 200 or answer.status_code == 403:
                continue
            is_of_run = name not in OF_NO_RUN and (
                not name.startswith("admin:") or re.search("modelrecord_(report|change$)", name)
            )
            if is_of_run:
                assert (answer.status_code == 200) == is_public, url
                opened.add(name)
        for client in outsiders if is_api else [*outsiders, token]:
            answer = ask(client, name, method, url)
            if "/elm/" in url or name.endswith("_report"):
                assert answer.status_code in (302, 401, 404), url
            assert not SIGNS_OF_IT.search(text_of(answer)), url
    assert opened >= {"tile", "area_export", "ogc_items", "appeal", "download_export", "heat_map"}
    assert opened >= {"compare_runs", "map", "admin:conditionmodelrecord_report"}
    for client in staff:
        shown = client.get(f"{API}parcels/00001/estimate/?run={numbers(elm)['own']}").json()
        assert (shown["price"] == LATE_PRICE) == shows_late_override


def test_a_link_to_a_draft_says_so_and_offers_the_same_page_of_the_published_run(elm, viewer):
    published, draft = numbers(elm).values()
    run("publish_run", published, ELM)
    for url, offered in {
        f"/j/elm/runs/{draft}/appeal/00001/": f"/j/elm/runs/{published}/appeal/00001/",
        f"/map/elm/?parcel=00001&run={draft}": "/map/elm/?parcel=00001",
        f"/j/elm/runs/exports/{Job.objects.get().pk}/": f"/j/elm/runs/{published}/",
    }.items():
        page = viewer.get(url)
        assert (f"Run {draft} is a draft" in page.text, page.context["url"]) == (True, offered)
    assert "is a draft" in viewer.get(f"{API}parcels/?run={draft}").json()["detail"]


@pytest.mark.parametrize("order", [["own"], ["other", "own", "other"]])
def test_a_viewer_is_offered_no_run_that_is_hidden(elm, viewer, order):
    known = numbers(elm)
    for which in order:
        run("publish_run", known[which], ELM)
    published = known.pop(order[-1])
    (hidden,) = known.values()
    pages = ["/", "/map/elm/", "/j/elm/", "/j/elm/runs/", "/j/elm/parcels/00001/"]
    for url in (*pages, f"/j/elm/runs/{published}/"):
        assert not re.search(f"(?i)run {hidden}\\b|runs/{hidden}/", viewer.get(url).text), url
    assert [each["id"] for each in viewer.get(f"{API}runs/").json()] == [published]
    assert viewer.get("/admin/valuation/pricemodelrecord/").context["cl"].result_count == 1


def test_a_drafts_export_stays_hidden_if_its_override_was_turned_down(elm, viewer, analyst):
    published, draft = numbers(elm).values()
    run("publish_run", published, ELM)
    put_late_override(elm)
    run_job_here(job=(job := export_job(elm.runs.get(pk=draft), "author", "csv")))
    analyst.post("/j/elm/parcels/00001/", {"action": "withdraw"})
    run("publish_run", draft, ELM)
    url = f"/j/elm/runs/exports/{job.pk}/"
    assert (viewer.get(url).status_code, analyst.get(url).status_code) == (404, 200)
    assert len(viewer.get(f"/j/elm/runs/{draft}/").context["exports"]) == 1


def test_a_frozen_run_keeps_its_study_addresses_and_pictures(elm, analyst, write, tmp_path):
    table, own = roll_table(), numbers(elm)["own"]
    put_late_override(elm)
    area = {"corners": [[-94, 41], [-93, 41], [-93, 43], [-94, 43]]}

    def answers():
        paths = ["ratio-study/", "parcels/00001/", "parcels/?page_size=5", "parcels.geojson"]
        file = analyst.post(f"{API}area.csv", area, content_type="application/json").content
        study = run("ratio_study", ELM)
        return [*(analyst.get(API + path).json() for path in paths), file, study["cod"]]

    before = answers()
    run("freeze_run", own, ELM)
    later = table.assign(address="Gone", price=table["price"] * (1 + table.index % 2))
    run("import_data", write(later.assign(date="2023-06-01")), ELM)
    add_photo(tmp_path / "later", "00001", seed=1)
    assert answers() == before
    assert (before[1]["address"], len(before[1]["pictures"])) == ("1 Elm St", 1)
    assert analyst.get(f"/j/elm/runs/{own}/").context["ratios"]["study"]["cod"] == before[-1]
    assert run("ratio_study", ELM, "--since=2020-01-01")["n"] > before[0]["n"]


def test_the_apis_study_is_the_commands_after_a_photo_import(viewer, tmp_path):
    viewer.get(f"{API}ratio-study/")
    add_photo(tmp_path / "later", "00003", seed=1)
    study, printed = viewer.get(f"{API}ratio-study/").json(), run("ratio_study", ELM)
    assert study == {name: printed[name] for name in study}
    assert {each["group"]: each["n"] for each in study["by"]["pictures"]}["photo"] == 2


def test_a_comparisons_totals_are_the_exports(elm, analyst, write, tmp_path):
    first = numbers(elm)["own"]
    run("publish_run", first, ELM)
    before = exported(tmp_path, ELM)["price"].sum()
    run(
        "import_data", write("id,living_area,year_built,lon,lat\nnew,1500,1990,-93.63,42.02\n"), ELM
    )
    second = run("estimate", ELM)["run"]
    url = f"/j/elm/runs/compare/?before={first}&after={second}"
    analyst.get(url)
    put_late_override(elm)
    shown = analyst.get(url).context
    run("publish_run", second, ELM)
    after = exported(tmp_path, ELM)["price"].sum()
    assert (shown["total"]["before"], shown["total"]["after"]) == (before, after)
    assert (shown["largest"][0]["after"], shown["whole"]["gained_price"]) == (LATE_PRICE, 1)
