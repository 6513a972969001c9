"""A service's address, with its keys set apart from what may be shown and stored."""

import hashlib
import os
import re
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

import urllib3

from parcelsight.errors import InputError

KEY_VARIABLE = "PARCELSIGHT_IMAGERY_KEY"
# A key may go by any name, so only the protocols' own parameters are kept.
_PLAIN_PARAMETERS = re.compile(
    "(?i)service|request|version|layers?|styles?|format|transparent|[cs]rs|map|time|f|bbox|width|"
    "height|size|bandids|renderingrule|mosaicrule|interpolation|tilematrix(set)?|year"
)
_KEY_WORD = re.compile("(?i)key|token|secret|sig|auth|pass")


class Address:
    def __init__(self, given: str) -> None:
        try:
            parts = urlsplit(re.sub(r"(?i)%7B(-?[a-z]+)%7D", r"{\1}", given.strip()))
        except ValueError:
            raise InputError("The address is malformed.") from None
        login, _, self.host = parts.netloc.rpartition("@")
        query = dict(parse_qsl(parts.query, keep_blank_values=True))
        plain = {
            name: value
            for name, value in query.items()
            if _PLAIN_PARAMETERS.fullmatch(name) or re.fullmatch(r"\{-?[a-z]+\}", value)
        }
        url, key = f"{parts.scheme}://{self.host}{parts.path}", _key(given)

        self.whole = parts.geturl().replace("{key}", quote(key, safe=""))
        self.url = url.replace("{key}", quote(key, safe=""))
        self.query = {name: value.replace("{key}", key) for name, value in query.items()}
        basic = unquote(login).replace("{key}", key)
        self.headers = urllib3.make_headers(basic_auth=basic or None, basic_auth_encoding="utf-8")
        hidden = [value for name, value in query.items() if name not in plain]
        self.secrets = [key, unquote(login.partition(":")[2]), *hidden, *parts.path.split("/")]
        self.without_keys = f"{url}?{urlencode(plain, safe='{}')}".removesuffix("?")
        # A renewed token is no reason to fetch a county again.
        lasting = [pair for pair in query.items() if not _KEY_WORD.search(pair[0])]
        self.digest = hashlib.sha256(repr((url, lasting)).encode()).hexdigest()

    def parameter(self, name: str) -> str | None:
        return next((value for key, value in self.query.items() if key.lower() == name), None)

    def query_with(self, **parameters: object) -> dict[str, object]:
        """The given query, with these in place of any of the same name in whatever case."""
        names = {name.lower() for name in parameters}
        kept = {name: value for name, value in self.query.items() if name.lower() not in names}
        return kept | {name: value for name, value in parameters.items() if value is not None}


def _key(address: str) -> str:
    if not re.search(r"(\{|%7B)key(\}|%7D)", address):
        return ""
    if not os.environ.get(KEY_VARIABLE):
        raise InputError(f"The address has a {{key}}. Set {KEY_VARIABLE} to the service's key.")
    return os.environ[KEY_VARIABLE]
