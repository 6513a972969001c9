"""Gives and takes roles and API tokens."""

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction

from parcels.models import AccountOrigin, Jurisdiction, Role, Token, Topic
from parcels.services.audit import Actor, record
from parcelsight.database.locks import exclusive_transaction
from parcelsight.errors import InputError


def set_role(*, jurisdiction: Jurisdiction, user: User, person: User, role: Role | None) -> None:
    """`user` gives `person` a role, or with None takes it away."""
    with exclusive_transaction(f"grants {jurisdiction.slug}"):
        grants = jurisdiction.grants
        before = grants.filter(user=person).values_list("role", flat=True).first()
        if before == role:
            return
        others = grants.filter(role=Role.ADMIN, user__is_active=True).exclude(user=person)
        if before == Role.ADMIN and not user.is_superuser and not others.exists():
            raise InputError(f"{person} is the only admin here. Make someone else an admin first.")
        if role is None:
            grants.filter(user=person).delete()
            text = f"Took the role of {Role(before or 0).label.lower()} from {person}."
        else:
            if before is None and not user.is_superuser:
                _check_is_local(jurisdiction, person)
            grants.update_or_create(user=person, defaults={"role": role})
            if user.is_superuser:
                # Only staff can log in.
                User.objects.filter(pk=person.pk).update(is_staff=True)
            text = f"Gave {person} the role of {role.label.lower()}."
        record(jurisdiction, user, Topic.ACCESS, text)


@transaction.atomic
def add_person(
    *, jurisdiction: Jurisdiction, user: User, username: str, password: str, role: Role
) -> None:
    person = User.objects.create_user(username, password=password, is_staff=True)
    AccountOrigin.objects.create(user=person, jurisdiction=jurisdiction)
    record(jurisdiction, user, Topic.ACCESS, f"Created the user {person}.")
    set_role(jurisdiction=jurisdiction, user=user, person=person, role=role)


def check_name_is_free(username: str, person: User | None = None) -> None:
    """Names that differ only in case could not be told apart in the audit trail."""
    others = User.objects.exclude(pk=person.pk if person else 0)
    if twin := others.filter(username__iexact=username).first():
        raise ValidationError(f"There is a user {twin} already. Choose another name.")


def note_of_account(*, person: User, actor: Actor, text: str, everywhere: bool = False) -> None:
    """Enters a change of an account wherever it has a role, which a superuser has everywhere."""
    places = Jurisdiction.objects.all()
    for place in (
        places if everywhere or person.is_superuser else places.filter(grants__user=person)
    ):
        record(place, actor, Topic.ACCESS, text)


@transaction.atomic
def delete_person(*, person: User, actor: Actor) -> None:
    note_of_account(person=person, actor=actor, text=f"Deleted the user {person}.")
    person.delete()


@transaction.atomic
def revoke_token(*, token: Token, actor: Actor) -> None:
    if token.jurisdiction:
        record(token.jurisdiction, actor, Topic.ACCESS, f"Revoked the API token {token}.")
    token.delete()


def _check_is_local(jurisdiction: Jurisdiction, person: User) -> None:
    """Whoever made an account chose its password, and may be another jurisdiction's admin."""
    if not AccountOrigin.objects.filter(user=person, jurisdiction=jurisdiction).exists():
        raise InputError(
            f"The account {person} was not made here, so only a superuser can give it a role. Ask "
            "one, or choose another user name."
        )
