"""What the site's frame and every page's template know of the request."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.utils.functional import SimpleLazyObject

from parcels.models import Jurisdiction, Role
from parcels.pages.guard import LAST_VISITED, has_role
from parcels.services.access import roles_of


@dataclass(frozen=True)
class Link:
    label: str
    url: str
    is_current: bool


def frame(request: HttpRequest) -> dict[str, Any]:
    """A context processor. The navigation is worked out only where a template shows it."""
    if jurisdiction := getattr(request, "jurisdiction", None):
        roles = vars(request)["roles"]
        return {
            "navigation": _navigation(request, jurisdiction, roles),
            "jurisdiction": jurisdiction,
            "currency": jurisdiction.currency_symbol,
            "is_analyst": has_role(request, Role.ANALYST),
            "is_admin": has_role(request, Role.ADMIN),
        }
    return {"navigation": SimpleLazyObject(lambda: _as_last_visited(request))}


def _as_last_visited(request: HttpRequest) -> dict[str, Any]:
    roles = roles_of(request.user) if hasattr(request, "user") else {}
    if not roles:
        return {}
    last = [each for each in roles if each.slug == request.session.get(LAST_VISITED)]
    return _navigation(request, [*last, *roles][0], roles)


def _navigation(
    request: HttpRequest, jurisdiction: Jurisdiction, roles: dict[Jurisdiction, Role]
) -> dict[str, Any]:
    def sections(of: Jurisdiction) -> dict[str, str]:
        return {
            label: reverse(route, args=[of.slug])
            for label, route, role in settings.SECTIONS
            if roles[of] >= Role[role]
        }

    own = sections(jurisdiction)
    start = next(iter(own))
    # Other pages lie under the first section's address without belonging to it.
    here = [
        label
        for label, url in own.items()
        if request.path == url or (label != start and request.path.startswith(url))
    ]

    def same_place(other: Jurisdiction) -> str:
        theirs = sections(other)
        return next(theirs[label] for label in [*here, start] if label in theirs)

    return {
        "jurisdiction": jurisdiction,
        "role": roles[jurisdiction],
        "sections": [Link(label, url, label in here) for label, url in own.items()],
        "jurisdictions": [
            Link(str(each), same_place(each), each == jurisdiction) for each in roles
        ],
    }
