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
    salt, after = f"{request.path} {order}", request.GET.get("after")
    if after:
        try:
            rows = rows.filter(_beyond(order, signing.loads(after, salt=salt)))
        except signing.BadSignature as error:
            raise Http404 from error
    items = list(rows.order_by(*order)[: size + 1])
    if len(items) <= size:
        return Rows(items, bool(after), None)
    last = items[size - 1] if isinstance(items[0], dict) else vars(items[size - 1])
    key = [str(last[field.lstrip("-")]) for field in order]
    return Rows(items[:size], bool(after), signing.dumps(key, salt=salt))


def _beyond(order: tuple[str, ...], key: list[str]) -> Q:
    names = [field.lstrip("-") for field in order]
    past = [f"{field[1:]}__lt" if field[0] == "-" else f"{field}__gt" for field in order]
    steps = (
        Q(**dict(zip(names[:tied], key, strict=False)), **{past[tied]: key[tied]})
        for tied in range(len(order))
    )
    # The first bound alone is what lets an index skip the earlier rows.
    return Q(**{f"{past[0]}e": key[0]}) & reduce(or_, steps)
