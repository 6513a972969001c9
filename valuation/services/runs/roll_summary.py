"""A run's roll summary, with the overrides that it shows."""

from valuation.core.runs.roll_summary import RollSummary, Total, first_new_year, summarise_roll
from valuation.models import RollTotals
from valuation.services.runs.reader import RunReader


def roll_summary(reader: RunReader) -> RollSummary:
    """Only the overridden parcels are read. They move from their method's total to their own."""
    run = reader.required_run
    totals = [Total(*row) for row in RollTotals.objects.get(run=run.pk).rows]
    repriced = reader.overrides().exclude(price=None).values("parcel")
    fields = ("property_class", "price_method", "year_built", "roll_value", "model_price", "price")
    rows = reader.parcels().filter(pk__in=repriced, in_run=True).values_list(*fields)
    for name, method, built, roll, modelled, price in rows:
        is_new, old = (built or 0) >= first_new_year(run.valuation_date.year), round(roll or 0)
        for sign, source, new in ((-1, method or "", modelled or 0), (1, "override", price)):
            amounts = (1, old, new, new * bool(old))
            totals.append(Total(name or "", source, is_new, *(sign * each for each in amounts)))
    return summarise_roll(totals)
