"""Figures that look like slips of the hand, which a page asks about before it uses them."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date, timedelta

from parcels.models import Jurisdiction
from parcelsight.database.keys import key_list
from parcelsight.errors import InputError
from valuation.core.fields import FAR_OFF
from valuation.models import Run
from valuation.services.valuation_date import default_valuation_date

USUAL_GAP = timedelta(days=2 * 365)


def doubtful_prices(run: Run | None, prices: Mapping[int, int]) -> list[str]:
    """A sentence for each price, by parcel, that is far from both the model's and the roll's."""
    if run is None:
        return []
    estimates = run.estimates.filter(parcel__in=key_list(prices)).order_by("parcel")
    doubts = []
    for key, id, model, roll in estimates.values_list(
        "parcel", "parcel__account", "price", "roll_value"
    ):
        price = prices[key]
        known = {name: value for name, value in (("model", model), ("roll", roll)) if value}
        if known and not any(v / FAR_OFF <= price <= v * FAR_OFF for v in known.values()):
            others = " and ".join(f"the {name}’s {value:,.0f}" for name, value in known.items())
            doubts.append(f"For parcel {id}, {price:,} is far from {others}.")
    return doubts


def doubt_of_date(jurisdiction: Jurisdiction, day: date) -> str | None:
    """Why a valuation date looks mistyped. That of the run under way has been accepted before."""
    usual, run = default_valuation_date(jurisdiction), jurisdiction.runs.under_way().first()
    if abs(day - usual) <= USUAL_GAP or (run and run.valuation_date == day):
        return None
    return (
        f"{day:%-d %B %Y} is {abs(day - usual).days / 365.25:.0f} years "
        f"{'after' if day > usual else 'before'} the usual valuation date, {usual:%-d %B %Y}."
    )


def check_year_built(run: Run, changes: Mapping[str, object]) -> None:
    """A what-if may finish a building in the year after the valuation date, and no later."""
    last = run.valuation_date.year + 1
    for name, value in changes.items():
        # The what-if itself names a value that is no number.
        with suppress(ValueError):
            if name.replace(" ", "_").lower() == "year_built" and float(str(value)) > last:
                raise InputError(f"Year built is {last} at the latest, as of {run.valuation_date}.")
