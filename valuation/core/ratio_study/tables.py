"""Lays a ratio study out for people: a line for each group, with intervals in brackets."""

from parcelsight.summary import Summary

DIGITS = {"median_ratio": 3, "cod": 1, "prd": 3, "prb": 3, "vei": 1}
_OF_A_LINE = {"n", *DIGITS, "vei_groups", "intervals", "out_of_range", "reasons"}
_DETAIL = {*_OF_A_LINE, "trimmed", "by", "published", "roll"}


def readable_study(summary: Summary) -> Summary:
    studies = {"estimates": summary}
    studies |= {name: summary[name] for name in ("published", "roll") if summary.get(name)}
    whole = [
        {"values": name + suffix, **_line(figures)}
        for name, study in studies.items()
        for suffix, figures in (("", study), (", trimmed", study["trimmed"]))
    ]
    groups = {
        f"by_{grouping}": {
            name: [
                {"group": row["group"], **_line(row), "trimmed_COD": _cell(row["trimmed"], "cod")}
                for row in study["by"].get(grouping, [])
            ]
            for name, study in studies.items()
            if name != "published"
        }
        for grouping in summary["by"]
    }
    facts = {name: value for name, value in summary.items() if name not in _DETAIL}
    key = "95% intervals are in brackets, and * marks one that lies wholly outside its range."
    plain = {name: value for name, value in facts.items() if not isinstance(value, dict)}
    return {
        **plain,
        "all_sales": {"key": key, "statistics": whole, "not_computed": summary["reasons"]},
        **facts,
        **groups,
    }


def _line(figures: Summary) -> Summary:
    return {"sales": figures["n"], **{name: _cell(figures, name) for name in DIGITS}}


def _cell(figures: Summary, name: str) -> str:
    if figures[name] is None:
        return "–"
    digits, interval = DIGITS[name], figures["intervals"][name]
    mark = "*" if name in figures["out_of_range"] else ""
    ends = f" ({interval[0]:.{digits}f}, {interval[1]:.{digits}f})" if interval else ""
    return f"{figures[name]:.{digits}f}{mark}{ends}"
