"""A run's summary with its roll in tables that fit a terminal. `--json` has every class."""

from parcelsight.summary import Summary
from parcelsight.templatetags.amounts import percent, percent_change
from valuation.core.runs.roll_summary import Line, RollSummary

SHOWN_CLASSES = 15


def with_readable_roll(summary: Summary) -> Summary:
    roll: RollSummary = summary["roll"]
    classes = roll["by_class"]
    built = sorted(classes, key=lambda line: -line["new_construction"])[:SHOWN_CLASSES]
    tables = {
        "by_method": [_row(line) for line in (*roll["by_method"], roll["total"])],
        "by_class": [_row(line) for line in classes[:SHOWN_CLASSES]],
        "smaller_classes": len(classes[SHOWN_CLASSES:]) or None,
        "new_construction": [
            {"class": line["name"], "added_value": line["new_construction"]}
            for line in built
            if line["new_construction"]
        ],
        "unpriced": roll["unpriced"],
    }
    return summary | {"roll": tables}


def _row(line: Line) -> Summary:
    return {
        "name": line["name"],
        "parcels": line["parcels"],
        "old_value": line["old_value"],
        "new_value": line["new_value"],
        "change": percent_change(line["market_change"]),
        "share": f"{percent(line['old_share'])} to {percent(line['new_share'])}",
    }
