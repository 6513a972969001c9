"""What a county relies on, shown on the town by lowering the limits that tell the two apart."""

from itertools import count

import pytest
from django.db import connection

from parcels.models import Role
from tests.helpers import client_with, run
from tests.valuation.api.town import (
    API,
    EVERYWHERE,
    TOWN,
    features,
    latest_run,
    listed,
    override,
    post,
    tile_url,
)
from valuation.models import Job, Run
from valuation.services.jobs.freeze import do_freeze
from valuation.services.jobs.runner import run_job_here
from valuation.services.publishing import freeze_run, publish_run

ESTIMATE = f"{API}parcels/000001/estimate/"


def test_no_answer_mixes_two_runs_whenever_the_publication_comes(api):
    old = latest_run()
    run(
        "estimate",
        TOWN,
        f"--date={old.valuation_date.replace(year=old.valuation_date.year - 2, day=1)}",
    )
    new, ids = latest_run(), list(listed(api))[:30]
    tile = tile_url(16)
    requests = {
        "estimate": lambda: api.get(ESTIMATE),
        "batch": lambda: post(api, "lookup/", {"ids": ids}),
        "list": lambda: api.get(f"{API}parcels/?price_min=1&page_size=30"),
        "tile": lambda: api.get(tile),
    }

    def publishing_before(moment):
        queries = count()

        def wrapper(execute, *query):
            if next(queries) == moment:
                publish_run(run=new)
            return execute(*query)

        return connection.execute_wrapper(wrapper)

    for name, request in requests.items():
        whole = []
        for each in (new, old):
            publish_run(run=each)
            whole.append(request().content)
        seen = set()
        for moment in count():
            with publishing_before(moment):
                answer = request().content
            if not Run.objects.get(pk=new.pk).published:
                break
            seen.add(answer)
            assert request().content == whole[0], name
            publish_run(run=old)
            request()
        assert len(set(whole)) == 2
        assert whole[0] in seen, name
        assert seen <= set(whole), name

    first = api.get(f"{API}parcels/?page_size=30").json()
    second = api.get(first["next"]).json()
    publish_run(run=new)
    assert f"Run {old.pk} is no longer published" in api.get(first["next"]).json()["detail"]
    freeze_run(run=old)
    assert api.get(first["next"]).json() == second


def test_an_estimate_takes_two_queries_and_still_follows_every_change(
    api, django_assert_num_queries
):
    for _ in range(2):
        api.get(ESTIMATE)
    override("000001", price=5000)
    with django_assert_num_queries(2):
        assert api.get(ESTIMATE).json()["price"] == 5000
    freeze_run(run=latest_run())
    override("000001", price=6000)
    assert api.get(ESTIMATE).json()["price"] == 5000


def test_filters_find_the_same_however_far_apart_the_matches_lie(api, monkeypatch):
    override("000190", price=5, condition="C")
    override("X", price=7)
    monkeypatch.setattr("parcels.services.search.WALKED_IDS", 9)
    monkeypatch.setattr("valuation.services.runs.prefilter.MAX_CANDIDATES", 25)
    rows = listed(api)
    sample = rows["000150"]
    street, price = sample["address"].split()[1], sample["price"]
    for query, passes in {
        "price_max=10": lambda row: (row["price"] or 11) <= 10,
        f"price_min={price}&price_max={price}": lambda row: row["price"] == price,
        "condition=C": lambda row: row["condition"] == "C",
        "condition=A&class=none": lambda row: False,
        f"search={street}": lambda row: street in row["address"],
        f"search={street}&price_min=1": lambda row: street in row["address"] and row["price"],
        "search=u/": lambda row: row["id"].startswith("U/"),
    }.items():
        pages = [api.get(f"{API}parcels/?page_size=8&{query}").json()]
        while pages[-1]["next"]:
            pages.append(api.get(pages[-1]["next"]).json())
        found = [row["id"] for page in pages for row in page["results"]]
        assert found == [id for id, row in rows.items() if passes(row)], query
        if len(pages) > 1:
            assert api.get(pages[-1]["previous"]).json()["results"] == pages[-2]["results"]


