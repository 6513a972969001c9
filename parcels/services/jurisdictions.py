"""Finds the jurisdiction that a command means, and keeps its writers in turn."""

import re
from contextlib import AbstractContextManager

from parcels.models import Jurisdiction, Token
from parcelsight.database.locks import exclusive_transaction
from parcelsight.errors import InputError

DEFAULT_SLUG = "default"


def find_jurisdiction(slug: str | None) -> Jurisdiction:
    stored = {jurisdiction.slug: jurisdiction for jurisdiction in Jurisdiction.objects.all()}
    if not stored:
        raise InputError("Nothing has been imported yet. Start with import_data.")
    if slug is None and len(stored) == 1:
        return stored.popitem()[1]
    if slug is None or slug.lower() not in stored:
        problem = (
            f"There is no jurisdiction {slug!r}" if slug else "There are several jurisdictions"
        )
        raise InputError(f"{problem}. Add --jurisdiction with one of {', '.join(sorted(stored))}.")
    return stored[slug.lower()]


def slug_to_import(slug: str | None) -> str:
    if slug is None:
        return find_jurisdiction(None).slug if Jurisdiction.objects.exists() else DEFAULT_SLUG
    if not re.fullmatch(r"[\w-]{1,50}", slug, re.ASCII):
        raise InputError(
            f"{slug!r} cannot name a jurisdiction. Use up to 50 letters, digits and hyphens, "
            "as in king-county."
        )
    return slug.lower()


def ensure_jurisdiction(*, slug: str) -> Jurisdiction:
    name = re.sub("[-_]", " ", slug).title()
    jurisdiction, created = Jurisdiction.objects.get_or_create(slug=slug, defaults={"name": name})
    if created:
        Token.objects.filter(jurisdiction=None).update(jurisdiction=jurisdiction)
    return jurisdiction


def writing(slug: str) -> AbstractContextManager[None]:
    """One transaction, during which no other writer changes the jurisdiction's data."""
    return exclusive_transaction(f"jurisdiction {slug}")
