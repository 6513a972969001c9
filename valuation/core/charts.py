"""Charts for the reports on prices and discounts."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullFormatter, PercentFormatter

from parcels.core.roles import CONDITIONS
from parcelsight.figures import BLUE, CONDITION_COLOURS, GREY, as_figure, new_axes
from valuation.core.discount.model import DiscountModel
from valuation.core.frames import HeldOutSales
from valuation.core.price.stages.index import PriceIndex

MAX_POINTS = 8_000
SHOWN_DRIVERS = 12


def estimates_against_prices(held_out: HeldOutSales) -> str:
    axes, shown = new_axes("Estimate against sale price", "Sale price", "Estimate"), _some(held_out)
    axes.scatter(shown["price"], shown["estimate"], **_dots(len(shown)), color=BLUE)
    ends = [shown[["price", "estimate"]].min().min(), shown[["price", "estimate"]].max().max()]
    axes.loglog(ends, ends, color=GREY, linewidth=1)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if ends[1] / ends[0] < 300 else (1,)))
        axis.set_major_formatter(EngFormatter(sep=""))
        axis.set_minor_formatter(NullFormatter())
    return as_figure(
        axes,
        "Each sale is valued by a model that never saw its parcel. On the line, estimate and "
        "price agree.",
    )


def ratios_by_decile(estimates: pd.Series, prices: pd.Series) -> str:
    across, up = "Value decile, cheapest first", "Estimate / sale price"
    axes, ratios = new_axes("Ratio by value decile", across, up), estimates / prices
    deciles = np.ceil((prices + estimates / ratios.median()).rank(pct=True) * 10)
    quartiles = ratios.groupby(deciles).quantile(np.array([0.25, 0.5, 0.75])).unstack()
    axes.fill_between(
        quartiles.index, quartiles[0.25], quartiles[0.75], color=BLUE, alpha=0.15, linewidth=0
    )
    axes.plot(quartiles.index, quartiles[0.5], "o-", color=BLUE)
    axes.axhline(1, color=GREY, linewidth=1)
    axes.set_xticks(range(1, 11))
    return as_figure(
        axes,
        "The median and the middle half. A falling line means that cheap homes are overvalued.",
    )


def residual_map(held_out: HeldOutSales) -> str:
    axes, shown = new_axes("Errors on the map", "", ""), _some(held_out.dropna(subset="longitude"))
    errors = shown["estimate"] / shown["price"] - 1
    reach, style = errors.abs().quantile(0.9), _dots(len(shown), alpha=0.9)
    dots = axes.scatter(
        shown["longitude"],
        shown["latitude"],
        c=errors,
        cmap="coolwarm",
        vmin=-reach,
        vmax=reach,
        **style,
    )
    axes.set_aspect(1 / np.cos(np.radians(shown["latitude"].median())), "datalim")
    axes.set_axis_off()
    axes.figure.colorbar(dots, ax=axes, format=PercentFormatter(1, 0), shrink=0.8, extend="both")
    return as_figure(
        axes,
        "Red is overvalued and blue undervalued. A patch of one colour is a place that the model "
        "misreads.",
    )


def price_index(index: PriceIndex) -> str:
    axes = new_axes("Price index", "", "Last sale = 100")
    days = np.datetime64(0, "D") + ((index.years - 1970) * 365.2425).astype("timedelta64[D]")
    (whole, levels), *classes = index.levels.items()
    axes.plot(
        days, 100 * levels, color="black" if classes else BLUE, linewidth=2, label=whole, zorder=3
    )
    for name, levels in classes:
        axes.plot(days, 100 * levels, linewidth=1, label=f"Class {name[:20]}".replace("$", r"\$"))
    if classes:
        axes.legend(frameon=False, fontsize="small")
    dates = AutoDateLocator(minticks=3, maxticks=8)
    axes.xaxis.set(
        major_locator=dates, major_formatter=ConciseDateFormatter(dates, show_offset=False)
    )
    return as_figure(axes, "What the model gives for one basket of sold parcels, month by month.")


def driver_sizes(sizes: pd.Series) -> str:
    axes = new_axes("What drives prices", "Typical effect on the price", "")
    largest = sizes.nlargest(SHOWN_DRIVERS)[::-1]
    axes.barh(range(len(largest)), np.expm1(largest), color=BLUE)
    axes.set_yticks(range(len(largest)), [name[:30] for name in largest.index], parse_math=False)
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.xaxis.set_major_locator(MaxNLocator(6))
    return as_figure(axes, "How far a price moves when this is replaced by its typical value.")


def discount_curves(model: DiscountModel, buildings: pd.DataFrame) -> str:
    axes = new_axes("Discount by age", "Age in years", "Discount")
    ages = np.linspace(0, buildings["age"].quantile(0.99), 100)
    if "remaining" in buildings:
        shown = _some(buildings)
        colours = (shown["wear"] // 1).map(dict(enumerate(CONDITION_COLOURS.values()))).fillna(GREY)
        axes.scatter(shown["age"], 1 - shown["remaining"], c=colours, **_dots(len(shown)))
    wears = (
        buildings["wear"].groupby(buildings["wear"] // 1).median()
        if model.knows_wear
        else pd.Series([np.nan])
    )
    for wear in wears:
        letter = CONDITIONS[int(wear)] if model.knows_wear else "All"
        curve = model.discounts(ages, np.full(len(ages), wear))
        axes.plot(ages, curve, color=CONDITION_COLOURS.get(letter, BLUE), linewidth=2, label=letter)
    axes.set(xlim=(0, ages[-1] + 1), ylim=(-0.005, max(axes.get_ylim()[1], 0.1)))
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.legend(frameon=False)
    return as_figure(axes, "The fitted discount for the usual grade within each condition.")


def discounts_by_source(buildings: pd.DataFrame, sources: dict[str, str]) -> str:
    axes = new_axes("Discount by condition and its source", "", "Discount on the roll")
    labels: list[str] = []
    for letter, colour in CONDITION_COLOURS.items():
        for source, column in sources.items():
            lost = 1 - buildings.loc[buildings[column] == letter, "remaining"]
            style: dict[str, Any] = {
                "boxprops": {"facecolor": colour, "alpha": 0.6},
                "medianprops": {"color": "black"},
            }
            axes.boxplot(
                lost,
                positions=[len(labels)],
                widths=0.6,
                patch_artist=True,
                showfliers=False,
                **style,
            )
            labels.append(f"{letter}\n{source}")
    axes.set_xticks(range(len(labels)), labels)
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    pairs = " If photos grade as well as appraisers do, each pair looks alike."
    return as_figure(axes, "Each box holds the middle half." + (pairs if len(sources) > 1 else ""))


def _some(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sample(min(len(rows), MAX_POINTS), random_state=0)


def _dots(count: int, alpha: float = 0.35) -> dict[str, Any]:
    return {"s": float(np.clip(12_000 / count, 3, 20)), "alpha": alpha, "linewidths": 0}
