"""Lists, filters and look-ups, and the run that they answer from."""

import shapely

from parcels.models import Role
from tests.helpers import client_with, exported, run, token_client
from tests.valuation.api.town import (
    API,
    PARCELS,
    SCRIPT,
    STACK,
    TOWN,
    latest_run,
    listed,
    override,
    parcel,
    post,
)
from valuation.core.fields import METHOD_FIELDS
from valuation.models import Run
from valuation.services.publishing import freeze_run, publish_run
from valuation.services.runs.figures import SHOWN_FIELDS
from valuation.services.runs.reader import RunReader


def test_the_api_gives_the_exports_figures(api, tmp_path):
    override("000002", price=5000, condition="C")
    fields = [*SHOWN_FIELDS, *METHOD_FIELDS]
    figures = exported(tmp_path, TOWN)[fields].astype(object)
    expected = figures.where(figures.notna(), None).to_dict("index")
    assert {id: {name: row[name] for name in fields} for id, row in listed(api).items()} == expected
    for id in ("000001", "000002", "U/1"):
        assert api.get(f"{API}parcels/{id}/estimate/").json().items() >= expected[id].items()


def test_measures_follow_from_the_price_shown(api):
    id = next(id for id, row in listed(api).items() if row["sale_ratio"])
    row = listed(api)[id]
    roll = parcel(id).assessments.latest("roll_year")
    assert (row["roll_value"], row["living_area"]) == (roll.total_value, roll.living_area)
    assert row["uncertainty"] == round((row["price_high"] - row["price_low"]) / 2 / row["price"], 4)
    override(id, price=90_000)
    row = listed(api)[id]
    assert [row[name] for name in ("price_per_area", "change", "sale_ratio", "uncertainty")] == [
        round(90_000 / roll.living_area, 4),
        round(90_000 / roll.total_value - 1, 4),
        round(90_000 / row["adjusted_sale_price"], 4),
        None,
    ]
    override(id, price=0)
    assert listed(api)[id]["change"] == -1


def test_an_override_keeps_the_models_figures_through_a_rerun(api):
    before = next(row for row in listed(api).values() if row["condition"] == "A")
    override(before["id"], price=5000, condition="C")
    shown = {
        "price": 5000,
        "price_source": "override",
        "condition": "C",
        "condition_source": "override",
        "model_condition": "A",
        "override_reason": "Fire",
    }
    row = listed(api)[before["id"]]
    assert row.items() >= (shown | {"model_price": before["price"], "awaits_rerun": True}).items()
    run("estimate", TOWN)
    row = listed(api)[before["id"]]
    assert row.items() >= (shown | {"awaits_rerun": False}).items()
    assert 5000 < row["model_price"] < before["price"]
    assert api.get(f"{API}parcels/{row['id']}/history/").json()["overrides"][0]["price"] == 5000


def test_filters_keep_the_parcels_that_they_describe(api):
    override("000002", price=5000, condition="C")
    rows = listed(api)
    one, middle = rows["000001"], sorted(row["price"] or 0 for row in rows.values())[100]
    tests = {
        "condition=": lambda row: True,
        "condition=C": lambda row: row["condition"] == "C",
        "condition=A&condition=C": lambda row: row["condition"] in ("A", "C"),
        f"class={SCRIPT}&class=none": lambda row: row["id"] == "U/1",
        f"neighborhood={one['neighborhood']}": lambda row: (
            row["neighborhood"] == one["neighborhood"]
        ),
        f"price_min={middle}": lambda row: (row["price"] or 0) >= middle,
        f"price_max={middle}&condition=C": lambda row: (
            row["condition"] == "C" and row["price"] <= middle
        ),
        "overridden=true": lambda row: row["id"] == "000002",
        "overridden=false": lambda row: row["id"] != "000002",
        "search=u/": lambda row: row["id"] in ("U/1", "U/2"),
        "search=/script alert": lambda row: row["id"] == "U/1",
        "point=-87.5392,47.7102": lambda row: row["id"] in ("U/1", "U/2"),
        "bbox=170,-90,-80,90": lambda row: row["id"] != "X",
    }
    for query, holds in tests.items():
        expected = [id for id, row in rows.items() if holds(row)]
        assert list(listed(api, query)) == expected != [], query
    assert listed(api, "search=%25") == {}


def test_a_box_finds_the_outlines_that_touch_it(api):
    centre = parcel("000050")
    box = shapely.Point(centre.longitude, centre.latitude).buffer(0.0006).envelope
    located = centre.jurisdiction.parcels.exclude(geometry=None)
    expected = {
        each.account for each in located if box.intersects(shapely.from_wkt(each.geometry.wkt))
    }
    assert 2 < len(expected) < 100
    assert set(listed(api, "bbox={},{},{},{}".format(*box.bounds))) == expected


