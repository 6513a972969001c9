"""A layer of an ArcGIS FeatureServer or MapServer."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, tzinfo
from itertools import count
from typing import Any
from urllib.parse import parse_qsl, urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd
from pyogrio.errors import DataSourceError

from parcels.core import limits
from parcels.core.sources.gis import read_features
from parcels.core.sources.web import Download
from parcels.core.table import ReadOptions, Table, choose_layer, make_table
from parcelsight.errors import InputError
from parcelsight.parallel import batched
from parcelsight.progress import stage

LARGEST_PAGE = 2000
# Ids travel in the address, whose length servers limit.
IDS_PER_REQUEST = 200
_NUMBER_TYPES = re.compile(r"esriFieldType(OID|(Small)?Integer|Single|Double)")
_WINDOWS_ZONES = {
    **{"Eastern": "America/New_York", "Central": "America/Chicago", "Mountain": "America/Denver"},
    **{"Pacific": "America/Los_Angeles", "US Mountain": "America/Phoenix"},
    **{"US Eastern": "America/Indianapolis", "Alaskan": "America/Anchorage"},
    **{"Hawaiian": "Pacific/Honolulu", "Atlantic": "America/Halifax", "GMT": "Europe/London"},
    **{"Newfoundland": "America/St_Johns", "Canada Central": "America/Regina"},
    **dict.fromkeys(
        ("W. Europe", "Romance", "Central Europe", "Central European"), "Europe/Berlin"
    ),
    **dict.fromkeys(("E. Europe", "FLE", "GTB"), "Europe/Helsinki"),
    **{"AUS Eastern": "Australia/Sydney", "E. Australia": "Australia/Brisbane"},
    **{"Cen. Australia": "Australia/Adelaide", "AUS Central": "Australia/Darwin"},
    **{"W. Australia": "Australia/Perth", "Tasmania": "Australia/Hobart"},
    **{"New Zealand": "Pacific/Auckland", "South Africa": "Africa/Johannesburg"},
    **{"India": "Asia/Kolkata", "Singapore": "Asia/Singapore", "Tokyo": "Asia/Tokyo"},
}
Json = dict[str, Any]


def read_arcgis(address: str, options: ReadOptions) -> Table:
    try:
        layer = _Layer(address, options.layer)
        limits.check_table(layer.expected, len(layer.types), "The layer")
        frames, shapes, vertices = [pd.DataFrame()], [np.empty(0, object)], 0
        with stage("Downloading", layer.expected or None) as advance:
            for page in filter(None, layer.pages()):
                limits.check_table(len(layer.seen), len(page[0]["attributes"]), "The layer")
                frames.append(_cells(page, layer.types, layer.zone))
                shapes.append(_shapes(page, layer.about.get("geometryType")))
                vertices += sum(map(len, filter(None, shapes[-1]))) // limits.VERTEX_BYTES
                limits.VERTICES.check(vertices, "The layer")
                advance(len(page))
    except (KeyError, TypeError, AttributeError, ValueError, DataSourceError) as error:
        raise InputError("The address does not answer as an ArcGIS layer does.") from error
    if len(layer.seen) < layer.expected:
        raise InputError(
            f"The server sent {len(layer.seen):,} of {layer.expected:,} rows. Try again later."
        )
    outlines = np.concatenate(shapes) if layer.about.get("geometryType") else None
    return make_table(pd.concat(frames, ignore_index=True), outlines, "EPSG:4326")


class _Layer:
    def __init__(self, address: str, wanted: str | None) -> None:
        parts = urlsplit(address)
        given = dict(parse_qsl(parts.query))
        access = {"f": "json"} | ({"token": given["token"]} if "token" in given else {})
        self.download = Download(secret=given.get("token", ""))
        url = re.sub(r"(/query)?/*$", "", parts._replace(query="", fragment="").geturl())
        if not re.search(r"/\d+$", url):
            service = self.download.fetch(url, access)
            listed = (service.get("layers") or []) + (service.get("tables") or [])
            # A group of layers has no rows of its own.
            ids = {each["name"]: each["id"] for each in listed if not each.get("subLayerIds")}
            url = f"{url}/{ids[choose_layer(list(ids), wanted, 'The service')]}"
        self.about = self.download.fetch(url, access)
        self.types = {field["name"]: field["type"] for field in self.about.get("fields") or []}
        self.zone = _time_zone(self.about.get("dateFieldsTimeReference") or {})
        id_fields = (name for name, kind in self.types.items() if kind == "esriFieldTypeOID")
        self.key = self.about.get("objectIdField") or next(id_fields, None)
        if self.key is None:
            raise InputError("The address is not that of a layer with an object id.")
        self.url, self.selection = f"{url}/query", access | {"where": given.get("where", "1=1")}
        self.page_size = min(self.about.get("maxRecordCount") or 1000, LARGEST_PAGE)
        # Zero if the server does not count.
        self.expected = int(self._ask(returnCountOnly="true").get("count") or 0)
        self.seen: set[int] = set()

    def pages(self) -> Iterator[list[Json]]:
        """Each feature once."""
        if (self.about.get("advancedQueryCapabilities") or {}).get("supportsPagination"):
            yield from self._pages_by_offset()
        # Servers that cannot page or count, or whose short pages skipped rows, are asked by id.
        if len(self.seen) < self.expected or not self.expected:
            yield from self._pages_by_id()

    def _pages_by_offset(self) -> Iterator[list[Json]]:
        for offset in count(0, self.page_size):
            page, goes_on = self._new_features(
                orderByFields=self.key, resultOffset=offset, resultRecordCount=self.page_size
            )
            yield page
            # A short or empty page is not the end. Only the flag is, or the count if it is stuck.
            if not goes_on or (not page and offset >= self.expected):
                return

    def _pages_by_id(self) -> Iterator[list[Json]]:
        ids = set(self._ask(returnIdsOnly="true").get("objectIds") or [])
        limits.ROWS.check(len(ids), "The layer")
        self.expected = self.expected or len(ids)
        for batch in batched(sorted(ids - self.seen), min(self.page_size, IDS_PER_REQUEST)):
            while missing := [number for number in batch if number not in self.seen]:
                page, _ = self._new_features(objectIds=",".join(map(str, missing)))
                if not page:
                    return
                yield page

    def _new_features(self, **which: object) -> tuple[list[Json], bool]:
        """Those not yet seen, and whether the server has more."""
        answer = self._ask(outFields="*", outSR=4326, returnGeometry="true", **which)
        found = {each["attributes"][self.key]: each for each in answer.get("features") or []}
        new = [feature for number, feature in found.items() if number not in self.seen]
        self.seen.update(found)
        return new, bool(answer.get("exceededTransferLimit"))

    def _ask(self, **parameters: object) -> Json:
        return self.download.fetch(self.url, self.selection | parameters)


def _time_zone(reference: Json) -> tzinfo:
    """The zone that the layer's dates were stored in, which it names as Windows or IANA does."""
    name = reference.get("timeZoneIANA") or reference.get("timeZone") or "UTC"
    try:
        return ZoneInfo(_WINDOWS_ZONES.get(name.removesuffix(" Standard Time"), name))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return UTC


