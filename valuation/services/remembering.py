"""Keeps on disk the results that take a pass over a whole county."""

import hashlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

from django.core.cache import caches

Result = TypeVar("Result")


def remembered(compute: Callable[[], Result], *depends_on: Any) -> Result:
    """`depends_on` changes whenever the result would. Times tell apart databases; keys do not."""
    key = hashlib.sha256(repr((compute.__qualname__, depends_on)).encode()).hexdigest()
    return cast("Result", caches["results"].get_or_set(key, compute))
