"""Analysts' decisions on sales. They beat the rules, and imports keep them."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Prefetch, QuerySet

from parcels.models import AuditEntry, Jurisdiction, Parcel, Sale, Topic
from parcels.services.audit import entry
from parcelsight.errors import InputError

_DEEDS = {
    True: "Marked the sale of {} as valid. {}",
    False: "Marked the sale of {} as not valid. {}",
    None: "Left the sale of {} to the rules. {}",
}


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
    count = sales.update(decision=decision, decision_reason=reason, decided_by=user)
    jurisdiction.revise()
    return count


def with_parcels(sales: QuerySet[Sale]) -> QuerySet[Sale]:
    parcels = Parcel.objects.only("account", "address").order_by("account")
    return sales.prefetch_related(Prefetch("parcels", parcels))
