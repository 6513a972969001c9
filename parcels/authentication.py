"""`Authorization: Token …`, checked against stored hashes."""

from typing import Any

from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed

from parcels.models import Token


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[Any, Token]:
        token = Token.objects.filter(digest=Token.digest_of(key)).first()
        if token is None:
            raise AuthenticationFailed("The token is unknown or has been revoked.")
        return token, token
