"""What stands behind one parcel's figures in one run."""

from dataclasses import dataclass, field

from parcels.models import Parcel
from valuation.core.explanations.results import Comparable, Drivers, Fact
from valuation.models import ComparableChoice, Estimate, Override
from valuation.services.runs.figures import PLACE_FIELDS, Figures
from valuation.services.runs.reader import RunReader


@dataclass
class Evidence:
    figures: Figures
    override: Override | None
    estimate: Estimate | None
    inputs: list[Fact] = field(default_factory=list)
    drivers: Drivers | None = None
    comparables: list[Comparable] = field(default_factory=list)
    # What analysts added to them or dropped.
    choices: list[ComparableChoice] = field(default_factory=list)
    # The longitude and latitude of each comparable.
    places: list[tuple[float | None, float | None]] = field(default_factory=list)


def gather_evidence(reader: RunReader, parcel: Parcel) -> Evidence:
    figures, estimate = reader.figures_of(parcel), reader.estimate_of(parcel)
    override = parcel.overrides.select_related("author").filter(pk=figures["override"]).first()
    evidence = Evidence(figures, override, estimate)
    if estimate is None:
        return evidence
    from valuation.services.explanations.price import comparables, drivers
    from valuation.services.explanations.what_if import what_if_inputs

    evidence.inputs = what_if_inputs(run=reader.required_run, parcel=parcel)
    if estimate.price is not None:
        evidence.drivers, evidence.comparables = drivers(estimate), comparables(estimate)
        choices = parcel.comparable_choices.in_force(reader.required_run)
        evidence.choices = list(choices.select_related("sold").defer("sold__geometry"))
        sold = reader.parcels().filter(account__in=[sale["id"] for sale in evidence.comparables])
        found = {id: place for id, *place in sold.values_list("account", *PLACE_FIELDS)}
        for sale in evidence.comparables:
            sale["address"], longitude, latitude = found[sale["id"]]
            evidence.places.append((longitude, latitude))
    return evidence
