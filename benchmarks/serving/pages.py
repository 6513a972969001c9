"""Every page and route, the first time and then again, on a server that has just started."""

import time
from collections.abc import Iterable
from contextlib import suppress

from django.core.cache import caches

from benchmarks.serving.api_visits import PAGE, api_visits, last_page
from benchmarks.serving.county import API, county
from benchmarks.serving.page_visits import change_visits, job_visits, page_visits, record_visits
from benchmarks.serving.report import Row, judged, median, show
from benchmarks.serving.server import Server, as_superuser, serving
from benchmarks.serving.visits import UNTIMED, Visit, check_all_routes_are_among
from parcelsight.errors import InputError
from valuation.models import Job
from valuation.services.jobs.runner import settled, stop_job

REPEATS, LIST_REPEATS, MAX_MILLISECONDS = 3, 30, 500
# Timing a page twice gives figures about this far apart.
NOISE = 1.25


def measure() -> None:
    caches["results"].clear()
    headers, addresses = as_superuser(), list[str]()

    def timed(visits: Iterable[Visit], waits: bool = True) -> list[Row]:
        rows = []
        for visit in visits:
            rows.append(_time(server, headers, visit))
            addresses.append(visit.address())
            if waits:
                _wait_for_jobs()
        return rows

    with serving() as server:
        show("The API", timed(api_visits()))
        show("Buttons", timed(change_visits()))
        show("Pages", timed(page_visits()))
        show("Stored records", timed(record_visits()))
        ends = _first_and_last(server, headers)
        show("Requests that may start a job", timed(job_visits(), waits=False))
        show("Lists and workers", [ends, _torch(server)])
    for job in county().jobs.filter(state=Job.State.RUNNING).exclude(kind=Job.Kind.FREEZE):
        with suppress(InputError):
            stop_job(job=job, actor="The benchmark")
    _wait_for_jobs()
    print("\nNot timed:", "; ".join(f"`{name}`, as {why}" for name, why in UNTIMED.items()) + ".")
    check_all_routes_are_among(addresses)


def _time(server: Server, headers: dict[str, str], visit: Visit) -> Row:
    first = visit.make(server, headers)
    again = [visit.make(server, headers) for _ in range(REPEATS if visit.form is None else 0)]
    row = {"Request": visit.label, "First ms": first.milliseconds}
    slowest = max(first.milliseconds, median(again or [first]))
    return (
        row
        | ({"Median ms": median(again)} if again else {})
        | judged(f"{MAX_MILLISECONDS} ms", slowest <= MAX_MILLISECONDS)
    )


def _wait_for_jobs() -> None:
    while any(settled(job).is_running for job in county().jobs.filter(state=Job.State.RUNNING)):
        time.sleep(0.5)


def _first_and_last(server: Server, headers: dict[str, str]) -> Row:
    paths = (f"{API}parcels/", last_page())
    pairs = [[server.get(path, headers) for path in paths] for _ in range(LIST_REPEATS)]
    end = pairs[0][1].json()
    assert (len(end["results"]), end["next"]) == (PAGE, None)
    first, last = map(median, zip(*pairs, strict=True))
    found = {"What": "A list's first and last page", "Found": f"{first:.0f} and {last:.0f} ms"}
    return found | judged("The last as fast", last <= NOISE * first)


def _torch(server: Server) -> Row:
    loaded = ["libtorch" in (worker / "maps").read_text() for worker in server.workers()]
    found = {
        "What": "Workers with torch, after all that",
        "Found": f"{sum(loaded)} of {len(loaded)}",
    }
    return found | judged("None", not any(loaded))
