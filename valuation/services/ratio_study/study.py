"""Ratio studies of a run."""

from collections.abc import Callable
from datetime import date

import numpy as np
import pandas as pd
from django.db.models import Exists, OuterRef

from imagery.models import Photo, Tile
from parcels.models import Assessment, Jurisdiction, SaleListing
from parcels.services.frames import load_valid_sales
from parcels.services.trained import open_model
from parcelsight.database.large_reads import read_large_frame
from parcelsight.errors import NotEnoughDataError
from valuation.core.buildings import is_unbuilt
from valuation.core.frames import StudiedSales
from valuation.core.price.inputs.people import groups_of_people
from valuation.core.price.inputs.window import WINDOW_YEARS
from valuation.core.price.model import PriceModel
from valuation.core.ratio_study.ranges import Ranges, RatioStudy
from valuation.core.ratio_study.study import compare_changes, study
from valuation.models import Run
from valuation.services.runs.reader import RunReader

GROUPINGS = ("class", "neighborhood", "pictures")


def study_run(reader: RunReader, since: date | None = None) -> tuple[RatioStudy, StudiedSales]:
    """Studies a run with the sales, rolls and overrides of today."""
    figures = reader.parcels(details=False).filter(in_run=True)
    prices = read_large_frame(figures, "id", "price", "price_method").set_index("id")
    summarise, sales = prepare_study(reader.required_run, prices, since)
    return summarise(), sales


def prepare_study(
    run: Run, prices: pd.DataFrame, since: date | None = None
) -> tuple[Callable[[], RatioStudy], StudiedSales]:
    """Loads the sales, and returns them with a function that studies them with no further query.

    `prices` has each parcel's `price` and `price_method`. Where the price is the model's, a sale
    that trained it is studied by the estimate of a fold that never saw it.
    `published` is the study of the run's own values, as a state would compute it.
    """
    if run.price_model is None:
        raise NotEnoughDataError("The run has no prices to study.")
    jurisdiction = run.jurisdiction
    valued, trained_on = pd.Timestamp(run.valuation_date), run.price_model.settings["sales"]
    start = pd.Timestamp(since or trained_on["first"] or valued - pd.DateOffset(years=WINDOW_YEARS))
    parcels = _parcel_values(prices["price"])
    left_out = run.price_model.settings.get("left_out", [])
    people = {each["name"]: each["column"] for each in left_out if each["is_of_people"]}
    sales = load_valid_sales(jurisdiction, with_attributes=bool(people))
    people = {name: label for name, label in people.items() if name in sales}
    in_window = (sales["date"] >= start) | (sales["date"].isna() & ("undated" not in trained_on))
    # Sales beyond the index cannot be adjusted for time. They count only when asked for alone.
    end = max(valued, pd.Timestamp(trained_on["last"] or valued))
    in_window &= ~(sales["date"] > end) | (start > end)
    sales = sales.loc[
        in_window & ~is_unbuilt(sales),
        ["parcel", "price", "date", "property_class", "neighborhood", *people],
    ]
    sales = sales.assign(**{name: groups_of_people(sales[name]) for name in people})
    model = open_model(run.price_model, PriceModel)
    factors = model.index.factors(sales["date"], sales["property_class"], valued)
    sales = (
        sales.assign(sale_price=sales["price"] * factors)
        .rename(columns={"property_class": "class"})
        .join(parcels, on="parcel")
        .join(_pictures_of_sold(jurisdiction), on="parcel")
    )
    repriced = read_large_frame(RunReader.of(run).overrides().exclude(price=None), "parcel")
    modelled = prices.index[prices["price_method"] == "market"].difference(repriced["parcel"])
    held_out = (_held_out(model, sales) * factors).where(sales["parcel"].isin(modelled))
    sales = sales.assign(published=sales["estimate"], estimate=held_out.fillna(sales["estimate"]))
    priced = sales[sales["published"] > 0]
    if priced.empty:
        raise NotEnoughDataError(f"No parcel with a price has a valid sale since {start.date()}.")

    facts = {
        "jurisdiction": jurisdiction.slug,
        "run": run.pk,
        "valuation_date": run.valuation_date.isoformat(),
        "sales_since": start.date().isoformat() if priced["date"].count() else None,
        "time_adjusted": bool(start <= end and (factors != 1).any()),
        "sales_without_a_price": len(sales) - len(priced),
    }
    sold = parcels.index.to_series().isin(sales["parcel"])
    by_people = priced.rename(columns={name: f"people: {label}" for name, label in people.items()})
    return lambda: facts | _figures(by_people, parcels, sold, jurisdiction.ratio_ranges), priced


def _held_out(model: PriceModel, sales: pd.DataFrame) -> pd.Series:
    """Each sale's held-out estimate at its date, and missing where the run's value is one."""
    if model.folds:
        return pd.Series(index=sales.index, dtype="float64")
    sold, keys = model.sold, ["parcel", "date", "price"]
    known = pd.DataFrame(dict(zip(keys, (sold.parcels, sold.dates, sold.prices), strict=True)))
    known = known.astype(sales[keys].dtypes).assign(estimate=np.exp(sold.estimates))
    found = sales[keys].merge(known.drop_duplicates(keys), "left", keys)
    return found["estimate"].set_axis(sales.index)


def _figures(
    priced: StudiedSales, parcels: pd.DataFrame, sold: pd.Series, ranges: Ranges
) -> RatioStudy:
    assessed = priced[priced["roll"] > 0]
    groupings = [*GROUPINGS, *priced.filter(like="people: ")]
    return {
        **study(priced, groupings, ranges),
        "published": study(priced.assign(estimate=priced["published"]), groupings, ranges),
        "roll": study(assessed.assign(estimate=assessed["roll"]), groupings, ranges)
        if len(assessed)
        else None,
        "sales_chasing": {
            "run_against_roll": compare_changes(parcels["roll"], parcels["estimate"], sold),
            "roll_against_previous_roll": compare_changes(
                parcels["previous_roll"], parcels["roll"], sold
            ),
        },
    }


def _parcel_values(prices: pd.Series) -> pd.DataFrame:
    """By parcel: its `estimate`, and its last two values on the roll."""
    # The range spares a join.
    keys = (int(prices.index.min()), int(prices.index.max()))
    valued = Assessment.objects.filter(parcel__id__range=keys).exclude(total_value=None)
    rolls = (
        read_large_frame(valued, "parcel", "roll_year", "total_value")
        .sort_values("roll_year", ascending=False, kind="stable")
        .set_index("parcel")["total_value"]
    )
    earlier = rolls[is_earlier := rolls.index.duplicated()]
    return pd.DataFrame(
        {
            "estimate": prices.astype("float64"),
            "roll": rolls[~is_earlier],
            "previous_roll": earlier[~earlier.index.duplicated()],
        },
        prices.index,
    )


def _pictures_of_sold(jurisdiction: Jurisdiction) -> pd.Series:
    has = {
        f"has_{model.__name__.lower()}": Exists(model.objects.filter(parcel=OuterRef("parcel")))
        for model in (Photo, Tile)
    }
    listings = SaleListing.objects.filter(sale__jurisdiction=jurisdiction)
    sold = read_large_frame(listings, "parcel", **has).drop_duplicates("parcel").set_index("parcel")
    kinds = {0: "none", 1: "photo", 2: "aerial", 3: "photo and aerial"}
    codes = sold["has_photo"].astype(int) + 2 * sold["has_tile"].astype(int)
    return codes.map(kinds).rename("pictures")
