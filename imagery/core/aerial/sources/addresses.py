"""A service's address, with its keys set apart from what may be shown and stored."""

import hashlib
import os
import re
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

import urllib3

from parcelsight.errors import InputError

KEY_VARIABLE = "PARCELSIGHT_IMAGERY_KEY"
# A key may go by any name and lie in the path, so only what is plainly something else is kept.
_PLAIN_PARAMETERS = re.compile(
    "(?i)service|request|version|layers?|styles?|format|transparent|[cs]rs|map|time|f|bbox|width|"
    "height|size|bandids|renderingrule|mosaicrule|interpolation|tilematrix(set)?|year"
)
# A short key looks like any other word, so the words that are none are listed.
_PLAIN_WORD = re.compile(
    r"(?i)(aerials?|api|apps?|arcgis|base|bin|cache|cgi|city|cogs?|colou?r|county|current|data"
    r"|default|epsg|exe|export|fcgi|files?|geo|gis|gwc|images?|imagery|jpe?g|latest|layers?|maps?"
    r"|mapproxy|mapserv|mercator|mosaic|naip|open|ortho|ows|photos?|png|public|qgis|rasters?|rest"
    r"|rgb|satellite|server|services?|static|styles?|tiff?|tiles?|tms|town|web|webp|wms|wmts|xyz"
    r"|googlemapscompatible)*((19|20)\d\d|3857|4326|900913|256|512|v?\d\d?x?)?|\{-?[a-z]+\}"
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
        host_words = re.findall("[a-z]+", self.host.lower())
        odd_folders = _odd_folders(parts.path, host_words)
        url, key = f"{parts.scheme}://{self.host}{parts.path}", _key(given)

        self.whole = parts.geturl().replace("{key}", quote(key, safe=""))
        self.url = url.replace("{key}", quote(key, safe=""))
        self.query = {name: value.replace("{key}", key) for name, value in query.items()}
        basic = unquote(login).replace("{key}", key)
        self.headers = urllib3.make_headers(basic_auth=basic or None, basic_auth_encoding="utf-8")
        hidden = [value for name, value in query.items() if name not in plain]
        self.secrets = [key, unquote(login.partition(":")[2]), *hidden, *odd_folders]
        self.may_hold_key = bool(login or hidden or odd_folders)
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


def _odd_folders(path: str, host_words: list[str]) -> list[str]:
    """ArcGIS names its services freely and never puts a key among them. Nor is a file's name."""
    path = re.split(r"(?i)/(?:rest|arcgis)/services/|/[^/]*\.tiff?$", path.replace("{key}", ""))[0]
    return [
        folder
        for folder in path.split("/")
        if not all(
            word.lower() in host_words or _PLAIN_WORD.fullmatch(word)
            for word in re.split(r"(?<!\{)[-_.:@]", folder)
        )
    ]


def _key(address: str) -> str:
    if not re.search(r"(\{|%7B)key(\}|%7D)", address):
        return ""
    if not os.environ.get(KEY_VARIABLE):
        raise InputError(f"The address has a {{key}}. Set {KEY_VARIABLE} to the service's key.")
    return os.environ[KEY_VARIABLE]
