"""Values a jurisdiction's parcels, some at a time, and makes a run of them."""

from collections.abc import Callable, Iterator, Mapping
from datetime import date
from functools import partial

import pandas as pd
from django.db import transaction

from parcels.models import Jurisdiction, Topic
from parcels.services.audit import record
from parcels.services.frames import load_parcels
from parcels.services.roll_lock import holding_roll
from parcelsight.database.frames import read_frame
from parcelsight.errors import NotEnoughDataError
from parcelsight.parallel import batched
from parcelsight.progress import stage
from parcelsight.summary import Summary
from valuation.core.fields import MONEY, TALLIED
from valuation.core.stakes import stakes
from valuation.core.totals import account_for
from valuation.core.what_if import kept_facts
from valuation.models import Override, Run
from valuation.models.run import Study
from valuation.services.appraising import LatestModels
from valuation.services.figures import standing_at
from valuation.services.reuse import lasting_sources, recipe_of, survey_parcels, unchanged_estimates
from valuation.services.run_writing import write_run
from valuation.services.runs import current_run, default_valuation_date
from valuation.services.studying import prepare_study

REMARKED_SHARE = 0.1
PARCELS_AT_A_TIME = 50_000


def estimate(
    *,
    jurisdiction: Jurisdiction,
    valuation_date: date | None = None,
    skipped: Mapping[str, str] | None = None,
    anew: bool = False,
    is_audited: bool = False,
) -> Summary:
    """Unless `anew`, a parcel keeps an earlier estimate whose models, date and records it has."""
    with holding_roll(jurisdiction.slug):
        jurisdiction.refresh_from_db()
        with stage("Loading parcels"):
            models = LatestModels(jurisdiction, skipped)
            run = _draft(jurisdiction, models, valuation_date)
            parcels = survey_parcels(models)
            alike = jurisdiction.runs.filter(recipe=run.recipe).order_by("-pk")
            earlier = None if anew else alike.first()
            kept = [unchanged_estimates(earlier, parcels)] if earlier else []
        changed = parcels.index.difference(kept[0].index) if kept else parcels.index
        valued = list(_value(run, models, parcels.loc[changed, "sources"]))
        rows = pd.concat([_tallied(part) for part in (*kept, *valued)]).reindex(parcels.index)
        kept.clear()
        with stage("Loading sales"):
            study, sold = _study(run, rows["price"])
        rows = rows.join([parcels, stakes(rows)]).assign(adjusted_sale_price=sold)
        run.parcel_count = len(rows)
        with stage("Writing the run"), transaction.atomic():
            write_run(run=run, rows=rows, valued=valued, earlier=earlier, study=study)
            if is_audited:
                text = f"Wrote run {run.pk}, as of {run.valuation_date}."
                record(jurisdiction=jurisdiction, user=None, topic=Topic.REVALUATION, text=text)
    return {
        "jurisdiction": jurisdiction.slug,
        "run": run.pk,
        "valuation_date": run.valuation_date.isoformat(),
        "parcels": len(rows),
        "unchanged": len(rows) - len(changed),
        "notes": _notes(run, models, rows, skipped or {}),
        **account_for(rows),
    }


def _draft(jurisdiction: Jurisdiction, models: LatestModels, valuation_date: date | None) -> Run:
    run = Run(
        jurisdiction=jurisdiction,
        valuation_date=valuation_date or default_valuation_date(jurisdiction),
        condition_model=models.subjects.condition_model,
        price_model=models.price,
        discount_model=models.discount,
    )
    run.recipe = recipe_of(run, models)
    return run


def _value(run: Run, models: LatestModels, sources: pd.Series) -> Iterator[pd.DataFrame]:
    """The estimates of the parcels that `sources` names, by key."""
    with stage("Valuing parcels", len(sources)) as advance:
        for keys in batched(sources.index.tolist(), PARCELS_AT_A_TIME):
            lasting = lasting_sources(run, sources.loc[keys])
            parcels = load_parcels(run.jurisdiction, keys)
            parcels = models.as_standing(parcels.assign(date=pd.Timestamp(run.valuation_date)))
            figures, inputs = models.appraise(parcels)
            rows = figures.join(kept_facts(parcels)).assign(
                condition_before_override=models.conditions_before_overrides(parcels),
                blanks=models.blanks(parcels),
            )
            if inputs:
                stored = pd.Series(inputs.to_bytes(), rows.index, dtype=object)
                rows["inputs"] = stored.where(rows["price"].notna())
            rows = rows.set_axis(parcels["parcel"].to_numpy("int64")).sort_index()
            yield rows.assign(sources=lasting)
            advance(len(keys))


def _tallied(estimates: pd.DataFrame) -> pd.DataFrame:
    return estimates[list(TALLIED)].astype(dict.fromkeys(MONEY, "float64"))


def _notes(
    run: Run, models: LatestModels, rows: pd.DataFrame, skipped: Mapping[str, str]
) -> list[str]:
    priced = rows.loc[rows["price"].notna(), ["id", "blanks"]]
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
    if (current := current_run(run.jurisdiction)) != run:
        notes.append(f"{current} stays current until this draft is published under Runs.")
    return notes


def _study(run: Run, prices: pd.Series) -> tuple[Callable[[], Study], pd.Series]:
    """What works the study out, and by parcel its last sale's price at the valuation date."""
    repriced = Override.objects.filter(
        standing_at(run), parcel__jurisdiction=run.jurisdiction, price__isnull=False
    )
    given = read_frame(repriced, "parcel", "price").set_index("parcel")["price"]
    prices = prices.copy()
    prices.update(given.astype("float64"))
    try:
        summarise, sales = prepare_study(run, prices)
    except NotEnoughDataError as error:
        return partial(Study, reason=str(error)), pd.Series(dtype="float64")
    last = sales.sort_values("date", na_position="first").groupby("parcel")["sale_price"].last()
    return lambda: Study(summary=summarise()), last.round().clip(lower=1)
