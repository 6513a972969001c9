"""A Socrata dataset, by its page or its API address."""

import json
import os
import re
from collections.abc import Iterator
from itertools import count
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import shapely

from parcels.core.sources.web import fetch_json
from parcels.core.table import ReadOptions, Table, check_size, make_table
from parcelsight.errors import InputError
from parcelsight.progress import stage

# The most that version 2.0 of the API allows.
PAGE_ROWS = 50_000
Row = dict[str, Any]


def read_socrata(address: str, options: ReadOptions) -> Table:
    rows: list[Row] = []
    previous = None
    with stage("Downloading"):
        for page in _pages(address):
            if not isinstance(page, list) or page == previous:
                raise InputError("The address does not page as a Socrata dataset does.")
            rows += [_flattened(row) for row in page]
            check_size(len(rows), 0)
            previous = page
    # Socrata leaves blank fields out of a row, and adds its own under names with a colon.
    cells = pd.DataFrame(rows, dtype=object)
    return make_table(cells[[name for name in cells if not name.startswith(":")]])


def _pages(address: str) -> Iterator[Any]:
    parts = urlsplit(address)
    site = f"{parts.scheme}://{parts.netloc}"
    dataset = re.findall(r"(?i)/([a-z0-9]{4}-[a-z0-9]{4})(?=[./]|$)", parts.path)[-1]
    given = dict(parse_qsl(parts.query))
    token = given.pop("$$app_token", None) or os.environ.get("SOCRATA_APP_TOKEN")
    headers = {"X-App-Token": token} if token else {}
    if "/api/v3/" in parts.path:
        url = f"{site}/api/v3/views/{dataset}/query.json"
        for number in count(1):
            paging = {"pageNumber": number, "pageSize": PAGE_ROWS}
            body = {"query": given.get("query", "SELECT * ORDER BY :id"), "page": paging}
            if not (page := fetch_json(url, {}, headers, body)):
                return
            yield page
    filters = given if "/resource/" in parts.path else {}
    offset = 0
    # A server may cap pages below the limit, so only an empty page ends the dataset.
    while page := fetch_json(
        f"{site}/resource/{dataset}.json",
        filters | {"$order": ":id", "$limit": PAGE_ROWS, "$offset": offset},
        headers,
    ):
        yield page
        offset += len(page)


def _flattened(row: Row) -> Row:
    return {name: _cell(value) if isinstance(value, dict) else value for name, value in row.items()}


def _cell(value: Row) -> str | None:
    if "coordinates" in value:
        shape = shapely.from_geojson(json.dumps(value), on_invalid="ignore")
        return shape and shape.wkt
    if value.get("longitude") and value.get("latitude"):
        return f"POINT ({value['longitude']} {value['latitude']})"
    return value.get("url")
