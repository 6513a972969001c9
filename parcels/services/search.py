"""Finds parcels by id or address, and the first that pass a filter, however few there are."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from operator import and_
from typing import Any, Self

from django.db.models import Case, Func, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Collate, Concat, Length, Upper
from django.db.models.lookups import Contains, Regex

from parcels.core import addresses
from parcels.models import Jurisdiction
from parcels.models.parcel import PLAIN_ADDRESS

# The index of addresses holds pieces of three characters, and the starts of words.
SHORTEST_PIECE = 3
WALKED_IDS = 20_000
MAX_RANKED = 200
# What may follow an address: a town, a state, a postcode and a country.
MAX_TRAILING_WORDS = 7
Parcels = QuerySet[Any]
_RANKED, _BY_ID = "0", "1"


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


@dataclass(frozen=True)
class Search:
    """The parcels that a text names: the closest first, and then the rest by id."""

    test: Q
    # Keys, in order.
    closest: list[int]
    # Those whose id it is, or else whose whole address.
    exact: list[int]

    @classmethod
    def of(cls, jurisdiction: Jurisdiction, text: str) -> Self:
        if not text:
            return cls(Q(), [], [])
        parcels = jurisdiction.parcels.standing()
        words = addresses.words_of(text) if any(map(str.isalnum, text)) else []
        ranked = _ranked(parcels, words)
        if len(words) > 2 and not (ranked or parcels.filter(_has_words(words)).exists()):
            words, ranked = _without_the_town(parcels, words)
        by_id = list(parcels.filter(account=text).values_list("pk", flat=True))
        return cls(
            Q(account__istartswith=text) | (_has_words(words) if words else Q()),
            list(dict.fromkeys([*by_id, *ranked])),
            by_id or [key for key, distance in ranked.items() if distance == 0],
        )

    def place(self) -> Collate:
        """Text that sorts the parcels in the search's order, and so serves as a page's cursor."""
        ranks = (When(pk=k, then=Value(f"{_RANKED}{n:04}")) for n, k in enumerate(self.closest))
        rest = Concat(Value(_BY_ID), "account", output_field=TextField())
        return Collate(Case(*ranks, default=rest, output_field=TextField()), "C")

    def keys(
        self, parcels: Parcels, stretch: Stretch, find: Callable[[Parcels, Stretch], list[int]]
    ) -> list[int]:
        """At least the stretch of `parcels` beyond a `place`. `find` gives one by the ids."""
        place = stretch.after or ""
        by_id = replace(stretch, after=place[1:] if place.startswith(_BY_ID) else None)
        closest = list(parcels.filter(pk__in=self.closest).values_list("pk", flat=True))
        return closest + find(parcels.exclude(pk__in=self.closest), by_id)


def _has_words(words: list[str]) -> Q:
    """Each is in the address, in some spelling. Short words alone must start words of it."""
    is_short = all(len(word) < SHORTEST_PIECE for word in words)
    tests = []
    for word in words:
        as_typed = _has_start(word) if is_short else Q(Contains(PLAIN_ADDRESS, Upper(Value(word))))
        tests.append(as_typed | _has_whole(word) if addresses.spellings_of(word) else as_typed)
    return reduce(and_, tests)


def _has_start(word: str) -> Q:
    return _matches(re.escape(word), "")


def _has_whole(word: str) -> Q:
    return _matches("|".join(addresses.spellings_of(word) or [re.escape(word)]), "($|[ ,#])")


def _matches(word: str, end: str) -> Q:
    return Q(Regex(PLAIN_ADDRESS, Upper(Value(f"(^|[ ,#])({word}){end}"))))


def _ranked(parcels: Parcels, words: list[str]) -> dict[int, int]:
    """By key and in order, the distance of the shortest addresses that hold the words whole.

    The last may be unfinished. One word alone is too common to rank by, unless it is the address.
    """
    if len(words) > 1:
        last = _has_whole(words[-1]) | _has_start(words[-1])
        near = parcels.filter(*map(_has_whole, words[:-1]), last)
    elif words and len(words[0]) > SHORTEST_PIECE and not addresses.spellings_of(words[0]):
        near = parcels.filter(Regex(PLAIN_ADDRESS, Upper(Value(f"^{re.escape(words[0])}$"))))
    else:
        return {}
    found = near.order_by(Length("address"), "account").values_list("pk", "address")[:MAX_RANKED]
    distances = {key: addresses.distance(words, address) for key, address in found}
    return {key: distances[key][0] for key in sorted(distances, key=distances.__getitem__)}


def _without_the_town(parcels: Parcels, words: list[str]) -> tuple[list[str], dict[int, int]]:
    """The longest start of the words that is an address, or that of a building with units."""
    for count in range(len(words) - 1, max(1, len(words) - MAX_TRAILING_WORDS - 1), -1):
        ranked = _ranked(parcels, start := words[:count])
        if min(ranked.values(), default=2) <= (1 if addresses.is_kind_of_street(start[-1]) else 0):
            return start, ranked
    return words, {}


def first_keys(jurisdiction: Jurisdiction, parcels: Parcels, stretch: Stretch) -> list[int]:
    """Common ones turn up on a short walk along the ids. Rarer ones are all found, and sorted."""
    ids = stretch.ahead(jurisdiction.parcels.all()).values_list("account", flat=True)
    last = ids[WALKED_IDS : WALKED_IDS + 1].first()
    near = parcels if last is None else stretch.up_to(parcels, last)
    keys = list(stretch.ahead(near).values_list("pk", flat=True)[: stretch.count])
    return keys if last is None or len(keys) == stretch.count else stretch.by_sorting(parcels)
