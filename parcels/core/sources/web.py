"""Requests to a data service, retried while the trouble may pass."""

import json
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode, urlsplit

import urllib3

from parcelsight.errors import InputError

ATTEMPTS = 6
FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 60
_PASSING_TROUBLE = {408, 429, 500, 502, 503, 504}
_TIMEOUT = urllib3.Timeout(connect=20, read=180)
_REDIRECTS_ONLY = urllib3.Retry(
    connect=0, read=0, other=0, redirect=5, respect_retry_after_header=False,
    remove_headers_on_redirect=["Authorization", "X-App-Token"],
)  # fmt: skip


def fetch_json(
    url: str, query: Mapping[str, Any], headers: Mapping[str, str] | None = None, body: Any = None
) -> Any:
    """The answer's JSON. Messages name the host alone, since a query may hold a token."""
    host = urlsplit(url).hostname
    for attempt in range(ATTEMPTS):
        wait = FIRST_WAIT_SECONDS * 2**attempt
        try:
            response = urllib3.request(
                "GET" if body is None else "POST",
                f"{url}?{urlencode(query)}",
                headers={"User-Agent": "Parcelsight", "Accept-Encoding": "gzip", **(headers or {})},
                json=body,
                timeout=_TIMEOUT,
                retries=_REDIRECTS_ONLY,
            )
        except urllib3.exceptions.HTTPError as error:
            trouble = f"the connection failed ({type(getattr(error, 'reason', error)).__name__})"
        else:
            answer, code, trouble = _interpret(response)
            if not trouble:
                return answer
            if code not in _PASSING_TROUBLE:
                raise InputError(f"{host} refused the request: {trouble}.")
            asked = response.headers.get("Retry-After", "")
            wait = min(int(asked), LONGEST_WAIT_SECONDS) if asked.isdecimal() else wait
        if attempt + 1 < ATTEMPTS:
            time.sleep(wait)
    raise InputError(f"{host} failed {ATTEMPTS} times: {trouble}. Try again later.")


def _interpret(response: urllib3.BaseHTTPResponse) -> tuple[Any, int, str]:
    try:
        answer = json.loads(response.data)
    except ValueError:
        if response.status == 200:
            return None, 502, "its answer is not JSON"
        return None, response.status, f"HTTP {response.status}"
    # ArcGIS reports errors inside an answer whose status is 200.
    error = answer.get("error") if isinstance(answer, dict) else None
    if isinstance(error, dict):
        return None, error.get("code", 500), f"error {error.get('code')}, {error.get('message')}"
    if error or response.status != 200:
        message = answer.get("message", "") if isinstance(answer, dict) else ""
        return None, response.status, f"HTTP {response.status} {message}".strip()
    return answer, 200, ""
