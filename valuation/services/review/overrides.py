"""Records overrides and an admin's approval of them. An override is withdrawn, never erased."""

from contextlib import AbstractContextManager
from datetime import datetime

from django.contrib.auth.models import User
from django.db.models import Exists
from django.db.models.functions import Coalesce
from django.utils import timezone

from parcels.models import AuditEntry, Jurisdiction, Parcel, Role, Topic
from parcels.services.access import permitted_jurisdictions
from parcels.services.audit import Actor, entry, record
from parcelsight.database.keys import key_list
from parcelsight.database.locks import exclusive_transaction
from parcelsight.errors import InputError
from valuation.models import Override, Run
from valuation.models.override import FIGURES, OverrideQuerySet


def releasing(jurisdiction: Jurisdiction) -> AbstractContextManager[None]:
    """One transaction, during which nobody else publishes, freezes or overrides."""
    return exclusive_transaction(f"release {jurisdiction.slug}")


def put_override(*, override: Override) -> None:
    put_overrides(jurisdiction=override.parcel.jurisdiction, overrides=[override])


def put_overrides(
    *, jurisdiction: Jurisdiction, overrides: list[Override], moment: datetime | None = None
) -> None:
    """Replaces the parcels' overrides, carrying over what the new ones leave blank.

    They are of one author. An admin's need no approval, unless they carry a figure that awaits one.
    """
    author, keys = overrides[0].author, [each.parcel_id for each in overrides]
    entries = [entry(jurisdiction, author, Topic.OVERRIDE, _deed(o), o.parcel) for o in overrides]
    is_regrade = any(each.condition for each in overrides)
    with releasing(jurisdiction):
        current = _of_parcels(keys).current().with_credits()
        earlier, settled = {each.parcel_id: each for each in current}, []
        for override in overrides:
            old = earlier.get(override.parcel_id)
            if not (old and _carry_over(old, override) and not old.approved):
                settled.append(override.parcel_id)
        current.update(withdrawn=moment or timezone.now())
        Override.objects.bulk_create(overrides)
        if is_admin(author, jurisdiction):
            _publish(settled)
        AuditEntry.objects.bulk_create(entries)
        jurisdiction.revise(inputs=is_regrade)


def restore_overrides(
    *,
    jurisdiction: Jurisdiction,
    ending: OverrideQuerySet,
    earlier: OverrideQuerySet,
    publish: bool,
) -> None:
    """Withdraws the `ending` overrides, and puts copies of the `earlier` ones in their place.

    They are new rows, since a run that was frozen meanwhile must go on without them.
    """
    copies, ended = [_copy(each, *FIGURES) for each in earlier.with_credits()], list(ending)
    ending.update(withdrawn=timezone.now())
    Override.objects.bulk_create(copies)
    if changed := [*ended, *copies]:
        if publish:
            _publish([each.parcel_id for each in changed])
        jurisdiction.revise(inputs=any(each.condition for each in changed))


def withdraw_overrides(*, jurisdiction: Jurisdiction, chosen: OverrideQuerySet, user: User) -> int:
    """Returns how many were still current. An admin's withdrawal needs no approval."""
    with releasing(jurisdiction):
        found = _audited(jurisdiction, chosen.current(), user, "Withdrew the override.")
        _of_parcels(found).current().update(withdrawn=timezone.now())
        if is_admin(user, jurisdiction):
            _publish(list(found))
        if found:
            jurisdiction.revise(inputs=any(found.values()))
    return len(found)


def withdraw_figure(*, parcel: Parcel, figure: str, user: User) -> None:
    """Withdraws the condition or the price. The other stays, with its own author and reason."""
    jurisdiction, (other,) = parcel.jurisdiction, set(FIGURES) - {figure}
    with releasing(jurisdiction):
        current = parcel.overrides.current()
        both = current.with_credits().first()
        if not (both and both.has(figure) and both.has(other)):
            raise InputError("The parcel has no override of both the condition and the price.")
        current.update(withdrawn=timezone.now())
        _copy(both, other).save()
        if both.approved and is_admin(user, jurisdiction):
            _publish([parcel.pk])
        record(jurisdiction, user, Topic.OVERRIDE, f"Withdrew the overridden {figure}.", parcel)
        jurisdiction.revise(inputs=figure == "condition")


