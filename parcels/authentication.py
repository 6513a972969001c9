"""A token, checked against stored hashes."""

from typing import Any

from drf_spectacular.authentication import BasicScheme
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed

from parcels.models import Token
from parcels.services.access import find_token

TOKEN_USER = "token"


class TokenAuthentication(authentication.TokenAuthentication):
    """`Authorization: Token …`"""

    def authenticate_credentials(self, key: str) -> tuple[Any, Token]:
        return _signed_in(key)


class TokenAsPassword(authentication.BasicAuthentication):
    """For a GIS, which asks for a name and a password. Other names may be meant for a proxy."""

    def authenticate_credentials(self, userid: str, password: str, request: Any = None) -> Any:
        return _signed_in(password) if userid == TOKEN_USER else None


class TokenAsPasswordScheme(BasicScheme):
    target_class = "parcels.authentication.TokenAsPassword"


def _signed_in(key: str) -> tuple[Any, Token]:
    token = find_token(key)
    if token is None:
        raise AuthenticationFailed("The token is unknown or has been revoked.")
    return token, token
