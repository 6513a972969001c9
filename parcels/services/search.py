"""Finds the first parcels that pass a filter, however few there are and wherever they lie."""

from dataclasses import dataclass
from functools import reduce
from operator import and_
from typing import Any

from django.db.models import Func, Q, QuerySet, TextField

from parcels.models import Jurisdiction

# The index of addresses holds pieces of three characters, and the starts of words.
SHORTEST_PIECE = 3
WALKED_IDS = 20_000
Parcels = QuerySet[Any]


def named_by(text: str) -> Q:
    """The start of an id, or words of an address. Short words alone must start words of it."""
    words, is_id = text.split(), Q(account__istartswith=text)
    if not any(map(str.isalnum, text)):
        return is_id
    if any(len(word) >= SHORTEST_PIECE for word in words):
        tests = (Q(address__icontains=word) for word in words)
    else:
        tests = (Q(address__istartswith=word) | Q(address__icontains=f" {word}") for word in words)
    return is_id | reduce(and_, tests)


@dataclass(frozen=True)
class Stretch:
    """A number of parcels in the order of their ids, or its reverse, from after an id."""

    count: int
    after: str | None = None
    backwards: bool = False

    def ahead(self, parcels: Parcels) -> Parcels:
        ordered = parcels.order_by("-account" if self.backwards else "account")
        beyond = {"account__lt" if self.backwards else "account__gt": self.after}
        return ordered if self.after is None else ordered.filter(**beyond)

    def up_to(self, parcels: Parcels, last: Any) -> Parcels:
        return parcels.filter(**{"account__gte" if self.backwards else "account__lte": last})

    def by_sorting(self, parcels: Parcels) -> list[int]:
        """Keeps the planner off the index of ids, along which it may read a county in vain."""
        id = Func("account", template="%(expressions)s || ''", output_field=TextField())
        ordered = self.ahead(parcels).order_by(id.desc() if self.backwards else id)
        return list(ordered.values_list("pk", flat=True)[: self.count])


def first_keys(jurisdiction: Jurisdiction, parcels: Parcels, stretch: Stretch) -> list[int]:
    """Common ones turn up on a short walk along the ids. Rarer ones are all found, and sorted."""
    ids = stretch.ahead(jurisdiction.parcels.all()).values_list("account", flat=True)
    last = ids[WALKED_IDS : WALKED_IDS + 1].first()
    near = parcels if last is None else stretch.up_to(parcels, last)
    keys = list(stretch.ahead(near).values_list("pk", flat=True)[: stretch.count])
    return keys if last is None or len(keys) == stretch.count else stretch.by_sorting(parcels)
