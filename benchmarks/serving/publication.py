"""32 clients, while a run with other figures is written and then published."""

import random
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import cycle, islice
from urllib.parse import urlsplit

from benchmarks.harness import ROOT
from benchmarks.serving.consistency import ConsistencyCheck, Place, stored_prices
from benchmarks.serving.county import API, SLUG, county, current, sample, tile_of, tile_path
from benchmarks.serving.report import judged, show
from benchmarks.serving.server import Server, as_token, serving
from valuation.services.publishing import publish_run

CLIENTS, IDS, BATCH, TILES = 32, 2000, 50, 10
# Clients never pause in the first minute, nor around the publication. In between they do, or a
# county's run would take an hour.
FIRST_SECONDS, AROUND_SECONDS, PAUSE_SECONDS = 60, 8, 2
CELL_ZOOM = 11


@dataclass
class Traffic:
    server: Server
    token: dict[str, str]
    ids: list[str]
    places: list[Place]
    consistency: ConsistencyCheck = field(default_factory=ConsistencyCheck)
    pause: float = 0
    published: int | None = None
    is_over: bool = False


class Client:
    """Asks in turn for an estimate, a batch, the next page of a list, and a tile."""

    def __init__(self, traffic: Traffic, seed: int) -> None:
        self.traffic, self.random, self.counts = traffic, random.Random(seed), Counter[str]()
        self.next_page: str | None = None
        self.listed_run: int | None = None

    def run(self) -> Counter[str]:
        turns = cycle([self.estimate, self.batch, self.page, self.tile])
        for request in islice(turns, self.random.randrange(4), None):
            if self.traffic.is_over:
                break
            try:
                request()
            except Exception as error:
                print(repr(error), file=sys.stderr)
                self.counts["errors"] += 1
            self.counts["requests"] += 1
            time.sleep(self.traffic.pause * self.random.uniform(0.5, 1.5))
        return self.counts

    def estimate(self) -> None:
        self._ask(f"{API}parcels/{self.random.choice(self.traffic.ids)}/estimate/")

    def batch(self) -> None:
        self._ask(f"{API}lookup/", {"ids": self.random.sample(self.traffic.ids, BATCH)})

    def page(self) -> None:
        try:
            page = self._ask(self.next_page or f"{API}parcels/?page_size={BATCH}")
        except RuntimeError as error:
            if "no longer published" not in str(error):
                raise
            self.counts["stopped lists"] += 1
            self.next_page = None
            return
        if self.next_page:
            self.counts["broken lists"] += page["run"] != self.listed_run
        self.listed_run = page["run"]
        self.next_page = page["next"] and f"{API}parcels/?{urlsplit(page['next']).query}"

    def tile(self) -> None:
        place = self.random.choice(self.traffic.places)
        tile = self.traffic.server.get(tile_path(place), self.traffic.token).content
        self.traffic.consistency.tiles.add((place, tile))

    def _ask(self, path: str, body: dict | None = None) -> dict:
        published = self.traffic.published
        answer = self.traffic.server.get(path, self.traffic.token, body).json()
        self.traffic.consistency.note(answer["run"], answer.get("results", [answer]))
        if "run=" not in path:
            self.counts["late"] += published not in (None, answer["run"])
        return answer


def measure() -> None:
    old, parcels = current(), sample(IDS, 200)
    publish_run(run=old)
    zooms = (min(CELL_ZOOM, old.detail_zoom - 1), max(old.detail_zoom, 16))
    places = [tile_of(parcel, zoom) for parcel in parcels[:TILES] for zoom in zooms]
    day = old.valuation_date - timedelta(days=365)
    estimate = [sys.executable, "manage.py", "estimate", f"--jurisdiction={SLUG}", f"--date={day}"]
    with serving() as server, ThreadPoolExecutor(CLIENTS) as pool:
        traffic = Traffic(server, as_token(), [parcel.account for parcel in parcels], places)
        started = time.perf_counter()
        clients = [pool.submit(Client(traffic, seed).run) for seed in range(CLIENTS)]
        try:
            with subprocess.Popen(
                [*estimate, "--json"], cwd=ROOT, stdout=subprocess.DEVNULL
            ) as job:
                time.sleep(FIRST_SECONDS)
                traffic.pause = PAUSE_SECONDS
            if job.returncode:
                raise RuntimeError("The new run could not be written.")
            traffic.pause, new = 0, county().runs.latest("pk")
            time.sleep(AROUND_SECONDS)
            publish_run(run=new)
            traffic.published = new.pk
            time.sleep(AROUND_SECONDS)
        finally:
            traffic.is_over = True
        counts = sum((client.result() for client in clients), Counter())
    seconds = time.perf_counter() - started
    before, after = (stored_prices(run, traffic.ids) for run in (old, new))
    some = {
        f"Requests, in {seconds:,.0f} s": counts["requests"],
        f"Of {len(before):,} parcels, those whose price differs": len(
            before.items() - after.items()
        ),
        "Lists that were told to start again with the new run": counts["stopped lists"],
    }
    none = {
        "Errors": counts["errors"],
        "Prices that are not those of the run named": traffic.consistency.wrong_prices([old, new]),
        "Tiles that agree with neither run": traffic.consistency.mixed_tiles([old, new]),
        "Lists that changed run between pages": counts["broken lists"],
        "Answers from the old run, asked for after the publication": counts["late"],
    }
    show(
        f"{CLIENTS} clients while a run is written and published",
        [{"What": what, "Count": n} | judged("Some", n > 0) for what, n in some.items()]
        + [{"What": what, "Count": n} | judged("None", n == 0) for what, n in none.items()],
    )
