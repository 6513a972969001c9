"""Requests to a web service, paced, and retried while the trouble may pass."""

import io
import json
import math
import threading
import time
import urllib.request
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar
from urllib.parse import quote_plus, unquote, urlencode, urlsplit

import urllib3

from parcels.core import limits
from parcelsight.errors import InputError

ATTEMPTS = 6
FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 60
MAX_CONNECTIONS = 32
# The status for an answer that is not what was asked for, such as a proxy's error page.
GARBLED = 502
# Socrata answers 202 while it prepares the result.
_PASSING_TROUBLE = {202, 408, 429, 500, 502, 503, 504}
_REDIRECTS_ONLY = urllib3.Retry(
    connect=0, read=0, other=0, redirect=5, respect_retry_after_header=False,
    remove_headers_on_redirect=["Authorization", "X-App-Token"],
)  # fmt: skip
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
Answer = TypeVar("Answer")


@dataclass
class Trouble(Exception):
    status: int
    text: str


def _proxy_for(url: str) -> str | None:
    """From `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`, which urllib3 does not read."""
    parts = urlsplit(url)
    proxy = urllib.request.getproxies().get(parts.scheme)
    if not proxy or parts.hostname in _THIS_MACHINE or urllib.request.proxy_bypass(parts.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


@cache
def _pool(proxy: str | None) -> urllib3.PoolManager:
    if proxy is None:
        return urllib3.PoolManager(maxsize=MAX_CONNECTIONS)
    try:
        address = urllib3.util.parse_url(proxy)
        login = urllib3.make_headers(proxy_basic_auth=address.auth and unquote(address.auth))
        return urllib3.ProxyManager(
            address._replace(auth=None).url, proxy_headers=login, maxsize=MAX_CONNECTIONS
        )
    except ValueError:
        raise InputError(
            "HTTP_PROXY or HTTPS_PROXY is malformed. Write it as http://proxy.example:3128."
        ) from None


class Client:
    """May be shared by threads. Its messages name the host alone, and none of the secrets."""

    def __init__(
        self,
        headers: Mapping[str, str] | None = None,
        secrets: Collection[str] = (),
        requests_per_second: float = math.inf,
        is_patient: bool = True,
        largest_answer: limits.Limit = limits.ANSWER_BYTES,
    ) -> None:
        self.largest_answer = largest_answer
        self.headers = {"User-Agent": "Parcelsight", "Accept-Encoding": "gzip", **(headers or {})}
        self.secrets = {form for key in secrets if len(key) > 3 for form in (key, quote_plus(key))}
        self.attempts = ATTEMPTS if is_patient else 1
        self.timeout = urllib3.Timeout(connect=20, read=180) if is_patient else urllib3.Timeout(15)
        self._interval, self._next_turn, self._lock = 1 / requests_per_second, 0.0, threading.Lock()

    def fetch(
        self,
        url: str,
        query: Mapping[str, Any],
        interpret: Callable[[int, bytes], Answer],
        body: Any = None,
    ) -> Answer:
        """`interpret` takes the status and the content, and raises `Trouble` if they are bad."""
        host = urlsplit(url).hostname
        for attempt in range(self.attempts):
            self.wait_for_turn()
            try:
                return interpret(*self._send(f"{url}?{urlencode(query)}" if query else url, body))
            except Trouble as error:
                status, trouble = error.status, self._hide_secrets(error.text)
            if status not in _PASSING_TROUBLE:
                raise InputError(f"{host} refused the request: {trouble}.")
            if attempt + 1 < self.attempts:
                time.sleep(FIRST_WAIT_SECONDS * 2**attempt)
        raise InputError(f"{host} failed {self.attempts} times: {trouble}. Try again later.")

    def _send(self, url: str, body: Any) -> tuple[int, bytes]:
        try:
            response = _pool(_proxy_for(url)).request(
                "GET" if body is None else "POST",
                url,
                headers=self.headers,
                json=body,
                timeout=self.timeout,
                retries=_REDIRECTS_ONLY,
                preload_content=False,
            )
            content = self._receive(response)
        except urllib3.exceptions.HTTPError as error:
            cause = type(getattr(error, "reason", error)).__name__
            raise Trouble(GARBLED, f"the connection failed ({cause})") from None
        except ValueError:
            raise InputError("The token holds a character that cannot be sent.") from None
        asked = response.headers.get("Retry-After", "")
        if asked.isdecimal() and self.attempts > 1:
            with self._lock:
                resume = time.monotonic() + min(int(asked), LONGEST_WAIT_SECONDS)
                self._next_turn = max(self._next_turn, resume)
        return response.status, content

    def _receive(self, response: urllib3.BaseHTTPResponse) -> bytes:
        content, most = io.BytesIO(), self.largest_answer.most
        if (response.length_remaining or 0) <= most:
            for part in response.stream():
                if content.tell() + len(part) > most:
                    break
                content.write(part)
            else:
                return content.getvalue()
        response.close()
        raise InputError(self.largest_answer.refusal("The server's answer"))

    def wait_for_turn(self) -> None:
        with self._lock:
            now = time.monotonic()
            turn = max(self._next_turn, now)
            self._next_turn = turn + self._interval
        time.sleep(turn - now)

    def _hide_secrets(self, text: str) -> str:
        """A server may quote the request in its complaint."""
        for secret in sorted(self.secrets, key=len, reverse=True):
            text = text.replace(secret, "…")
        return " ".join(text.split())[:300].removesuffix(".")


class Download:
    """The JSON answers that make up one table, whose number and total size are limited."""

    def __init__(self, headers: Mapping[str, str] | None = None, secret: str = "") -> None:
        self._client, self._pages, self._bytes = Client(headers, [secret]), 0, 0

    def fetch(self, url: str, query: Mapping[str, Any], body: Any = None) -> Any:
        self._pages += 1
        limits.PAGES.check(self._pages, "The download")
        return self._client.fetch(url, query, self._read, body)

    def _read(self, status: int, content: bytes) -> Any:
        self._bytes += len(content)
        limits.SOURCE_BYTES.check(self._bytes, "The download")
        return read_json(status, content)


def read_json(status: int, content: bytes) -> Any:
    try:
        answer = json.loads(content)
    except (ValueError, RecursionError):
        if status == 200:
            raise Trouble(GARBLED, "its answer is not JSON") from None
        raise Trouble(status, f"HTTP {status}") from None
    # ArcGIS reports errors inside an answer whose status is 200.
    error = answer.get("error") if isinstance(answer, dict) else None
    if isinstance(error, dict):
        code, details = error.get("code"), error.get("details")
        # The message is often "Unable to complete operation", and the cause among the details.
        causes = [error.get("message"), *(details if isinstance(details, list) else [])]
        text = " ".join(dict.fromkeys(map(str, filter(None, causes))))
        raise Trouble(code if isinstance(code, int) else 500, f"error {code}, {text}")
    if error or status != 200:
        message = answer.get("message", "") if isinstance(answer, dict) else ""
        raise Trouble(status, f"HTTP {status} {message}")
    return answer