def test_a_tile_that_is_too_large_draws_one_unit_of_each_stack(api, tmp_path, monkeypatch):
    url = tile_url(15, "U/1") + "?labels=true"
    every = set(features(api.get(url), tmp_path, "parcels")["id"])
    monkeypatch.setattr("valuation.services.map.parcel_tiles.MAX_BYTES", 1)
    assert every - set(features(api.get(url), tmp_path, "parcels")["id"]) in ({"U/1"}, {"U/2"})
    assert features(api.get(url), tmp_path, "labels")["units"].tolist() == [2]


def test_close_tiles_of_cells_show_the_finest_that_are_stored(api, tmp_path, monkeypatch):
    monkeypatch.setattr("valuation.core.map.cells.PARCELS_PER_TILE", 1)
    run("estimate", TOWN)
    override("U/1", price=5000)
    cells = features(api.get(tile_url(15, "U/1")), tmp_path, "cells")
    (stack,) = cells[cells["overrides"] == 1].itertuples()
    assert (stack.parcels, stack.geometry.area) == (2, 256**2)


def test_an_area_is_refused_by_its_cells_only_if_its_parcels_are_too_many(api, monkeypatch):
    monkeypatch.setattr("valuation.core.map.cells.PARCELS_PER_TILE", 50)
    run("estimate", TOWN)
    inside = post(api, "area/", EVERYWHERE).json()["parcels"]
    monkeypatch.setattr("valuation.services.map.areas.MAX_PARCELS", inside)
    assert post(api, "area/", EVERYWHERE).status_code == 200
    monkeypatch.setattr("valuation.services.map.areas.MAX_PARCELS", inside - 1)
    assert post(api, "area/?condition=A", EVERYWHERE).status_code == 200
    monkeypatch.delattr("valuation.services.map.areas.read_frame")
    assert f"over {inside - 1} parcels" in post(api, "area/", EVERYWHERE).json()["detail"]


@pytest.fixture
def started(monkeypatch):
    """The jobs that a large jurisdiction's requests start. The test does their work."""
    jobs = []
    monkeypatch.setattr("valuation.services.runs.cache.QUICK_PARCELS", 10)
    for module in ("services.jobs.recount", "pages.runs.detail"):
        monkeypatch.setattr(f"valuation.{module}.start_job", lambda job: jobs.append(job))
    return jobs


def test_a_large_jurisdiction_is_counted_and_studied_by_a_job(api, started, write):
    viewer = client_with(Role.VIEWER, "town")
    run("import_data", write("id,address\nY,1 New Road\n"), TOWN)
    assert "being counted" in viewer.get("/j/town/").text
    sold = next(id for id, row in listed(api).items() if row["sale_ratio"])
    override(sold, price=10**8)
    before = api.get(f"{API}ratio-study/").json()
    run_job_here(job=started[-1])
    after = api.get(f"{API}ratio-study/").json()
    assert (before["updating"], "updating" in after) == (True, False)
    assert after["cod"] > before["cod"]
    assert "204 parcels" in viewer.get("/j/town/").text
    assert len(started) == 2


def test_a_large_run_is_frozen_by_a_job(started):
    chief, url = client_with(Role.ADMIN, "town", "chief"), f"/j/town/runs/{latest_run().pk}/"
    chief.post(url, {"action": "freeze"})
    assert latest_run().frozen is None

    def watched(job):
        assert "<h2>Freezing</h2>" in chief.get(url).text
        stop = client_with(Role.ANALYST, "town").post(f"/j/town/jobs/{job.pk}/")
        assert stop.status_code == 403
        return do_freeze(job)

    run_job_here(job=started[0], work=watched)
    assert latest_run().frozen
    assert Job.objects.first().jurisdiction.audit_entries.first().actor == "chief"
