"""A Socrata dataset, by its page or its API address."""

import json
import os
import re
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import shapely

from parcels.core import limits
from parcels.core.sources.web import Download
from parcels.core.table import ReadOptions, Table, make_table
from parcelsight.errors import InputError
from parcelsight.progress import stage

# The most that version 2.0 of the API allows.
PAGE_ROWS = 50_000
Row = dict[str, Any]


def read_socrata(address: str, options: ReadOptions) -> Table:
    dataset = _Dataset(address)
    frames, rows = [pd.DataFrame()], 0
    seen: set[int] = set()
    names: set[str] = set()
    with stage("Downloading"):
        while page := dataset.page(len(frames), rows):
            is_rows = isinstance(page, list) and all(isinstance(row, dict) for row in page)
            if not is_rows or (digest := hash(json.dumps(page))) in seen:
                raise InputError("The address does not page as a Socrata dataset does.")
            if not seen and len(page) >= PAGE_ROWS:
                limits.ROWS.check(dataset.count(), "The dataset")
            seen.add(digest)
            flattened = [_flattened(row) for row in page]
            rows, names = rows + len(page), names.union(*flattened)
            limits.check_table(rows, len(names), "The dataset")
            frames.append(pd.DataFrame(flattened, dtype=object).astype("str"))
    return make_table(pd.concat(frames, ignore_index=True))


class _Dataset:
    def __init__(self, address: str) -> None:
        parts = urlsplit(address)
        site = f"{parts.scheme}://{parts.netloc}"
        name = re.findall(r"(?i)/([a-z0-9]{4}-[a-z0-9]{4})(?=[./]|$)", parts.path)[-1]
        given = dict(parse_qsl(parts.query))
        token = given.pop("$$app_token", None) or os.environ.get("SOCRATA_APP_TOKEN", "")
        self.download = Download({"X-App-Token": token} if token else {}, token)
        self.is_soda3 = "/api/v3/" in parts.path
        self.url = site + (
            f"/api/v3/views/{name}/query.json" if self.is_soda3 else f"/resource/{name}.json"
        )
        self.filters = given if self.is_soda3 or "/resource/" in parts.path else {}

    def page(self, number: int, offset: int) -> Any:
        """A server may cap pages below the limit, so only an empty page ends the dataset."""
        if self.is_soda3:
            query = self.filters.get("query", "SELECT * ORDER BY :id")
            paging = {"pageNumber": number, "pageSize": PAGE_ROWS}
            return self.download.fetch(self.url, {}, {"query": query, "page": paging})
        paging = {"$limit": PAGE_ROWS, "$offset": offset}
        return self.download.fetch(self.url, self.filters | {"$order": ":id"} | paging)

    def count(self) -> int:
        """Zero where the server does not say. The rows are counted as they come in any case."""
        with suppress(InputError, LookupError, TypeError, ValueError):
            if not self.is_soda3:
                query = self.filters | {"$select": "count(*) AS n"}
                return int(self.download.fetch(self.url, query)[0]["n"])
            if "query" not in self.filters:
                body = {"query": "SELECT count(*) AS n"}
                return int(self.download.fetch(self.url, {}, body)[0]["n"])
        return 0


def _flattened(row: Row) -> Row:
    """Socrata leaves blank fields out of a row, and adds its own under names with a colon."""
    return {
        name: _cell(value) if isinstance(value, dict) else value
        for name, value in row.items()
        if not name.startswith(":")
    }


def _cell(value: Row) -> str | None:
    if "coordinates" in value:
        shape = shapely.from_geojson(json.dumps(value), on_invalid="ignore")
        return shape and shape.wkt
    if value.get("longitude") and value.get("latitude"):
        return f"POINT ({value['longitude']} {value['latitude']})"
    return value.get("url")
