"""Judges a study's statistics by an office's ranges. It loads no pandas, as pages use it."""

from collections.abc import Mapping, Sequence
from typing import Any

Ranges = Mapping[str, Sequence[float]]
# `n`, each statistic, `intervals`, `out_of_range` and `reasons`. `trimmed` repeats them within the
# fences, and `by` for each group. The API's `StudySerializer` declares every field.
RatioStudy = dict[str, Any]


def out_of_range(figures: RatioStudy, ranges: Ranges) -> list[str]:
    """The statistics whose whole confidence interval lies outside their range."""
    intervals = figures["intervals"]
    return [
        name
        for name, (low, high) in ranges.items()
        if intervals.get(name) and (intervals[name][1] < low or intervals[name][0] > high)
    ]


def judged_again(study: Any, ranges: Ranges) -> Any:
    """A study, or any part of one, with every `out_of_range` by these ranges."""
    if isinstance(study, list):
        return [judged_again(part, ranges) for part in study]
    if not isinstance(study, dict):
        return study
    return {
        name: out_of_range(study, ranges) if name == "out_of_range" else judged_again(part, ranges)
        for name, part in study.items()
    }
