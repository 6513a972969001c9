"""Who sent a request, and whether it came over TLS.

The settings demand HTTPS of every request. These two middlewares stand on either side of Django's
SecurityMiddleware, and excuse the hosts that have no certificate, such as localhost.
"""

import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.http.request import split_domain_port, validate_host

from parcelsight.web import Handler

SCHEME, IS_EXCUSED = "wsgi.url_scheme", "parcelsight.is_excused_from_tls"
LOOPBACK = [ip_network("127.0.0.0/8"), ip_network("::1")]
_parsed = lru_cache(1024)(ip_address)
logger = logging.getLogger(__name__)


def forwarded(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        peer, needs_tls = request.META.get("REMOTE_ADDR", ""), _needs_tls(request)
        stated = _last(request, "X-Forwarded-Proto").lower()
        if _is_among(peer, [*LOOPBACK, *settings.PROXIES]):
            # A proxy that does not say would otherwise be redirected for ever.
            if stated == "https" or (needs_tls and not stated):
                request.META[SCHEME] = "https"
        elif needs_tls and stated == "https":
            logger.error("%s claims to be a proxy. If it is, add it to PARCELSIGHT_PROXIES.", peer)
        # Not for any proxy on loopback: one that sets no address passes on the client's own claim.
        if _is_among(peer, settings.PROXIES):
            with suppress(ValueError):
                request.META["REMOTE_ADDR"] = _address(_last(request, "X-Forwarded-For"))
        if not (needs_tls or request.is_secure()):
            request.META.update({SCHEME: "https", IS_EXCUSED: True})
        response = get_response(request)
        if request.META.get(IS_EXCUSED):
            for cookie in response.cookies.values():
                cookie["secure"] = False
        return response

    return middleware


def plain_again(get_response: Handler) -> Handler:
    """Past the redirect, links and the check against forged forms need the true scheme."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.META.get(IS_EXCUSED):
            request.META[SCHEME] = "http"
        return get_response(request)

    return middleware


def _needs_tls(request: HttpRequest) -> bool:
    if not settings.TLS_HOSTS:
        return False
    name = split_domain_port(request.get_host())[0]
    return validate_host(name, settings.TLS_HOSTS) and name not in settings.PLAIN_HOSTS


def _last(request: HttpRequest, header: str) -> str:
    """What the nearest proxy added. Anything before it may be the client's invention."""
    return request.headers.get(header, "").rpartition(",")[2].strip()


def _address(text: str) -> str:
    """Some proxies add the port. The database's type for addresses takes no IPv6 zone."""
    host = split_domain_port(text)[0].strip("[]") or text
    return str(ip_address(host.partition("%")[0]))


def _is_among(address: str, networks: Sequence[IPv4Network | IPv6Network]) -> bool:
    try:
        peer = _parsed(address)
    except ValueError:
        return False
    return any(peer in network for network in networks)
