"""Reads the settings that need more than a look-up, and names the variable that is wrong."""

import os
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from parcelsight.errors import SetupError
from parcelsight.extras import require_extra


def hosts(scheme: str) -> list[str]:
    """The names that are served by this scheme. One that is written without is served by https."""
    written = [each.lower().rstrip("/").rpartition("://") for each in _listed("PARCELSIGHT_HOSTS")]
    return [name for given, _, name in written if (given or "https") == scheme]


def hsts_reach() -> tuple[bool, bool]:
    """Whether HSTS covers subdomains, and whether it asks browsers to preload it."""
    reach = os.environ.get("PARCELSIGHT_HSTS", "").strip().lower()
    if reach not in ("", "subdomains", "preload"):
        raise SetupError("PARCELSIGHT_HSTS is subdomains or preload, or is left out.")
    return bool(reach), reach == "preload"


def proxies() -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(each, strict=False) for each in _listed("PARCELSIGHT_PROXIES")]
    except ValueError as error:
        raise SetupError(
            f"PARCELSIGHT_PROXIES lists addresses or networks, such as 10.0.0.0/24: {error}."
        ) from error


def database(url: str) -> dict[str, Any]:
    try:
        return dict(dj_database_url.parse(url))
    except ValueError:
        # The cause would quote the password.
        raise SetupError(
            "Write DATABASE_URL as postgres://USER:PASSWORD@HOST:PORT/NAME, with signs such as "
            "/, # and @ in the password percent-encoded."
        ) from None


def storage() -> dict[str, Any]:
    address = os.environ.get("PARCELSIGHT_STORAGE")
    if not address:
        return {"BACKEND": "parcelsight.stores.folder.Folder"}
    parts = urlsplit(address)
    if parts.scheme != "s3" or not parts.netloc or "@" in parts.netloc:
        raise SetupError("Write PARCELSIGHT_STORAGE as s3://BUCKET or s3://BUCKET/FOLDER.")
    require_extra("s3", "storages", "A bucket")
    return {
        "BACKEND": "parcelsight.stores.bucket.Bucket",
        "OPTIONS": {"bucket_name": parts.netloc, "location": parts.path.strip("/")},
    }


def _listed(variable: str) -> list[str]:
    return os.environ.get(variable, "").replace(",", " ").split()
