"""One parcel's estimate beside the plain ViewSet's, a batch of them, and a what-if."""

from itertools import cycle

import numpy as np

from benchmarks.serving import plain
from benchmarks.serving.county import API, sample
from benchmarks.serving.load import CONNECTIONS, requests_a_second
from benchmarks.serving.report import Row, judged, median, p95, show
from benchmarks.serving.server import Answer, as_token, serving, superuser

SINGLES, LOADED_IDS, BATCHES, BATCH, WHAT_IFS = 500, 10_000, 20, 1000, 40
ROUNDS, ROUND_SECONDS = 5, 3
ESTIMATE = API + "parcels/{}/estimate/"


def measure() -> None:
    token = as_token()
    with serving() as ours, plain.key_of(superuser()) as key, serving(plain.SERVE) as theirs:
        sides = [(ours, ESTIMATE, token), (theirs, plain.PATH, key)]
        singles = [
            [server.get(path.format(id), headers) for id in _ids(SINGLES, draw)]
            for draw, (server, path, headers) in enumerate(sides)
        ]
        ids = cycle(_ids(LOADED_IDS, 2))
        # In turns, so that whatever else the machine does slows both alike.
        rounds = [
            [
                requests_a_second(server, map(path.format, ids), headers, ROUND_SECONDS)
                for server, path, headers in sides
            ]
            for _ in range(ROUNDS)
        ]
        batches = [
            ours.get(f"{API}lookup/", token, {"ids": _ids(BATCH, 10 + draw)})
            for draw in range(BATCHES)
        ]
        changes = {"changes": {"condition": "A", "year_built": 1990}}
        what_ifs = [
            ours.get(f"{API}parcels/{id}/what-if/", token, changes) for id in _ids(WHAT_IFS, 3)
        ]
    rate, plain_rate = np.median(rounds, axis=0)
    rates = {
        "Request": f"Estimates a second, on {CONNECTIONS} connections",
        "Median": rate,
        "Plain ViewSet": plain_rate,
    }
    show(
        "Estimates",
        [
            _timed("One estimate", singles[0], 20) | {"Plain ViewSet": p95(singles[1])},
            rates | judged(f"Twice as many; it is {rate / plain_rate:.2f}", rate >= 2 * plain_rate),
            _timed(f"A batch of {BATCH:,}", batches, 300),
            _timed("A what-if", what_ifs, 200),
        ],
    )


def _ids(count: int, draw: int) -> list[str]:
    return [parcel.account for parcel in sample(count, draw)]


def _timed(request: str, answers: list[Answer], most: int) -> Row:
    times = {"Request": f"{request}, ms", "Median": median(answers), "95%": p95(answers)}
    return times | judged(f"95% within {most} ms", p95(answers) <= most)
