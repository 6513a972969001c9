"""Finds API tokens for the command line."""

from django.db.models import QuerySet

from parcels.models import Token
from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.errors import InputError
from parcelsight.summary import Summary


def tokens_of(slug: str | None) -> QuerySet[Token]:
    """One jurisdiction's, or all."""
    tokens = Token.objects.select_related("jurisdiction").order_by("pk")
    return tokens.filter(jurisdiction=find_jurisdiction(slug)) if slug else tokens


def find_token(wanted: str, slug: str | None) -> Token:
    """By its id or its key, which is all that a leak may show, or else by its name."""
    tokens, digest = list(tokens_of(slug)), Token.digest_of(wanted)
    found = [each for each in tokens if wanted == str(each.pk) or digest == each.digest]
    found = found or [each for each in tokens if wanted == each.name]
    if not found:
        raise InputError("No token has that name, id or key. list_tokens shows them.")
    if len(found) > 1:
        ids = ", ".join(str(token.pk) for token in found)
        raise InputError(f"Several tokens match. Give the id of one: {ids}.")
    return found[0]


def describe_token(token: Token) -> Summary:
    return {
        "id": token.pk,
        "name": token.name,
        "jurisdiction": token.jurisdiction and token.jurisdiction.slug,
        "may_upload": token.may_upload,
        "created": token.created.date(),
    }
