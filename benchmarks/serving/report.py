"""Markdown tables, in which each line has its target."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from benchmarks.serving.server import Answer

Row = dict[str, Any]


def p95(answers: Iterable[Answer]) -> float:
    return float(np.percentile([each.milliseconds for each in answers], 95))


def median(answers: Iterable[Answer]) -> float:
    return float(np.median([each.milliseconds for each in answers]))


def judged(target: str, is_met: bool) -> Row:
    return {"Target": target, "Met": "yes" if is_met else "**no**"}


def show(title: str, rows: list[Row]) -> None:
    names = list(dict.fromkeys(name for row in rows for name in row))
    names.sort(key=lambda name: name in ("Target", "Met"))
    lines = [names, ["---"] * len(names), *([_text(row.get(n, "")) for n in names] for row in rows)]
    print(f"\n### {title}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return f"{value:.1f}" if isinstance(value, float) and value < 20 else f"{value:,.0f}"
