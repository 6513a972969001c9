"""Keeps in memory the queries that are built for a run, which takes longer than asking them."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar

from parcels.models import Jurisdiction
from valuation.models import Run

Query = TypeVar("Query")
MOST_KEPT = 256


def per_run(build: Callable[..., Query]) -> Callable[..., Query]:
    """For a function of a jurisdiction, a run or None, and options. A freeze starts it anew."""

    @lru_cache(MOST_KEPT)
    def kept(frozen: Any, *arguments: Any) -> Query:
        return build(*arguments)

    @wraps(build)
    def find(jurisdiction: Jurisdiction, run: Run | None, *options: Any) -> Query:
        return kept(run and run.frozen, jurisdiction, run, *options)

    return find
