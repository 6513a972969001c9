"""Lays a ratio study's statistics out against their ranges."""

from dataclasses import dataclass

from parcels.models.jurisdiction import RATIO_MEASURES
from parcelsight.summary import Summary
from valuation.core.ratio_study.ranges import Ranges, RatioStudy, out_of_range
from valuation.core.ratio_study.tables import DIGITS
from valuation.models import Run

MEANINGS = {
    "median_ratio": "Level of values against prices",
    "cod": "Spread around that level",
    "prd": "High if cheap homes are overvalued",
    "prb": "Low if cheap homes are overvalued",
    "vei": "Dearest homes against cheapest",
}
# The range takes the middle third of a gauge.
RANGE_START, RANGE_WIDTH = 100 / 3, 100 / 3


@dataclass(frozen=True)
class Reading:
    text: str
    interval: str
    is_outside: bool


def reading(figures: RatioStudy, name: str, ranges: Ranges) -> Reading:
    def written(value: float | None) -> str:
        return "–" if value is None else f"{value:z.{DIGITS[name]}f}".replace("-", "−")

    interval = " to ".join(map(written, figures["intervals"][name] or []))
    return Reading(written(figures[name]), interval, name in out_of_range(figures, ranges))


def gauges(run: Run | None, ranges: Ranges) -> Summary:
    """The study's `rows`, one for each measure, or the `reason` why there are none."""
    if run is None:
        return {"reason": "Revalue to get a ratio study."}
    if (study := run.stored_study.summary) is None:
        return {"reason": run.stored_study.reason}
    rows = [
        {
            "label": label,
            "meaning": MEANINGS[name],
            "all": reading(study, name, ranges),
            "trimmed": reading(study["trimmed"], name, ranges),
            "published": study.get("published") and reading(study["published"], name, ranges),
            "roll": study["roll"] and reading(study["roll"], name, ranges),
            "range": " to ".join(f"{end:g}" for end in ranges.get(name, [])).replace("-", "−"),
            "gauge": _gauge(study, name, ranges),
        }
        for name, label in RATIO_MEASURES.items()
    ]
    return {"rows": rows, "study": study}


def groups(study: RatioStudy, ranges: Ranges) -> dict[str, list[Summary]]:
    """For each way of grouping the sales, a line for each group."""
    return {
        grouping.replace("_", " "): [
            {
                "group": row["group"],
                "sales": row["n"],
                "readings": [reading(row, name, ranges) for name in RATIO_MEASURES],
            }
            for row in (rows if grouping == "value_tier" else sorted(rows, key=lambda r: -r["n"]))
        ]
        for grouping, rows in sorted(study["by"].items(), key=lambda pair: len(pair[1]))
    }


def _gauge(study: RatioStudy, name: str, ranges: Ranges) -> dict[str, str] | None:
    low, high = ranges.get(name, (0, 0))
    if study[name] is None or low == high:
        return None

    def place(value: float) -> str:
        return f"{min(max(RANGE_START + RANGE_WIDTH * (value - low) / (high - low), 3), 97):.1f}%"

    ends = study["intervals"][name] or [study[name]] * 2
    return {"at": place(study[name]), "from": place(ends[0]), "to": place(ends[1])}
