"""Keeps on disk the results that take a pass over a whole county."""

import hashlib
from collections.abc import Callable
from typing import Any, TypeVar

from django.core.cache import caches

from parcels.models import Jurisdiction

Result = TypeVar("Result")
# A request may pass over this many parcels. Work on more is left to a job.
QUICK_PARCELS = 50_000


def is_large(jurisdiction: Jurisdiction) -> bool:
    return jurisdiction.parcels.order_by("account")[QUICK_PARCELS:].exists()


def remembered(compute: Callable[[], Result], *subject: Any) -> Result:
    """For a result that never changes. Times tell apart databases' subjects; keys do not."""
    return caches["results"].get_or_set(_key(compute, subject), compute)  # type: ignore[return-value]


def latest(
    compute: Callable[[], Result], subject: Any, marks: Any, may_wait: Callable[[], bool]
) -> tuple[Result | None, bool]:
    """The last result, if any, and whether it is out of date: `marks` change whenever it would."""
    key = _key(compute, ("latest", subject))
    kept_marks, result = caches["results"].get(key, (None, None))
    if result is None or kept_marks != marks:
        if not may_wait():
            return result, True
        caches["results"].set(key, (marks, result := compute()))
    return result, False


def _key(compute: Callable[[], Any], subject: Any) -> str:
    return hashlib.sha256(repr((compute.__qualname__, subject)).encode()).hexdigest()
