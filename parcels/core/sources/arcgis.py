"""A layer of an ArcGIS FeatureServer or MapServer."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd

from parcels.core.sources.gis import read_features
from parcels.core.sources.web import fetch_json
from parcels.core.table import ReadOptions, Table, check_size, choose_layer, make_table
from parcelsight.errors import InputError
from parcelsight.progress import stage

LARGEST_PAGE = 2000
# Ids travel in the address, whose length servers limit.
IDS_PER_REQUEST = 200
Json = dict[str, Any]


def read_arcgis(address: str, options: ReadOptions) -> Table:
    parts = urlsplit(address)
    given = dict(parse_qsl(parts.query))
    access = {"f": "json"} | ({"token": given["token"]} if "token" in given else {})
    url = re.sub(r"(/query)?/*$", "", parts._replace(query="", fragment="").geturl())
    if not re.search(r"/\d+$", url):
        service = fetch_json(url, access)
        layers = {x["name"]: x["id"] for x in service.get("layers", []) + service.get("tables", [])}
        url = f"{url}/{layers[choose_layer(list(layers), options.layer, 'The service')]}"
    layer = fetch_json(url, access)
    types = {field["name"]: field["type"] for field in layer.get("fields") or []}
    id_fields = [name for name, kind in types.items() if kind == "esriFieldTypeOID"]
    key = layer.get("objectIdField") or next(iter(id_fields), None)
    if key is None:
        raise InputError("The address is not that of a layer with an object id.")

    url, selection = f"{url}/query", access | {"where": given.get("where", "1=1")}
    expected = fetch_json(url, selection | {"returnCountOnly": "true"}).get("count", 0)
    check_size(expected, len(types))
    features: dict[int, Json] = {}
    with stage("Downloading", expected) as advance:
        for page in _pages(url, selection, layer, key, expected):
            features |= {feature["attributes"][key]: feature for feature in page}
            advance(len(page))
    if len(features) < expected:
        raise InputError(
            f"The server sent {len(features):,} of {expected:,} rows. Try again later."
        )

    cells = pd.DataFrame([feature["attributes"] for feature in features.values()], dtype=object)
    for name in cells.columns.intersection([n for n in types if types[n] == "esriFieldTypeDate"]):
        cells[name] = pd.to_datetime(cells[name].astype("float64"), unit="ms", errors="coerce")
    cells = cells.apply(lambda column: column.infer_objects())
    return make_table(cells, _shapes(list(features.values()), layer), "EPSG:4326")


def _pages(url: str, selection: Json, layer: Json, key: str, expected: int) -> Iterator[list[Json]]:
    size = min(layer.get("maxRecordCount") or 1000, LARGEST_PAGE)
    query = selection | {"outFields": "*", "outSR": 4326, "returnGeometry": "true"}
    seen: set[int] = set()
    if (layer.get("advancedQueryCapabilities") or {}).get("supportsPagination"):
        # A short or empty page is not the end. Only the flag is, or the count if it is stuck.
        for offset in range(0, expected + size, size):
            paging = {"orderByFields": key, "resultOffset": offset, "resultRecordCount": size}
            page = fetch_json(url, query | paging)
            seen.update(feature["attributes"][key] for feature in page.get("features") or [])
            yield page.get("features") or []
            if not page.get("exceededTransferLimit"):
                break
    if len(seen) >= expected:
        return
    # Servers that cannot page, or whose short pages skipped rows, are asked by id.
    ids = fetch_json(url, selection | {"returnIdsOnly": "true"}).get("objectIds") or []
    missing = sorted(set(ids) - seen)
    while missing:
        batch = missing[: min(size, IDS_PER_REQUEST)]
        found = fetch_json(url, query | {"objectIds": ",".join(map(str, batch))}).get(
            "features", []
        )
        received = {feature["attributes"][key] for feature in found}
        if received.isdisjoint(batch):
            return
        yield found
        missing = [number for number in batch if number not in received] + missing[len(batch) :]


def _shapes(features: list[Json], layer: Json) -> np.ndarray | None:
    """GDAL knows which of Esri's rings are holes."""
    if not layer.get("geometryType") or not features:
        return None
    shapes = np.full(len(features), None, dtype=object)
    for start in range(0, len(features), LARGEST_PAGE):
        document = {
            "geometryType": layer["geometryType"],
            "fields": [{"name": "place", "type": "esriFieldTypeInteger"}],
            "features": [
                {"attributes": {"place": place}, "geometry": feature["geometry"]}
                for place, feature in enumerate(features[start : start + LARGEST_PAGE], start)
                if feature.get("geometry")
            ],
        }
        table = read_features(json.dumps(document).encode())
        if table.shapes is not None:
            shapes[table.cells["place"].to_numpy()] = table.shapes.to_numpy()
    return shapes
