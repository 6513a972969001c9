"""An office's own grades of condition, and how they map to A, B and C."""

import re
from collections.abc import Iterable
from statistics import fmean
from typing import Any

import pandas as pd

from parcels.core.roles import CONDITIONS
from parcels.core.text import squash
from parcelsight.errors import InputError

# For each of A, B and C, the office's grades from best to worst.
Scale = dict[str, list[str]]
EXAMPLE = '"A=1,2;B=3,4;C=5,6,7"'
LONGEST_GRADE = 100

_WORDS = {
    "A": [
        "new neu neuf superior",
        "excellent exc ex e veryexcellent ausgezeichnet excelente uitstekend",
        "verygood vg vgood vgd sehrgut tresbon muybueno",
        "good g gd gut bon bueno goed",
    ],
    "B": [
        "aboveaverage averagegood avggood goodaverage ag aboveavg",
        "average avg av a ave normal typical ta standard mittel durchschnittlich moyen regular",
        "belowaverage fairaverage averagefair belowavg fa af ba",
    ],
    "C": [
        "fair f fr massig mediocre matig needsrepair",
        "poor p pr po bad worn schlecht mauvais malo slecht renovierungsbedurftig",
        "verypoor vp vpoor sehrschlecht wornout",
        "unsound un uns dilapidated dl salvage uninhabitable ruin",
    ],
}
_WORD_RANKS = {
    word: (letter, step)
    for letter, steps in _WORDS.items()
    for step, words in enumerate(steps)
    for word in words.split()
}
# The nine-step appraiser's scale.
_C_CODES = {f"c{n}": ("A" if n <= 2 else "B" if n <= 4 else "C", n) for n in range(1, 10)}


def grade_key(grade: str) -> str:
    """One spelling for `03`, `3.0` and `3`, and for `Very Good` and `VERY_GOOD`."""
    grade = grade.strip()[:LONGEST_GRADE]
    if number := re.fullmatch(r"0*(\d+?)(?:[.,]0*|[.,](\d+?)0*)?", grade):
        return ".".join(filter(None, number.groups()))
    return squash(grade) + "".join(re.findall(r"[+-]+(?=\W*$)", grade))


def parse_scale(text: str) -> Scale:
    scale: Scale = {}
    for part in filter(str.strip, text.split(";")):
        letter, equals, listed = (piece.strip() for piece in part.partition("="))
        grades = [grade.strip() for grade in listed.split(",") if grade.strip()]
        if letter.upper() not in CONDITIONS or letter.upper() in scale or not (equals and grades):
            raise InputError(f"{part.strip()!r} is not part of a scale. Write it as {EXAMPLE}.")
        scale[letter.upper()] = grades
    keys = [grade_key(grade) for grades in scale.values() for grade in grades]
    if not keys or len(set(keys)) < len(keys):
        raise InputError(f"A scale names each grade once, as in {EXAMPLE}.")
    return _best_first({letter: scale[letter] for letter in CONDITIONS if letter in scale})


def format_scale(scale: Scale) -> str:
    return ";".join(
        f"{letter}={','.join(scale[letter])}" for letter in CONDITIONS if scale.get(letter)
    )


def named_scale(grades: Iterable[str]) -> Scale:
    """The scale of grades that say their own meaning: A to C, c1 to c9, words and their codes."""
    # Commas and semicolons would break the written form, and keys ignore them anyway.
    spelled = {grade_key(grade): re.sub("[,;]", " ", grade) for grade in sorted(grades)}
    stems = {key: key.rstrip("+-") for key in spelled}
    if set(stems.values()) & {"b", "c", "d"}:
        if not set(stems.values()) <= {"a", "b", "c"}:
            return {}
        ranks = {letter.lower(): (letter, 0) for letter in CONDITIONS}
    else:
        ranks = _WORD_RANKS | _C_CODES
        # "3 - Average" says its meaning too.
        stems = {
            key: stem if stem in ranks else stem.strip("0123456789") for key, stem in stems.items()
        }
    known = sorted(
        (ranks[stem], key.count("-") - key.count("+"), key)
        for key, stem in stems.items()
        if stem in ranks
    )
    scale: Scale = {}
    for (letter, _), _, key in known:
        scale.setdefault(letter, []).append(spelled[key])
    return scale


def conditions(grades: pd.Series, scale: Scale) -> pd.DataFrame:
    """`condition`, and `wear`: below 1 for A, below 2 for B, and finer within each letter."""
    wear = {
        grade_key(grade): number + (step + 0.5) / len(scale[letter])
        for number, letter in enumerate(CONDITIONS)
        for step, grade in enumerate(scale.get(letter, []))
    }
    values = grades.map({grade: wear.get(grade_key(grade)) for grade in grades.dropna().unique()})
    values = values.astype("float64")
    letters = (values // 1).map(dict(enumerate(CONDITIONS))).astype("str")
    return pd.DataFrame({"condition": letters, "wear": values})


def _best_first(scale: Scale) -> Scale:
    """People write "A=4,5" although 5 is the better grade."""
    keys = {grade: grade_key(grade) for grades in scale.values() for grade in grades}
    if all(re.fullmatch(r"[0-9]+(\.[0-9]+)?", key) for key in keys.values()):
        means = [fmean(float(keys[grade]) for grade in grades) for grades in scale.values()]
        sign = -1 if means[0] > means[-1] else 1
        order: dict[str, Any] = {grade: sign * float(key) for grade, key in keys.items()}
    elif all(key in _WORD_RANKS for key in keys.values()):
        order = {grade: _WORD_RANKS[key] for grade, key in keys.items()}
    else:
        return scale
    ranked = sorted(keys, key=order.__getitem__)
    return {letter: sorted(grades, key=ranked.index) for letter, grades in scale.items()}
