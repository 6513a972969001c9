"""A frozen run's supplement: the values that appeals have corrected, beside the frozen ones."""

import hashlib
from pathlib import Path

import pandas as pd
from django.db.models import FilteredRelation, Q

from parcels.core.writers import write_table
from parcels.models import Topic
from parcels.services.audit import Actor, record
from parcelsight.errors import InputError
from parcelsight.summary import Summary
from valuation.core.runs.assessed import assessed_values
from valuation.services.runs.reader import RunReader

_TEXTS = ("id", "address", "property_class", "reason", "decided")
_AMOUNTS = ("frozen_price", "price", "land_price", "claimed_price")


def supplement_of(reader: RunReader) -> pd.DataFrame:
    """A row for each correction, assessed at the levels and rounding of the freeze."""
    run = reader.required_run
    rows = (
        reader.parcels()
        .alias(appeal=FilteredRelation("appeals", condition=Q(appeals__run=run.pk)))
        .filter(appeal__in=run.appeals.corrected())
        .order_by("account")
        .values_list(
            *(
                "account",
                "run_address",
                "property_class",
                "appeal__reason",
                "appeal__decided__date",
            ),
            *("price", "appeal__price", "appeal__land_price", "appeal__claimed_price"),
        )
    )
    frame = pd.DataFrame(list(rows), columns=[*_TEXTS, *_AMOUNTS], dtype=object)
    frame = frame.astype(dict.fromkeys(_TEXTS, "str") | dict.fromkeys(_AMOUNTS, "Int64"))
    assessing = reader.assessing()
    before = assessed_values(frame.assign(price=frame["frozen_price"]), **assessing)
    after = assessed_values(frame, **assessing)
    return frame[["id", "address", "property_class", "frozen_price", "price"]].assign(
        price_change=frame["price"] - frame["frozen_price"].fillna(0),
        land_price=frame["land_price"],
        building_price=frame["price"] - frame["land_price"],
        frozen_assessed_value=before["assessed_value"],
        **dict(after.items()),
        assessed_change=after["assessed_value"] - before["assessed_value"].fillna(0),
        claimed_price=frame["claimed_price"],
        decided=frame["decided"],
        reason=frame["reason"],
        run=run.pk,
        valuation_date=run.valuation_date.isoformat(),
    )


def totals_of(supplement: pd.DataFrame) -> dict[str, int]:
    assessed = ("frozen_assessed_value", "assessed_value", "assessed_change")
    amounts = ("frozen_price", "price", "price_change", *assessed)
    return {"rows": len(supplement)} | {name: int(supplement[name].sum()) for name in amounts}


def export_supplement(*, reader: RunReader, path: Path, actor: Actor = None) -> Summary:
    run = reader.required_run
    if not run.frozen:
        raise InputError(f"{run} is not frozen, so it has no supplement.")
    write_table(supplement := supplement_of(reader), path)
    totals, digest = totals_of(supplement), hashlib.sha256(path.read_bytes()).hexdigest()
    text = (
        f"Exported the supplement to run {run.pk}: {totals['rows']:,} rows, "
        f"change of price {totals['price_change']:,}, SHA-256 {digest}."
    )
    record(reader.jurisdiction, actor, Topic.EXPORT, text)
    return {
        "jurisdiction": reader.jurisdiction.slug,
        "file": str(path),
        "run": run.pk,
        "totals": totals,
        "sha256": digest,
    }
