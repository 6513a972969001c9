"""Records appeals against a frozen run, and their decisions."""

from datetime import date

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from parcels.models import Parcel, Topic
from parcels.services.audit import record
from parcelsight.errors import InputError
from valuation.models import Appeal, Run
from valuation.services.runs.reader import RunReader


@transaction.atomic
def record_claim(
    *,
    run: Run,
    parcel: Parcel,
    user: User,
    appellant: str,
    filed: date,
    claimed_price: int | None,
    grounds: str,
) -> None:
    """Opens the parcel's case, or amends it while it is undecided."""
    if not run.frozen:
        raise InputError(f"{run} is not frozen. Until it is, override the value instead.")
    if run.appeals.filter(parcel=parcel).exclude(decision="").exists():
        raise InputError("The appeal is decided. An admin must reopen it first.")
    claim = {
        "appellant": appellant,
        "filed": filed,
        "claimed_price": claimed_price,
        "grounds": grounds,
    }
    _, is_new = run.appeals.update_or_create(
        parcel=parcel, defaults=claim, create_defaults=claim | {"author": user}
    )
    claimed = "" if claimed_price is None else f", for {claimed_price:,}"
    text = f"{'Recorded' if is_new else 'Amended'} an appeal against run {run.pk}{claimed}."
    record(run.jurisdiction, user, Topic.RUN, f"{text} {grounds}", parcel)


@transaction.atomic
def decide_appeal(
    *,
    appeal: Appeal,
    user: User,
    decision: str,
    reason: str,
    price: int | None = None,
    land_price: int | None = None,
) -> None:
    """Without a `land_price`, a correction changes the building, or the land of a bare lot."""
    if appeal.decision:
        raise InputError("The appeal is decided already. Reopen it first.")
    if (decision == Appeal.Decision.CORRECTED) != (price is not None):
        raise InputError("Give a price with a correction, and with no other decision.")
    if land_price is not None and (price is None or land_price > price):
        raise InputError("The land is a part of the corrected price.")
    frozen = RunReader.of(appeal.run).figures_of(appeal.parcel)
    if price is not None and land_price is None and (land := frozen["land_price"]) is not None:
        land_price = price if land == frozen["price"] else land
        if land_price > price:
            raise InputError(f"That is less than the land’s {land:,}. Say how much of it is land.")
    appeal.decision, appeal.price, appeal.land_price = decision, price, land_price
    appeal.reason, appeal.decided, appeal.decided_by = reason, timezone.now(), user
    appeal.save()
    outcome = decision if price is None else f"corrected to {price:,}"
    _note(appeal, user, f"Decided the appeal against run {appeal.run_id}: {outcome}. {reason}")


@transaction.atomic
def reopen_appeal(*, appeal: Appeal, user: User) -> None:
    """Takes back the decision, and with it any correction."""
    if appeal.decision:
        appeal.decision = appeal.reason = ""
        appeal.price = appeal.land_price = appeal.decided = appeal.decided_by = None
        appeal.save()
        _note(appeal, user, f"Reopened the appeal against run {appeal.run_id}.")


def _note(appeal: Appeal, user: User, text: str) -> None:
    record(appeal.run.jurisdiction, user, Topic.RUN, text, appeal.parcel)
