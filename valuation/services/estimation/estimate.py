"""Values a jurisdiction's parcels, some at a time, and makes a run of them."""

from collections.abc import Callable, Iterator, Mapping
from datetime import date
from functools import partial
from uuid import UUID

import pandas as pd
from django.db import transaction

from parcels.models import Jurisdiction, Topic
from parcels.services.audit import record
from parcels.services.frames import load_parcels
from parcels.services.roll_lock import holding_roll
from parcelsight.database.frames import read_frame
from parcelsight.errors import InputError, NotEnoughDataError
from parcelsight.parallel import batched
from parcelsight.progress import stage
from parcelsight.summary import Summary
from valuation.core.explanations.what_if import kept_facts
from valuation.core.fields import MONEY, TALLIED
from valuation.core.frames import EstimateFrame, RunFrame
from valuation.core.runs.totals import account_for
from valuation.core.runs.value_at_risk import values_at_risk
from valuation.models import Run
from valuation.models.run import Study
from valuation.services.estimation.latest_models import LatestModels
from valuation.services.estimation.reuse import (
    hash_parcels,
    lasting_hashes,
    run_fingerprint,
    unchanged_estimates,
)
from valuation.services.estimation.run_writing import write_run
from valuation.services.ratio_study.study import prepare_study
from valuation.services.runs.reader import RunReader
from valuation.services.runs.roll_summary import roll_summary
from valuation.services.valuation_date import default_valuation_date, why_model_is_of_another_date

REMARKED_SHARE = 0.1
PARCELS_AT_A_TIME = 50_000


def estimate(
    *,
    jurisdiction: Jurisdiction,
    valuation_date: date | None = None,
    skipped: Mapping[str, str] | None = None,
    anew: bool = False,
    is_audited: bool = False,
    trained_at: UUID | None = None,
) -> Summary:
    """Writes a run. Unless `anew`, a parcel whose inputs are unchanged keeps an earlier estimate.

    `trained_at` is the revision of the inputs at which the revaluation began.
    """
    with holding_roll(jurisdiction.slug):
        jurisdiction.refresh_from_db()
        with stage("Loading parcels"):
            models = LatestModels(jurisdiction, skipped)
            run = _draft(jurisdiction, models, valuation_date)
            mismatch, was_set = why_model_is_of_another_date(run)
            if was_set and not (valuation_date or skipped):
                raise InputError(
                    f"{mismatch} Run revalue, or name the date with --date to use it all the same."
                )
            run.inputs_revision = trained_at or jurisdiction.inputs_revision
            parcels = hash_parcels(models)
            alike = jurisdiction.runs.filter(fingerprint=run.fingerprint).order_by("-pk")
            earlier = None if anew else alike.first()
            kept = [unchanged_estimates(earlier, parcels)] if earlier else []
        changed = parcels.index.difference(kept[0].index) if kept else parcels.index
        valued = list(_value(run, models, parcels.loc[changed, "row_hash"]))
        rows = pd.concat([_tallied(part) for part in (*kept, *valued)]).reindex(parcels.index)
        kept.clear()
        with stage("Loading sales"):
            study, sold = _study(run, rows[["price", "price_method"]])
        rows = rows.join([parcels, values_at_risk(rows)]).assign(adjusted_sale_price=sold)
        run.parcel_count = len(rows)
        with stage("Writing the run"), transaction.atomic():
            models.methods.store()
            run.method_model = models.methods.record
            write_run(run=run, rows=rows, valued=valued, earlier=earlier, study=study)
            if is_audited:
                text = f"Wrote run {run.pk}, as of {run.valuation_date}."
                record(jurisdiction, None, Topic.REVALUATION, text)
    return {
        "jurisdiction": jurisdiction.slug,
        "run": run.pk,
        "valuation_date": run.valuation_date.isoformat(),
        "parcels": len(rows),
        "unchanged": len(rows) - len(changed),
        "notes": _notes(run, models, rows, skipped or {}),
        **account_for(rows),
        "roll": roll_summary(RunReader.of(run)),
    }


def _draft(jurisdiction: Jurisdiction, models: LatestModels, valuation_date: date | None) -> Run:
    run = Run(
        jurisdiction=jurisdiction,
        valuation_date=valuation_date or default_valuation_date(jurisdiction),
        condition_model=models.features.condition_model,
        revision=jurisdiction.revision,
        price_model=models.price,
        discount_model=models.discount,
    )
    run.fingerprint = run_fingerprint(run, models)
    return run


def _value(run: Run, models: LatestModels, hashes: pd.Series) -> Iterator[EstimateFrame]:
    """Values the parcels whose keys are the index of `hashes`, a batch at a time."""
    with stage("Valuing parcels", len(hashes)) as advance:
        for keys in batched(hashes.index.tolist(), PARCELS_AT_A_TIME):
            lasting = lasting_hashes(run, hashes.loc[keys])
            parcels = load_parcels(run.jurisdiction, keys)
            parcels = models.as_is(parcels.assign(date=pd.Timestamp(run.valuation_date)))
            figures, inputs = models.appraise(parcels)
            rows = (
                figures.drop(columns="building_price")
                .join(kept_facts(parcels))
                .assign(
                    condition_before_override=models.conditions_before_overrides(parcels),
                    blanks=models.blanks(parcels),
                )
            )
            if inputs:
                stored = pd.Series(inputs.to_bytes(), rows.index, dtype=object)
                rows["inputs"] = stored.where(rows["price_method"] == "market")
            rows = rows.set_axis(parcels["parcel"].to_numpy("int64")).sort_index()
            yield rows.assign(row_hash=lasting)
            advance(len(keys))


def _tallied(estimates: RunFrame) -> pd.DataFrame:
    return estimates[list(TALLIED)].astype({name: "float64" for name in MONEY if name in TALLIED})


def _notes(run: Run, models: LatestModels, rows: RunFrame, skipped: Mapping[str, str]) -> list[str]:
    priced = rows.loc[rows["price_method"] == "market", ["id", "blanks"]]
    notes = models.notes(priced.assign(date=pd.Timestamp(run.valuation_date)), REMARKED_SHARE)
    used = {
        "condition": run.condition_model,
        "price": run.price_model,
        "discount": run.discount_model,
    }
    notes += [
        f"{model} from an earlier training is used."
        for kind, model in used.items()
        if model and f"train_{kind}" in skipped
    ]
    if mismatch := why_model_is_of_another_date(run)[0]:
        notes.append(f"{mismatch} revalue trains one for this run's dates.")
    if (current := RunReader.open(run.jurisdiction).run) != run:
        notes.append(f"{current} stays current until this draft is published.")
    return notes


def _study(run: Run, prices: pd.DataFrame) -> tuple[Callable[[], Study], pd.Series]:
    """Returns a function that makes the study, and each parcel's last time-adjusted sale price."""
    repriced = RunReader.of(run).overrides().exclude(price=None)
    given = read_frame(repriced, "parcel", "price").set_index("parcel")["price"]
    prices = prices.assign(
        price=given.astype("float64").reindex(prices.index).fillna(prices["price"])
    )
    try:
        summarise, sales = prepare_study(run, prices)
    except NotEnoughDataError as error:
        return partial(Study, reason=str(error)), pd.Series(dtype="float64")
    last = sales.sort_values("date", na_position="first").groupby("parcel")["sale_price"].last()
    return lambda: Study(summary=summarise()), last.round().clip(lower=1)
