"""A token, checked against stored hashes."""

from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS
from drf_spectacular.authentication import BasicScheme
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from parcels.models import Jurisdiction, Token
from parcelsight.api.throttling import counting, scope_of
from parcelsight.api_settings import HOW_TO_SIGN_IN
from parcelsight.database.prepared import Prepared, argument, sql_of

TOKEN_USER = "token"
# In the order of the model's. Others are read only if they are used.
_FIELDS = ("id", "name", "jurisdiction_id", "may_upload")


class TokenAuthentication(authentication.TokenAuthentication):
    """`Authorization: Token …`, or `Bearer …`. A wrong one is refused, whoever is logged in."""

    def authenticate(self, request: Request) -> Any:
        self.request = request
        match authentication.get_authorization_header(request).decode("latin-1").split():
            case [_]:
                raise AuthenticationFailed(HOW_TO_SIGN_IN)
            # One with dots is a JSON web token, which a proxy has added for itself.
            case [scheme, key] if scheme.lower() == "bearer" and "." not in key:
                return self.authenticate_credentials(key)
        return super().authenticate(request)

    def authenticate_credentials(self, key: str) -> tuple[Any, Token]:
        return _signed_in(key, self.request)


class TokenAsPassword(authentication.BasicAuthentication):
    """For a GIS, which asks for a name and a password. Other names may be meant for a proxy."""

    def authenticate_credentials(self, userid: str, password: str, request: Any = None) -> Any:
        return _signed_in(password, request) if userid == TOKEN_USER else None


class TokenAsPasswordScheme(BasicScheme):
    target_class = "parcels.authentication.TokenAsPassword"


def _signed_in(key: str, request: Request) -> tuple[Any, Token]:
    """One query finds the token and its jurisdiction's slug, and counts the request."""
    row = _by_digest().first(Token.digest_of(key), scope_of(request.parser_context["view"]))
    if row is None:
        raise AuthenticationFailed("The token is unknown or has been revoked.")
    *fields, slug, requests, seconds_left = row
    token = Token.from_db(DEFAULT_DB_ALIAS, _FIELDS, fields)
    token.usage = requests, seconds_left
    if key_of_own := token.jurisdiction_id:
        token.jurisdiction = Jurisdiction.from_db(
            DEFAULT_DB_ALIAS, ("id", "slug"), (key_of_own, slug)
        )
    return token, token


@cache
def _by_digest() -> Prepared:
    tokens = Token.objects.filter(digest=argument(1))
    return counting(sql_of(tokens.values(*_FIELDS, "jurisdiction__slug")))
