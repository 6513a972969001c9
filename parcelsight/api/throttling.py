"""Limits each token's and user's requests. The count is in the database, for all workers."""

from typing import TYPE_CHECKING, Any

from django.conf import settings
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from parcelsight.database.prepared import Prepared

if TYPE_CHECKING:
    from rest_framework.views import APIView

_COUNT = """
    INSERT INTO parcelsight_api_usage AS usage (caller, requests, ends)
    SELECT caller, 1, statement_timestamp() + interval '1 minute' FROM ({callers}) callers (caller)
    ON CONFLICT (caller) DO UPDATE SET
        requests = CASE WHEN usage.ends > statement_timestamp() THEN usage.requests + 1 ELSE 1 END,
        ends = CASE WHEN usage.ends > statement_timestamp() THEN usage.ends ELSE excluded.ends END
    RETURNING requests, extract(epoch FROM ends - statement_timestamp())::float
"""
_COUNT_USER = Prepared(_COUNT.format(callers="SELECT $1::text"))


def scope_of(view: Any) -> str:
    """A view that runs a model sets `throttle_scope = "costly"`, which has its own count."""
    return getattr(view, "throttle_scope", None) or "plain"


def counting(tokens: str) -> Prepared:
    """Has a query for a token count its request too, in the scope `$2`, which saves a trip.

    The row gains two last columns, to be given to the token as its `usage`.
    """
    count = _COUNT.format(callers="SELECT $2::text || ' Token ' || id FROM token")
    return Prepared(f"WITH token AS ({tokens}), usage AS ({count}) SELECT * FROM token, usage")


class MinuteThrottle(BaseThrottle):
    def allow_request(self, request: Request, view: "APIView") -> bool:
        scope = scope_of(view)
        limit = settings.REST_FRAMEWORK["REQUESTS_PER_MINUTE"][scope]
        if not limit:
            return True
        counted = getattr(request.auth, "usage", None)
        requests, self.seconds_left = counted or _COUNT_USER.first(
            f"{scope} User {request.user.pk}"
        )
        return bool(requests <= limit)

    def wait(self) -> float:
        return self.seconds_left
