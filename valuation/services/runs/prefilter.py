"""Finds the first parcels that pass filters on a run's figures, by way of the run's columns."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from django.db.models import Subquery

from parcels.models import Parcel
from parcels.services.search import Parcels, Stretch
from parcelsight.database.keys import key_list
from valuation.models import Run
from valuation.services.runs.columns import column_of
from valuation.services.runs.reader import RunReader

MAX_CANDIDATES = 10_000
_TEXTS = {"condition": "condition", "class": "property_class", "neighborhood": "neighborhood"}
_BOUNDS = {"price_min": np.greater_equal, "price_max": np.less_equal}


def can_prefilter(filters: Mapping[str, Any]) -> bool:
    return any(filters.get(name) not in (None, []) for name in (*_TEXTS, *_BOUNDS))


def prefiltered_keys(
    reader: RunReader, filters: Mapping[str, Any], parcels: Parcels, stretch: Stretch
) -> list[int]:
    """Finds candidates in the columns, and checks them and the overridden against `parcels`."""
    candidates = _candidates(reader.required_run, filters, stretch)
    overridden = list(reader.overrides().values_list("parcel", flat=True))
    for tried in (2 * stretch.count, MAX_CANDIDATES):
        near = parcels.filter(pk__in=key_list([*candidates[:tried].tolist(), *overridden]))
        if len(candidates) <= tried:
            return stretch.by_sorting(near)
        last = Parcel.objects.filter(pk=int(candidates[tried - 1])).values("account")
        if len(keys := stretch.by_sorting(stretch.up_to(near, Subquery(last)))) == stretch.count:
            return keys
    # So many pass these filters that another must be the narrow one.
    return stretch.by_sorting(parcels)


def _candidates(run: Run, filters: Mapping[str, Any], stretch: Stretch) -> np.ndarray:
    keys = column_of(run, "parcel_id").values
    passes = np.ones(len(keys), bool)
    for name, column in _TEXTS.items():
        if filters.get(name):
            passes &= column_of(run, column).is_in(filters[name])
    for name, holds in _BOUNDS.items():
        if (bound := filters.get(name)) is not None:
            # The database may round a bound outwards.
            slack = -1 if holds is np.greater_equal else 1
            passes &= holds(column_of(run, "price").values, float(bound) + slack)
    if stretch.backwards:
        keys, passes = keys[::-1], passes[::-1]
    if stretch.after is not None:
        in_run = run.jurisdiction.parcels.filter(estimates__run=run)
        first = stretch.ahead(in_run).values_list("pk", flat=True).first()
        passes[: len(keys) if first is None else np.argmax(keys == first)] = False
    return keys[np.flatnonzero(passes)[: MAX_CANDIDATES + 1]]
