"""The decorator of every page that belongs to one jurisdiction."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.admin.views.decorators import staff_member_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase

from parcels.models import Role
from parcels.services.access import roles_of

View = Callable[..., HttpResponseBase]
LAST_VISITED = "jurisdiction"


def page(role: Role = Role.VIEWER, *, to_post: Role = Role.ANALYST) -> Callable[[View], View]:
    """Gives the view a `jurisdiction` in place of the route's `slug`.

    Reading needs `role`, and any other method `to_post` as well. To someone with no role there, the
    jurisdiction looks like one that does not exist.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            roles = roles_of(request.user)
            jurisdiction = next((each for each in roles if each.slug == slug), None)
            # PostgreSQL cannot even look for text with a null character.
            if jurisdiction is None or "%00" in request.get_full_path():
                raise Http404
            is_reading = request.method in ("GET", "HEAD")
            if roles[jurisdiction] < (role if is_reading else max(role, to_post)):
                raise PermissionDenied
            if request.session.get(LAST_VISITED) != slug:
                request.session[LAST_VISITED] = slug
            vars(request).update(jurisdiction=jurisdiction, roles=roles)
            return view(request, jurisdiction, **arguments)

        vars(guarded).update(role_to_read=role, role_to_post=max(role, to_post))
        return staff_member_required(guarded)

    return decorate


def user_of(request: HttpRequest) -> User:
    """The user of a page that only those who are logged in can reach."""
    assert isinstance(request.user, User)
    return request.user


def role_of(request: HttpRequest) -> Role:
    """The role that the user of a guarded page has in its jurisdiction."""
    known = vars(request)
    return known["roles"][known["jurisdiction"]]


def has_role(request: HttpRequest, role: Role) -> bool:
    return role_of(request) >= role