def awaiting_approval(jurisdiction: Jurisdiction, among: OverrideQuerySet) -> OverrideQuerySet:
    """The pending changes, while there is a published run that they could still reach."""
    open_run = Run.objects.filter(jurisdiction=jurisdiction, published=True, frozen=None)
    return among.within(jurisdiction).pending().filter(Exists(open_run))


def approve_overrides(
    *, jurisdiction: Jurisdiction, chosen: OverrideQuerySet, actor: Actor, seen: datetime | None
) -> int:
    """Lets the chosen pending changes reach the published run, and returns how many there were.

    Those made since the admin has `seen` the list go on waiting.
    """
    with releasing(jurisdiction):
        pending = chosen.pending().alias(changed=Coalesce("withdrawn", "created"))
        pending = pending.filter(changed__lte=seen) if seen else pending
        if found := _audited(jurisdiction, pending, actor, "Approved the change of override."):
            _publish(list(found))
            jurisdiction.revise(inputs=False)
    return len(found)


def reject_overrides(*, jurisdiction: Jurisdiction, chosen: OverrideQuerySet, actor: Actor) -> int:
    """Takes back the chosen pending changes, so that drafts show what is published again."""
    with releasing(jurisdiction):
        found = _audited(jurisdiction, chosen.pending(), actor, "Rejected the change of override.")
        own = _of_parcels(found)
        restore_overrides(
            jurisdiction=jurisdiction, ending=own.current(), earlier=own.published(), publish=True
        )
    return len(found)


def _publish(parcels: list[int]) -> None:
    """Makes these parcels' published overrides the same as their current ones."""
    own, now = _of_parcels(parcels), timezone.now()
    own.published().exclude(withdrawn=None).update(withdrawal_approved=now)
    own.current().filter(approved=None).update(approved=now)


def _of_parcels(parcels: list[int] | dict[int, str]) -> OverrideQuerySet:
    return Override.objects.filter(parcel__in=key_list(parcels))


def _audited(
    jurisdiction: Jurisdiction, chosen: OverrideQuerySet, actor: Actor, text: str
) -> dict[int, str]:
    """Notes `text` for each of the jurisdiction's, and returns their conditions by parcel."""
    found = list(chosen.within(jurisdiction).select_related("parcel").defer("parcel__geometry"))
    AuditEntry.objects.bulk_create(
        entry(jurisdiction, actor, Topic.OVERRIDE, text, each.parcel) for each in found
    )
    return {each.parcel_id: each.condition for each in found}


def _deed(override: Override) -> str:
    changes = [f"condition to {override.condition}"] if override.condition else []
    changes += [] if override.price is None else [f"price to {override.price:,}"]
    return f"Set the {' and the '.join(changes)}. {override.reason}"


def is_admin(user: User | None, jurisdiction: Jurisdiction) -> bool:
    """The command line is an admin's."""
    return (
        user is None
        or permitted_jurisdictions(user, Role.ADMIN).filter(pk=jurisdiction.pk).exists()
    )


def _carry_over(earlier: Override, override: Override, figures: tuple[str, ...] = FIGURES) -> bool:
    """Copies the figures that `override` leaves blank, and says whether there were any."""
    carried = [name for name in figures if earlier.has(name) and not override.has(name)]
    for name in carried:
        setattr(override, name, getattr(earlier, name))
        setattr(override, f"{name}_origin", earlier.origin_of(name))
    return bool(carried)


def _copy(earlier: Override, *figures: str) -> Override:
    """A new override with these figures of an earlier one."""
    source = earlier if figures == FIGURES else earlier.origin_of(*figures)
    copy = Override(
        parcel_id=earlier.parcel_id,
        reason=source.reason,
        author_id=source.author_id,
        batch_id=earlier.batch_id,
    )
    _carry_over(earlier, copy, figures)
    return copy
