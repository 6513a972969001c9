"""Limits each token's and user's requests. The count is in the database, for all workers."""

from typing import TYPE_CHECKING

from django.conf import settings
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from parcelsight.database.prepared import Prepared

if TYPE_CHECKING:
    from rest_framework.views import APIView

_COUNT = Prepared("""
    INSERT INTO parcelsight_api_usage AS usage (caller, requests, ends)
    VALUES ($1, 1, statement_timestamp() + interval '1 minute')
    ON CONFLICT (caller) DO UPDATE SET
        requests = CASE WHEN usage.ends > statement_timestamp() THEN usage.requests + 1 ELSE 1 END,
        ends = CASE WHEN usage.ends > statement_timestamp() THEN usage.ends ELSE excluded.ends END
    RETURNING requests, extract(epoch FROM ends - statement_timestamp())::float
""")


class MinuteThrottle(BaseThrottle):
    """A view that runs a model sets `throttle_scope = "costly"`, which has its own count."""

    def allow_request(self, request: Request, view: "APIView") -> bool:
        scope = getattr(view, "throttle_scope", None) or "plain"
        limit = settings.REST_FRAMEWORK["REQUESTS_PER_MINUTE"][scope]
        if not limit:
            return True
        caller = f"{scope} {request.user.__class__.__name__} {request.user.pk}"
        requests, self.seconds_left = _COUNT.first(caller)
        return bool(requests <= limit)

    def wait(self) -> float:
        return self.seconds_left
