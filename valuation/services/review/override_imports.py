"""Imports a file of overrides as one step, and takes it back."""

from typing import TYPE_CHECKING

from django.contrib.auth.models import User
from django.utils import timezone

from parcels.models import Jurisdiction, Topic
from parcels.services.audit import record
from parcelsight.errors import InputError
from parcelsight.summary import Summary
from valuation.models import Override, OverrideImport
from valuation.models.override import FIGURES
from valuation.services.review.doubts import doubtful_prices
from valuation.services.review.overrides import (
    is_admin,
    put_overrides,
    releasing,
    restore_overrides,
)

if TYPE_CHECKING:
    from parcels.core.table import ReadOptions

NAMED_DOUBTS = 5


def import_overrides(
    *,
    jurisdiction: Jurisdiction,
    source: str,
    user: User | None = None,
    read: "ReadOptions | None" = None,
    decimal: str | None = None,
    stop_doubtful: bool = False,
) -> Summary:
    """Rows that repeat the parcel's override are passed over, so a second import does nothing.

    Prices far from the parcel's other values are named, and with `stop_doubtful` refuse the file.
    """
    from parcels.core.sources import read_source, source_name
    from parcels.core.table import ReadOptions
    from parcels.services.frames import parcel_keys
    from valuation.core.override_file import read_overrides

    keys, name = parcel_keys(jurisdiction), source_name(source)
    rows = read_overrides(
        read_source(source, read or ReadOptions()), keys.index.to_series(), decimal
    )
    rows = (
        rows.assign(parcel=rows["id"].map(keys))
        .astype(object)
        .where(rows.notna().assign(parcel=True), None)
    )
    parcels = jurisdiction.parcels.only("jurisdiction").in_bulk(rows["parcel"].tolist())
    with releasing(jurisdiction):
        standing = Override.objects.within(jurisdiction).current().with_credits()
        current = {each.parcel_id: each for each in standing}
        batch = OverrideImport(
            jurisdiction=jurisdiction, source=name, actor=str(user or ""), created=timezone.now()
        )
        given = (
            Override(
                parcel=parcels[row.parcel],
                price=None if row.price is None else int(row.price),
                condition=row.condition or "",
                reason=row.reason,
                author=user,
                batch=batch,
            )
            for row in rows.itertuples()
        )
        changed = [each for each in given if not _repeats(each, current.get(each.parcel_id))]
        prices = {each.parcel_id: each.price for each in changed if each.price is not None}
        doubts = doubtful_prices(jurisdiction.runs.under_way().first(), prices)
        if doubts and stop_doubtful:
            raise InputError(
                f"Nothing was stored. {' '.join(doubts[:NAMED_DOUBTS])} If all {len(doubts):,} "
                "such prices are right, tick the box and import the file again."
            )
        if changed:
            batch.save()
            record(
                jurisdiction,
                user,
                Topic.OVERRIDE,
                f"Imported {len(changed):,} overrides from {name}.",
            )
            put_overrides(jurisdiction=jurisdiction, overrides=changed, moment=batch.created)
    replaced = sum(each.parcel_id in current for each in changed)
    return {
        "jurisdiction": jurisdiction.slug,
        "source": name,
        "added": len(changed) - replaced,
        "replaced": replaced,
        "unchanged": len(rows) - len(changed),
        "doubtful": doubts,
    }


def undo_override_import(
    *, jurisdiction: Jurisdiction, number: int | None = None, user: User | None = None
) -> Summary:
    """Takes back that import, or the latest. An override that was changed since stays as it is."""
    with releasing(jurisdiction):
        batches = jurisdiction.override_imports.filter(undone=None)
        if (batch := (batches.filter(pk=number) if number else batches).first()) is None:
            raise InputError("There is no such import of overrides left to take back.")
        ending = batch.overrides.current()
        parcels = list(ending.values_list("parcel", flat=True))
        earlier = Override.objects.filter(parcel__in=parcels, withdrawn=batch.created)
        batch.undone = timezone.now()
        batch.save()
        text = f"Took back {len(parcels):,} overrides from {batch.source}."
        record(jurisdiction, user, Topic.OVERRIDE, text)
        restore_overrides(
            jurisdiction=jurisdiction,
            ending=ending,
            earlier=earlier.exclude(batch__undone__isnull=False),
            publish=is_admin(user, jurisdiction),
        )
    return {"jurisdiction": jurisdiction.slug, "source": batch.source, "taken_back": len(parcels)}


def _repeats(new: Override, old: Override | None) -> bool:
    return (
        old is not None
        and new.price in (None, old.price)
        and new.condition in ("", old.condition)
        and all(old.origin_of(name).reason == new.reason for name in FIGURES if new.has(name))
    )
