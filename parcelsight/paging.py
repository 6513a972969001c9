"""Pages of a long list. Each starts after a sort key, so the last is as quick as the first."""

from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any

from django.core import signing
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest

PAGE_SIZE = 50


@dataclass(frozen=True)
class Rows:
    items: list[Any]
    is_later: bool
    next: str | None


def page_of(request: HttpRequest, rows: QuerySet[Any], *order: str, size: int = PAGE_SIZE) -> Rows:
    """The fields of `order` are never null, and together they tell any two rows apart."""
    if key := key_before(request, *order):
        rows = rows.filter(_beyond(order, key))
    items = list(rows.order_by(*order)[: size + 1])
    if len(items) <= size:
        return Rows(items, bool(key), None)
    last = items[size - 1] if isinstance(items[0], dict) else vars(items[size - 1])
    last_key = [str(last[field.lstrip("-")]) for field in order]
    return Rows(items[:size], bool(key), signing.dumps(last_key, salt=_salt(request, order)))


def key_before(request: HttpRequest, *order: str) -> list[str] | None:
    """The sort key of the last row of the page before, if there is one."""
    after = request.GET.get("after")
    try:
        return signing.loads(after, salt=_salt(request, order)) if after else None
    except signing.BadSignature as error:
        raise Http404 from error


def _salt(request: HttpRequest, order: tuple[str, ...]) -> str:
    return f"{request.path} {order}"


def _beyond(order: tuple[str, ...], key: list[str]) -> Q:
    names = [field.lstrip("-") for field in order]
    past = [f"{field[1:]}__lt" if field[0] == "-" else f"{field}__gt" for field in order]
    steps = (
        Q(**dict(zip(names[:tied], key, strict=False)), **{past[tied]: key[tied]})
        for tied in range(len(order))
    )
    # The first bound alone is what lets an index skip the earlier rows.
    return Q(**{f"{past[0]}e": key[0]}) & reduce(or_, steps)
