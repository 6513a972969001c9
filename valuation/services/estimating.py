"""Writes a run, whole or not at all."""

from collections.abc import Mapping
from datetime import date
from typing import Any

import pandas as pd

from parcels.models import Jurisdiction
from parcels.services.frames import load_parcels
from parcels.services.jurisdictions import writing
from parcelsight.database.frames import copy_frame, read_frame, refresh_statistics
from parcelsight.errors import NotEnoughDataError
from parcelsight.progress import stage
from parcelsight.summary import Summary
from valuation.core.cells import first_detail_zoom, map_cells, map_facts
from valuation.core.fields import measures
from valuation.core.stakes import stakes
from valuation.core.totals import account_for
from valuation.core.what_if import kept_facts
from valuation.models import Estimate, MapCell, Override, Run
from valuation.models.run import Study
from valuation.services.appraising import LatestModels
from valuation.services.figures import standing_at
from valuation.services.runs import current_run, default_valuation_date
from valuation.services.studying import study_prices

REMARKED_SHARE = 0.1


def estimate(
    *,
    jurisdiction: Jurisdiction,
    valuation_date: date | None = None,
    skipped: Mapping[str, str] | None = None,
) -> Summary:
    with writing(jurisdiction.slug), stage("Loading parcels"):
        valuation_date = valuation_date or default_valuation_date(jurisdiction)
        parcels, models = load_parcels(jurisdiction), LatestModels(jurisdiction, skipped)
    parcels = parcels[~parcels["retired"]].assign(date=pd.Timestamp(valuation_date))
    if parcels.empty:
        raise NotEnoughDataError(f"{jurisdiction} has outlines but no accounts. Import its roll.")
    with stage("Valuing parcels"):
        parcels = models.as_standing(parcels)
        figures, inputs = models.appraise(parcels)
    run = Run(
        jurisdiction=jurisdiction,
        valuation_date=valuation_date,
        condition_model=models.subjects.condition_model,
        price_model=models.price,
        discount_model=models.discount,
        parcel_count=len(parcels),
    )
    rows = figures.join(kept_facts(parcels)).assign(
        parcel_id=parcels["parcel"],
        condition_before_override=models.conditions_before_overrides(parcels),
    )
    with stage("Studying ratios"):
        study, sold = _study(run, rows)
    rows = rows.join(stakes(rows)).assign(adjusted_sale_price=rows["parcel_id"].map(sold))
    located = rows.assign(**measures(rows)).join(parcels[["longitude", "latitude"]])
    if inputs:
        rows["inputs"] = pd.Series(inputs.to_bytes(), rows.index, dtype=object).where(
            rows["price"].notna()
        )

    with writing(jurisdiction.slug), stage("Writing the run"):
        run.detail_zoom, run.map_facts = first_detail_zoom(located), map_facts(located)
        run.save()
        Study.objects.create(run=run, **study)
        copy_frame(rows.assign(run_id=run.pk), Estimate)
        copy_frame(map_cells(located, run.detail_zoom).assign(run_id=run.pk), MapCell)
        Run.objects.filter(pk=run.pk).update(sealed=True)
        refresh_statistics(Estimate, MapCell)

    notes = models.notes(parcels[figures["price"].notna()], REMARKED_SHARE)
    kept = {
        "condition": run.condition_model,
        "price": run.price_model,
        "discount": run.discount_model,
    }
    notes += [
        f"{model} from an earlier training is used."
        for kind, model in kept.items()
        if model and f"train_{kind}" in (skipped or {})
    ]
    if (current := current_run(jurisdiction)) != run:
        notes.append(f"{current} stays current until this draft is published under Runs.")
    return {
        "jurisdiction": jurisdiction.slug,
        "run": run.pk,
        "valuation_date": valuation_date.isoformat(),
        "parcels": len(rows),
        "notes": notes,
        **account_for(figures),
    }


def _study(run: Run, rows: pd.DataFrame) -> tuple[dict[str, Any], pd.Series]:
    """What to store of the study, and by parcel its last sale's price at the valuation date."""
    repriced = Override.objects.filter(
        standing_at(run), parcel__jurisdiction=run.jurisdiction, price__isnull=False
    )
    given = read_frame(repriced, "parcel", "price").set_index("parcel")["price"]
    prices = rows.set_index("parcel_id")["price"].copy()
    prices.update(given.astype("float64"))
    try:
        summary, sales = study_prices(run, prices)
    except NotEnoughDataError as error:
        return {"reason": str(error)}, pd.Series(dtype="float64")
    last = sales.sort_values("date", na_position="first").groupby("parcel")["sale_price"].last()
    return {"summary": summary}, last.round().clip(lower=1)
