"""A request to time, and the routes that none of them reach."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode, urlsplit

from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.urls import URLResolver, get_resolver, resolve

from benchmarks.serving.server import Answer, Server

# Routes whose work is on one stored picture or file, whatever the county's size.
UNTIMED = {
    "heat_map": "it needs a condition model, and the county has no graded photos",
    "orthophoto_tile": "the county has no orthophoto",
    "download_export": "it sends a finished file",
    "import_remarks": "it sends a finished file",
    "conditionmodelrecord_report": "it sends a finished file",
    "revalue": "it starts a job, as the export's request does",
}
# Django's own forms for one record, and its helpers.
_OF_DJANGO = re.compile(r".*_(history|delete)|logout|autocomplete|jsi18n|view_on_site|.*password.*")


@dataclass(frozen=True)
class Visit:
    """`path` may depend on earlier visits. One with a `form` changes something, so is made once."""

    label: str
    path: str | Callable[[], str]
    body: Any = None
    form: dict[str, Any] | None = None
    statuses: tuple[int, ...] = (200,)

    def address(self) -> str:
        return self.path if isinstance(self.path, str) else self.path()

    def make(self, server: Server, headers: dict[str, str]) -> Answer:
        if self.form is not None:
            sent = encode_multipart(BOUNDARY, self.form), MULTIPART_CONTENT
        else:
            sent = None if self.body is None else json.dumps(self.body).encode(), ""
        answer = server.ask(self.address(), headers, *sent)
        if answer.status not in self.statuses:
            raise RuntimeError(f"{self.label} answered {answer.status}: {answer.content[:300]!r}")
        return answer


def asking(path: str, **query: Any) -> str:
    return f"{path}?{urlencode(query, doseq=True)}"


def check_all_routes_are_among(addresses: Iterable[str]) -> None:
    reached = {resolve(urlsplit(address).path).url_name for address in addresses}
    missed = set(_route_names(get_resolver())) - reached - set(UNTIMED)
    if missed := sorted(name for name in missed if not _OF_DJANGO.fullmatch(name)):
        raise RuntimeError(f"The benchmark does not time the routes {', '.join(missed)}.")


def _route_names(resolver: URLResolver) -> Iterator[str]:
    for each in resolver.url_patterns:
        if isinstance(each, URLResolver):
            yield from _route_names(each)
        elif each.name:
            yield each.name
