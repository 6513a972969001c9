"""Reads the order of grades from their names: B+ above B, and "Good" above "Average"."""

import re
from collections.abc import Callable, Iterable
from statistics import fmean

import pandas as pd

# From worst to best. The condition scale's words, and those used for quality of construction.
_STEPS = (
    "none no",
    "unsound dilapidated salvage",
    "verypoor vpoor vp minimum minimal min sehrschlecht",
    "poor po pr p bad low lowcost cheap inferior substandard schlecht mauvais malo slecht",
    "fair fa fr f economy basic einfach massig mediocre matig",
    "average avg ave av a ta typical normal standard std adequate medium moderate mittel moyen",
    "good gd g high gut bon bueno goed gehoben",
    "verygood vgood vgd vg custom sehrgut tresbon muybueno",
    "excellent excel exc ex e ausgezeichnet excelente uitstekend",
    "superior premium exceptional",
    "luxury luxurious mansion",
)
_WORDS = {word: float(step) for step, words in enumerate(_STEPS) for word in words.split()}
_WORDS |= {"ag": _WORDS["average"] + 0.5}
_WORD = "|".join(sorted(_WORDS, key=len, reverse=True))
_LONG_WORD = "|".join(sorted((word for word in _WORDS if len(word) > 2), key=len, reverse=True))
_PHRASE = re.compile(rf"(above|abv|below|blw|bel|very)?({_WORD})(?:to)?({_LONG_WORD})?(?:quality)?")
_SHIFTS = {"above": 0.5, "abv": 0.5, "below": -0.5, "blw": -0.5, "bel": -0.5}
_LETTERS = {letter: float(step) for step, letter in enumerate("fedcbaxs")}
# A plus or a minus is a fifth of a step, and "+10" so many hundredths.
_SIGN_STEP = 0.2
# The share of the filled cells that must name a grade. The others keep premiums of their own.
MIN_RANKED_SHARE = 0.5


def order_of(column: pd.Series, others: Iterable[str], is_named_as_grade: bool) -> list[str]:
    """The column's grades, and those among `others`, from worst to best. Empty if it has none.

    Bare letters could as well be zones, so they count only where a name or a sign says "grade".
    """
    counts = column.value_counts()
    levels = sorted({*counts.index, *others})
    has_signs = any(re.fullmatch(r"[A-Fa-f] ?[+-]", level) for level in levels)
    is_spelled_out = any(len(_split(level)[0]) > 1 and word_rank(level) for level in levels)
    readers: list[Callable[[str], float | None]] = []
    if is_named_as_grade or has_signs:
        readers.append(letter_rank)
    if is_named_as_grade or is_spelled_out:
        readers.append(word_rank)
    readings = [
        {level: rank for level in levels if (rank := read(level)) is not None} for read in readers
    ]
    ranks = max(readings, key=len, default={})
    is_common = counts[counts.index.isin(ranks)].sum() >= MIN_RANKED_SHARE * counts.sum()
    if len(set(ranks.values())) < 2 or not is_common or len(ranks) < len(levels) / 2:
        return []
    return sorted(ranks, key=ranks.__getitem__)


def place_among(grade: str, order: list[str]) -> int | None:
    """The position of the best grade in `order` that a new one reaches, or of the worst."""
    for read in (letter_rank, word_rank):
        ranks, own = [read(level) for level in order], read(grade)
        if own is not None and None not in ranks:
            return max((n for n, rank in enumerate(ranks) if (rank or 0) <= own), default=0)
    return None


def word_rank(grade: str) -> float | None:
    stem, shift = _split(grade)
    if not (phrase := _PHRASE.fullmatch(stem)):
        return None
    adverb, *words = phrase.groups()
    rank = fmean(_WORDS[word] for word in words if word)
    if adverb == "very" and f"very{words[0]}" in _WORDS:
        return _WORDS[f"very{words[0]}"] + shift
    further = 0.5 if rank > _WORDS["average"] else -0.5
    return rank + shift + (further if adverb == "very" else _SHIFTS.get(adverb, 0))


def letter_rank(grade: str) -> float | None:
    stem, shift = _split(grade)
    if len(set(stem)) != 1 or stem[0] not in _LETTERS:
        return None
    # AA lies above A+.
    return _LETTERS[stem[0]] + shift + (1 - 1 / len(stem)) * 0.9


def _split(grade: str) -> tuple[str, float]:
    """Splits a grade into its letters and what the signs after them add."""
    text = re.sub(r"^\s*\d+\W+", "", grade.casefold()).replace("plus", "+").replace("minus", "-")
    signs = re.search(r"([+-]+) *(\d*)[^\w+-]*$", text)
    stem = re.sub(r"[\W_]", "", text[: signs.start()] if signs else text)
    if not signs:
        return stem, 0
    count = signs[1].count("+") - signs[1].count("-")
    return stem, count * (min(int(signs[2]), 45) / 100 if signs[2] else _SIGN_STEP)
