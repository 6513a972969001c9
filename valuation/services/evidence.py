"""What stands behind one parcel's figures in one run."""

from dataclasses import dataclass, field

from parcels.models import Parcel
from parcelsight.summary import Summary
from valuation.models import Estimate, Override, Run
from valuation.services.figures import parcel_figures


@dataclass
class Evidence:
    figures: Summary
    override: Override | None
    estimate: Estimate | None
    inputs: list[Summary] = field(default_factory=list)
    drivers: Summary | None = None
    comparables: list[Summary] = field(default_factory=list)


def gather_evidence(parcel: Parcel, run: Run | None, *, at_freeze: bool = False) -> Evidence:
    """Only the comparables' addresses and places can be of today, and not if `at_freeze`."""
    figures = parcel_figures(parcel=parcel, run=run)
    override = parcel.overrides.select_related("author").filter(pk=figures["override"]).first()
    estimate = run.estimates.filter(parcel=parcel).first() if run else None
    evidence = Evidence(figures, override, estimate)
    if run is None or estimate is None:
        return evidence
    from valuation.services.explaining import comparables, drivers
    from valuation.services.what_if import what_if_inputs

    evidence.inputs = what_if_inputs(run=run, parcel=parcel)
    if estimate.price is not None:
        sales = comparables(estimate)
        others = parcel.jurisdiction.parcels.filter(account__in=[sale["id"] for sale in sales])
        accounts = dict(others.values_list("pk", "account"))
        place = ("address", "longitude", "latitude")
        records = (
            run.records.filter(parcel__in=list(accounts)).values_list("parcel", *place)
            if at_freeze
            else others.values_list("pk", *place)
        )
        places = {accounts[key]: dict(zip(place, rest, strict=True)) for key, *rest in records}
        evidence.drivers = drivers(estimate)
        evidence.comparables = [sale | places[sale["id"]] for sale in sales]
    return evidence
