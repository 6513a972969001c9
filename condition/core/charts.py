"""Charts for the condition report."""

import pandas as pd
from matplotlib.ticker import PercentFormatter

from parcels.core.roles import CONDITIONS
from parcelsight.figures import CONDITION_COLOURS, GREY, as_figure, new_axes
from parcelsight.summary import Summary

MIN_IN_A_BAND = 5


def confusion_chart(confusion: list[Summary]) -> str:
    axes = new_axes("Given against predicted grades", "Predicted", "Given")
    counts = pd.DataFrame(confusion).set_index("given")
    shares = counts.div(counts.sum(axis="columns"), axis="index")
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for row, given in enumerate(counts.index):
        for column, name in enumerate(counts):
            share = shares.loc[given, name]
            text = f"{counts.loc[given, name]:,}\n{share:.0%}"
            axes.text(column, row, text, ha="center", va="center", color="wk"[int(share < 0.6)])
    axes.set_xticks(range(len(CONDITIONS)), CONDITIONS)
    axes.set_yticks(range(len(counts)), counts.index)
    return as_figure(
        axes, "Photos of buildings that the model never saw. Each row adds up to 100%."
    )


def calibration_chart(table: pd.DataFrame) -> str:
    axes = new_axes("Calibration", "Likelihood that the model gave", "Share that had the grade")
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=1)
    for grade, own in table[table["photos"] >= MIN_IN_A_BAND].groupby("grade"):
        axes.plot(
            own["likelihood"], own["found"], "o-", color=CONDITION_COLOURS[grade], label=grade
        )
    if axes.get_legend_handles_labels()[0]:
        axes.legend(frameon=False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    return as_figure(axes, "On the line, a likelihood means what it says.")


def tier_chart(tiers: list[Summary]) -> str:
    axes, table = new_axes("Predicted grades by value", "", "Share of photos"), pd.DataFrame(tiers)
    names, below = table["tier"].str.replace(" ", "\n"), 0
    for grade in reversed(CONDITIONS):
        shares = table[f"share_{grade}"]
        axes.bar(names, shares, bottom=below, color=CONDITION_COLOURS[grade], label=grade)
        below += shares
    axes.legend(frameon=False, reverse=True, loc="upper left", bbox_to_anchor=(1, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return as_figure(
        axes,
        "Cheap homes are more often worn, but a model can also take modest for neglected. The "
        "table shows how many homes graded A or B it called C in each tier.",
    )
