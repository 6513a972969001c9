"""Recognises the numbers of which more is never worth less: areas, counts and grades."""

import re

import numpy as np
import pandas as pd

from parcels.core.controls import Controls, price_controls
from valuation.core.frames import TrainingSales
from valuation.core.price.inputs.choices import DOWN, FREE, UP
from valuation.core.price.inputs.leaky_names import spaced_name

_AREA = re.compile(
    r"area|sq ?f|square|acre|frontage|footage|footprint|flache|fläche|surface|superficie|size"
    r"|\b(sf|sqm|gla|gba|tla|sfla)\b|(bsmt|fin|lot|land|bldg|gar|liv|tot)\w*sf\b"
)
_AMENITY = re.compile(
    r"bath|bth|\b[fh]?ba\b|fixture|bed|bdr|room|rms|garage|\bgar\b|\bcars?\b|carport|parking"
    r"|fire ?pl|frpl|fplc|pool|porch|deck|patio|balcon|elevator|basement|bsmt|central air|\bac\b"
    r"|air ?cond|water ?front|\bview\b|zimmer|\bbad\b|bäder|chambre|baño|dormitorio"
)
_GRADE = re.compile(r"grade|qual|\bq[cu]\b|cond(?!o)|\bcdu\b|rating|zustand|calidad")
# Such a number says which, when or how far, and not how much.
_NO_AMOUNT = re.compile(
    r"\b(year|yr|age|id|code|cd|type|style|ratio|dist|distance|market|tax|sub|school)\b"
    r"|(year|yr)(blt|built)|code\b"
)
# A number that follows a recorded area this closely is another measure of it.
LIKE_AN_AREA = 0.8
# In standard errors: how clearly prices must show that a numbered grade counts downwards.
CLEAR_EVIDENCE = 2
SAMPLE_SALES = 5_000


def names_a_grade(label: str) -> bool:
    return bool(_GRADE.search(spaced_name(label)))


def names_an_amenity(label: str) -> bool:
    words = spaced_name(label)
    return bool(_AMENITY.search(words)) and not _NO_AMOUNT.search(words)


def names_an_area(label: str) -> bool:
    return bool(_AREA.search(spaced_name(label)))


def names_an_amount(label: str) -> bool:
    words = spaced_name(label)
    return bool(_AREA.search(words) or _AMENITY.search(words)) and not _NO_AMOUNT.search(words)


def direction_of(label: str, numbers: pd.Series, sales: TrainingSales) -> int:
    words = spaced_name(label)
    if _NO_AMOUNT.search(words):
        return FREE
    if _AREA.search(words):
        return UP
    if names_a_grade(label) and "above" not in words:
        return DOWN if _evidence(numbers, sales) < -CLEAR_EVIDENCE else UP
    ranks = numbers.rank()
    is_like_an_area = numbers.nunique() > 1 and any(
        sales[name][numbers.notna()].nunique() > 1 and ranks.corr(sales[name].rank()) > LIKE_AN_AREA
        for name in ("living_area", "lot_area")
    )
    return UP if is_like_an_area or _AMENITY.search(words) else FREE


def _evidence(numbers: pd.Series, sales: TrainingSales) -> float:
    """The t statistic of the number's effect on price, beyond size, time and location."""
    known = sales[numbers.notna()]
    known = known[:: len(known) // SAMPLE_SALES + 1]
    controls = Controls(price_controls(known))
    rest = controls.unexplained(np.column_stack([np.log(known["price"]), numbers[known.index]]))
    if len(known) - controls.rank < 3 or rest.std(axis=0).min() < 1e-6:
        return 0
    correlation = np.clip(np.corrcoef(rest.T)[0, 1], -0.999, 0.999)
    return float(correlation * np.sqrt((len(known) - controls.rank - 1) / (1 - correlation**2)))
