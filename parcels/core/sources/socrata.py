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
        while rows < dataset.most and (page := dataset.page(len(frames), rows)):
            is_rows = isinstance(page, list) and all(isinstance(row, dict) for row in page)
            if not is_rows or (digest := hash(json.dumps(page))) in seen:
                raise InputError("The address does not page as a Socrata dataset does.")
            if not seen and len(page) >= PAGE_ROWS:
                limits.ROWS.check(min(dataset.count(), dataset.most), "The dataset")
            seen.add(digest)
            flattened = [_flattened(row) for row in page[: dataset.most - rows]]
            rows, names = rows + len(flattened), names.union(*flattened)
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
        # A dataset's page has parameters of its own, which are no filters.
        is_api = self.is_soda3 or "/resource/" in parts.path
        self.filters = {key: value for key, value in given.items() if is_api or key[:1] == "$"}
        own_limit, own_offset = self.filters.pop("$limit", ""), self.filters.pop("$offset", "")
        # A whole query takes no other parameter, so its pages are part of it.
        query = self.filters.pop("$query", None) or (self.is_soda3 and self.filters.get("query"))
        self.query = query or ("SELECT *" if self.is_soda3 else "")
        if self.is_soda3 and not query and "$where" in self.filters:
            self.query += f" WHERE {self.filters['$where']}"
        while paging := re.search(r"(?i)\s+(limit|offset)\s+(\d+)\s*$", self.query):
            self.query = self.query[: paging.start()]
            is_limit = paging[1].lower() == "limit"
            own_limit, own_offset = (paging[2], own_offset) if is_limit else (own_limit, paging[2])
        if not re.fullmatch(r"[0-9]{0,15},[0-9]{0,15}", f"{own_limit},{own_offset}"):
            raise InputError("$limit and $offset take whole numbers.")
        self.most, self.start = int(own_limit or limits.ROWS.most + 1), int(own_offset or 0)

    def page(self, number: int, offset: int) -> Any:
        """A server may cap pages below the limit, so only an empty page ends the dataset."""
        size, start = min(PAGE_ROWS, self.most - offset), self.start + offset
        if self.is_soda3:
            query = self._ordered() + (f" OFFSET {self.start}" if self.start else "")
            page = {"pageNumber": number, "pageSize": min(PAGE_ROWS, self.most)}
            return self.download.fetch(self.url, {}, {"query": query, "page": page})
        if self.query:
            query = f"{self._ordered()} LIMIT {size} OFFSET {start}"
            return self.download.fetch(self.url, {"$query": query})
        # Pages are stable only in an order that has no ties. Groups have no row id.
        order = filter(None, [self.filters.get("$order"), self.filters.get("$group", ":id")])
        paging = {"$order": ",".join(order), "$limit": size, "$offset": start}
        return self.download.fetch(self.url, self.filters | paging)

    def _ordered(self) -> str:
        if re.search(r"(?i)\bgroup\s+by\b|\bdistinct\b|\|>|:id\b[^()]*$", self.query):
            return self.query
        is_ordered = re.search(r"(?i)\border\s+by\b", self.query)
        return self.query + (", :id" if is_ordered else " ORDER BY :id")

    def count(self) -> int:
        """Zero where the server does not say. The rows are counted as they come in any case."""
        with suppress(InputError, LookupError, TypeError, ValueError):
            if not self.query and "$group" not in self.filters:
                query = {key: value for key, value in self.filters.items() if key != "$order"}
                query["$select"] = "count(*) AS n"
                return int(self.download.fetch(self.url, query)[0]["n"])
            if self.is_soda3 and self.query == "SELECT *":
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