def _local_days(epochs: pd.Series, zone: tzinfo) -> pd.Series:
    """Dates come as UTC. Some servers send the stored midnight unshifted, and that day stands."""
    times = pd.to_datetime(epochs.astype("float64"), unit="ms", errors="coerce")
    local = times.dt.tz_localize(UTC).dt.tz_convert(zone).dt.tz_localize(None)
    # A zone that ignores summer time, or is unknown here, leaves a midnight an hour early.
    local = local.mask(local.dt.strftime("%H:%M:%S") == "23:00:00", local + pd.Timedelta(hours=1))
    return local.mask(times == times.dt.normalize(), times)


def _cells(features: list[Json], types: dict[str, str], zone: tzinfo) -> pd.DataFrame:
    """Typed by the layer's fields, so that all pages agree."""
    cells = pd.DataFrame([feature["attributes"] for feature in features], dtype=object)

    def typed(column: pd.Series) -> pd.Series:
        kind = types.get(str(column.name), "")
        if kind == "esriFieldTypeDate":
            return _local_days(column, zone)
        return column.astype("float64" if _NUMBER_TYPES.fullmatch(kind) else "str")

    return cells.apply(typed)


def _shapes(features: list[Json], kind: str | None) -> np.ndarray:
    """GDAL knows which of Esri's rings are holes."""
    shapes = np.full(len(features), None, dtype=object)
    drawn = [
        {"attributes": {"place": place}, "geometry": feature["geometry"]}
        for place, feature in enumerate(features)
        if feature.get("geometry")
    ]
    if kind and drawn:
        fields = [{"name": "place", "type": "esriFieldTypeInteger"}]
        document = {"geometryType": kind, "fields": fields, "features": drawn}
        table = read_features(json.dumps(document).encode())
        if table.shapes is not None:
            shapes[table.cells["place"].to_numpy()] = table.shapes.to_numpy()
    return shapes