def test_geojson_has_the_same_rows_with_their_outlines(api):
    collection = api.get(f"{API}parcels.geojson").json()
    found = {feature["id"]: feature for feature in collection["features"]}
    assert {id: feature["properties"] for id, feature in found.items()} == listed(api)
    assert shapely.geometry.shape(found["U/1"]["geometry"]).equals(shapely.box(*STACK))
    assert isinstance(found["000001"]["properties"]["price"], float)
    assert (found["X"]["geometry"], collection["next"]) == (None, None)
    assert api.get(f"{API}parcels.geojson?condition=A").json()["numberReturned"] == len(
        listed(api, "condition=A")
    )


def test_a_batch_answers_in_the_order_asked_and_names_what_is_missing(api):
    rows = listed(api)
    known, unknown = list(reversed(rows)), [f"no {n}" for n in range(1000 - PARCELS)]
    answer = post(api, "lookup/", {"ids": unknown[:5] + known + unknown[5:]}).json()
    assert answer["results"] == [rows[id] for id in known]
    assert (answer["missing"], answer["run"]) == (unknown, latest_run().pk)
    refusal = post(api, "lookup/", {"ids": ["1"] * 1001})
    assert (refusal.status_code, "1,000" in refusal.json()["detail"]) == (400, True)


def test_clients_see_the_published_run_and_analysts_a_later_draft_too(api, write):
    published = latest_run()
    publish_run(run=published)
    before = listed(api)
    run("import_data", write("id,living_area\n000001,400\n"), TOWN)
    draft = run("estimate", TOWN)["run"]
    analyst, viewer = client_with(Role.ANALYST, "town", "a"), client_with(Role.VIEWER, "town", "v")
    assert listed(api) == listed(analyst) == before
    assert listed(analyst, f"run={draft}")["000001"]["price"] != before["000001"]["price"]
    for client, runs in {api: [published.pk], analyst: [draft, published.pk]}.items():
        assert [(each["id"], each["current"]) for each in client.get(f"{API}runs/").json()] == [
            (key, key == published.pk) for key in runs
        ]
    history = api.get(f"{API}parcels/000001/history/").json()
    assert [each["run"] for each in history["estimates"]] == [published.pk]
    for path in ("parcels/", "parcels/000001/what-if/", "ratio-study/", "tiles/0/0/0.mvt"):
        url = f"{API}{path}?run={draft}"
        assert [each.get(url).status_code for each in (api, viewer, analyst)] == [404, 404, 200]
    assert [each.get(f"/map/town/?run={draft}").status_code for each in (viewer, analyst)] == [
        404,
        200,
    ]
    stranger = token_client("other")
    assert (
        stranger.get(f"/api/v1/jurisdictions/other/parcels/?run={published.pk}").status_code == 404
    )


def test_a_client_that_is_paging_stays_with_its_run(api):
    first = api.get(f"{API}parcels/").json()
    run("estimate", TOWN)
    assert api.get(first["next"]).json()["run"] == first["run"] != latest_run().pk


def test_a_frozen_run_shows_the_overrides_of_its_freeze(api):
    override("000001", price=1000)
    freeze_run(run=latest_run())
    override("000001", price=2000)
    figures = RunReader.of(latest_run()).figures_of(parcel("000001"))
    assert figures["price"] == listed(api)["000001"]["price"] == 1000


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


def test_a_rejected_draft_stays_hidden_and_so_does_a_replaced_run(api):
    first = latest_run()
    publish_run(run=first)
    rejected, final = (run("estimate", TOWN)["run"] for _ in range(2))
    publish_run(run=Run.objects.get(pk=final))
    publish_run(run=first)
    shown = [each["id"] for each in api.get(f"{API}runs/").json()]
    assert (final in shown, first.pk in shown, rejected in shown) == (False, True, False)


def test_the_ratio_study_follows_overrides_and_history_stops_at_the_freeze(api):
    sold = next(id for id, row in listed(api).items() if row["sale_ratio"])
    before = api.get(f"{API}ratio-study/").json()["cod"]
    override(sold, price=1000)
    assert before < api.get(f"{API}ratio-study/").json()["cod"] == run("ratio_study", TOWN)["cod"]
    freeze_run(run=latest_run())
    override(sold, price=2000)
    history = api.get(f"{API}parcels/{sold}/history/").json()["overrides"]
    assert [(each["price"], each["withdrawn"]) for each in history] == [(1000, None)]
    assert [len(listed(api, f"overridden={text}")) for text in ("1", "true")] == [1, 1]
    assert api.get(f"{API}parcels/?overridden=yes").status_code == 400
