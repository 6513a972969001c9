"""Writes a run, whole or not at all."""

from collections.abc import Mapping
from datetime import date

import pandas as pd

from parcels.models import Jurisdiction
from parcels.services.frames import load_parcels
from parcels.services.jurisdictions import writing
from parcelsight.database.frames import copy_frame, refresh_statistics
from parcelsight.errors import NotEnoughDataError
from parcelsight.progress import stage
from parcelsight.summary import Summary
from valuation.core.cells import first_detail_zoom, map_cells, map_facts
from valuation.core.totals import account_for
from valuation.models import Estimate, MapCell, Run
from valuation.services.appraising import LatestModels
from valuation.services.runs import current_run, default_valuation_date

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
        parcels = models.subjects.as_standing(parcels)
        figures, inputs = models.appraise(parcels)
    rows = figures.assign(parcel_id=parcels["parcel"])
    if inputs:
        rows["inputs"] = pd.Series(inputs.to_bytes(), rows.index, dtype=object).where(
            rows["price"].notna()
        )
    located = figures.join(parcels[["longitude", "latitude"]])

    with writing(jurisdiction.slug), stage("Writing the run"):
        run = jurisdiction.runs.create(
            valuation_date=valuation_date,
            condition_model=models.subjects.condition_model,
            price_model=models.price,
            discount_model=models.discount,
            parcel_count=len(rows),
            detail_zoom=first_detail_zoom(located),
            map_facts=map_facts(located),
        )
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
        notes.append(f"{current} stays current until this draft is published in the admin.")
    return {
        "jurisdiction": jurisdiction.slug,
        "run": run.pk,
        "valuation_date": valuation_date.isoformat(),
        "parcels": len(rows),
        "notes": notes,
        **account_for(figures),
    }
