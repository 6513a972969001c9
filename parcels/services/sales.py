"""Analysts' decisions on sales. They beat the rules, for as long as the sale stays as seen."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import date

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Prefetch, QuerySet

from parcels.models import AuditEntry, Jurisdiction, Parcel, Sale, SaleListing, Topic
from parcels.models.sale import DECIDED
from parcels.services.audit import Actor, entry
from parcelsight.database.keys import key_list
from parcelsight.errors import InputError

_DEEDS = {
    True: "Marked the sale of {} as valid. {}",
    False: "Marked the sale of {} as not valid. {}",
    None: "Left the sale of {} to the rules. {}",
}
_SEEN = ("sale__price", "sale__date", "price", "date", "withdrawn")


@transaction.atomic
def decide_sales(
    *,
    jurisdiction: Jurisdiction,
    user: User | None,
    ids: list[int],
    decision: bool | None,
    reason: str,
) -> int:
    """A decision of None hands the sales back to the rules. Returns how many were found."""
    if decision is not None and not reason:
        raise InputError("Give a reason for the decision.")
    sales = jurisdiction.sales.filter(pk__in=ids)
    AuditEntry.objects.bulk_create(
        entry(jurisdiction, user, Topic.SALE, _DEEDS[decision].format(sale, reason).strip(), parcel)
        for sale in with_parcels(sales)
        for parcel in set(sale.parcels.all())
    )
    if decision is None:
        reason, user = "", None
    count = sales.update(decision=decision, decision_reason=reason, decided_by=user, reopened="")
    jurisdiction.revise()
    return count


@contextmanager
def reopening_changed_sales(
    jurisdiction: Jurisdiction, actor: Actor, but: Collection[int] = ()
) -> Iterator[None]:
    """Holds for review each decided sale whose price or date the block changes, or that it blanks.

    Sales merge and split, so they are followed by their listings.
    """
    decided = jurisdiction.sales.filter(DECIDED).exclude(pk__in=key_list(but))
    seen = _as_seen(SaleListing.objects.filter(sale__in=decided))
    yield
    listings = SaleListing.objects.filter(pk__in=key_list(seen))
    changed = [key for key, now in _as_seen(listings).items() if now != seen[key]]
    sale_of = SaleListing.objects.filter(pk__in=key_list(changed)).values_list("sale", "pk")
    before = {sale: Sale(price=seen[key][0], date=seen[key][1]) for sale, key in sale_of}
    sales = list(with_parcels(decided.filter(pk__in=key_list(before))))
    for sale in sales:
        sale.reopened = (
            f"It has changed since it was marked as {'valid' if sale.decision else 'not valid'} "
            f"at {before[sale.pk]}: “{sale.decision_reason}”."
        )
        sale.decision, sale.decision_reason, sale.decided_by = None, "", None
    fields = ["reopened", "decision", "decision_reason", "decided_by"]
    Sale.objects.bulk_update(sales, fields, batch_size=500)
    AuditEntry.objects.bulk_create(
        entry(jurisdiction, actor, Topic.SALE, f"Held the sale of {sale}. {sale.reopened}", parcel)
        for sale in sales
        for parcel in set(sale.parcels.all())
    )


def _as_seen(listings: QuerySet[SaleListing]) -> dict[int, tuple[float, date | None]]:
    return {row[0]: row[1:] for row in listings.values_list("pk", *_SEEN)}


def with_parcels(sales: QuerySet[Sale]) -> QuerySet[Sale]:
    parcels = Parcel.objects.only("account", "address").order_by("account")
    return sales.prefetch_related(Prefetch("parcels", parcels))
