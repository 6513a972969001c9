"""Who may see and change which jurisdiction."""

import secrets

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import F, QuerySet

from parcels.models import Jurisdiction, Role, Token, Topic
from parcels.services.audit import record
from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.errors import InputError

MAX_NAME_LENGTH = 200
# Whoever makes a request.
Principal = User | AnonymousUser | Token


def permitted_jurisdictions(user: Principal, role: Role = Role.VIEWER) -> QuerySet[Jurisdiction]:
    """Where a user or a token has at least this role."""
    if isinstance(user, Token):
        own = Jurisdiction.objects.filter(token=user)
        return own if role == Role.VIEWER else own.none()
    if not (isinstance(user, User) and user.is_active):
        return Jurisdiction.objects.none()
    if user.is_superuser:
        return Jurisdiction.objects.all()
    return Jurisdiction.objects.filter(grants__user=user, grants__role__gte=role)


def permitted_jurisdiction(user: Principal, slug: str) -> Jurisdiction | None:
    if isinstance(user, Token):
        own = user.jurisdiction
        return own if own and own.slug == slug else None
    return permitted_jurisdictions(user).filter(slug=slug).first()


def roles_of(user: User | AnonymousUser) -> dict[Jurisdiction, Role]:
    """A user's role in each jurisdiction where they have one, in the order of the names."""
    permitted = permitted_jurisdictions(user)
    if not user.is_active or user.is_superuser:
        return dict.fromkeys(permitted, Role.ADMIN)
    return {each: Role(each.role) for each in permitted.annotate(role=F("grants__role"))}


def create_token(*, name: str, slug: str | None, may_upload: bool = False) -> str:
    """The new key. It cannot be shown again."""
    if not 0 < len(name.strip()) <= MAX_NAME_LENGTH:
        raise InputError(f"A token's name has 1 to {MAX_NAME_LENGTH} characters.")
    jurisdiction = find_jurisdiction(slug) if slug or Jurisdiction.objects.exists() else None
    key = secrets.token_hex(20)
    token = Token.objects.create(
        name=name.strip(),
        digest=Token.digest_of(key),
        jurisdiction=jurisdiction,
        may_upload=may_upload,
    )
    if jurisdiction:
        text = f"Created the API token {token}{', which may add photos' * may_upload}."
        record(jurisdiction, None, Topic.ACCESS, text)
    return key
