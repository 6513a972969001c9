"""ArcGIS and Socrata, as local servers that misbehave the ways real ones do."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from parcels.core import limits
from parcels.core.sources import read_source, source_name, web
from parcels.core.table import ReadOptions
from parcels.models import Import, Parcel, Sale
from parcelsight.errors import InputError
from tests.helpers import run

pytestmark = pytest.mark.django_db
COUNT, PAGE = 25, 10
LAYER = "/arcgis/rest/services/Roll/FeatureServer"


@pytest.fixture
def serve(monkeypatch):
    """Starts a server for a function from path and query to an answer, or to a status and one."""
    monkeypatch.setattr(web, "FIRST_WAIT_SECONDS", 0)
    servers = []

    def start(respond):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                address, sent = (
                    urlsplit(self.path),
                    self.rfile.read(int(self.headers.get("Content-Length", 0))),
                )
                query = (
                    dict(parse_qsl(address.query))
                    | json.loads(sent or "{}")
                    | {"app token": self.headers["X-App-Token"]}
                )
                answer = respond(address.path, query)
                status, body = answer if isinstance(answer, tuple) else (200, answer)
                self.send_response(status)
                self.end_headers()
                self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

            do_POST = do_GET

            def log_message(self, *args):
                pass

        servers.append(HTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=[0.01]).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def feature(number):
    x = -93 + number / 1000
    shell = [[x, 42], [x, 42.0009], [x + 0.0009, 42.0009], [x + 0.0009, 42], [x, 42]]
    hole = [
        [x + 0.0001, 42.0001],
        [x + 0.0002, 42.0001],
        [x + 0.0002, 42.0002],
        [x + 0.0001, 42.0001],
    ]
    attributes = {
        "OBJECTID": number,
        "PIN": f"{number:04d}",
        "SALE_PRICE": 100000 + 1000 * number,
        "SALE_DATE": 1413158400000,
    }
    return {"attributes": attributes, "geometry": {"rings": [shell, hole]} if number != 5 else None}


def arcgis(pages=True, trim=lambda offset, page: page):
    features = [feature(number) for number in range(1, COUNT + 1)]

    def respond(path, query):
        if path == LAYER:
            return {"layers": [{"id": 3, "name": "Parcels"}]}
        if path == f"{LAYER}/3":
            fields = [
                {"name": "OBJECTID", "type": "esriFieldTypeOID"},
                {"name": "SALE_DATE", "type": "esriFieldTypeDate"},
            ]
            paging = {
                "advancedQueryCapabilities": {"supportsPagination": pages},
                "maxRecordCount": PAGE,
            }
            return {"fields": fields, "geometryType": "esriGeometryPolygon", **paging}
        if "returnCountOnly" in query:
            return {"count": COUNT}
        if "returnIdsOnly" in query:
            return {"objectIds": list(range(COUNT, 0, -1))}
        if "objectIds" in query:
            return {
                "features": [features[int(number) - 1] for number in query["objectIds"].split(",")][
                    :7
                ]
            }
        if not pages or query.get("orderByFields") != "OBJECTID":
            return {"error": {"code": 400, "message": "Pagination is not supported."}}
        offset = int(query["resultOffset"])
        return {
            "features": trim(offset, features[offset : offset + PAGE]),
            "exceededTransferLimit": offset + PAGE < COUNT,
        }

    return respond


def flaky(respond):
    troubles = [
        (503, b"busy"),
        {"error": {"code": 500, "message": "Timeout"}},
        b"<html>Gateway",
        (429, b""),
    ]
    calls = iter(range(1000))
    return lambda path, query: (
        troubles[n % 5] if (n := next(calls)) % 5 < 4 else respond(path, query)
    )


@pytest.mark.parametrize(
    "respond",
    [
        arcgis(),
        arcgis(pages=False),
        arcgis(trim=lambda offset, page: page[:4]),
        arcgis(trim=lambda offset, page: page if offset != PAGE else []),
        flaky(arcgis()),
    ],
    ids=["plain", "no paging", "short pages", "an empty page", "passing errors"],
)
def test_every_arcgis_row_arrives_once(serve, respond):
    summary = run("import_data", f"{serve(respond)}{LAYER}?token=hush")
    assert (summary["read"], summary["added"], summary["stored"]["located"]) == (
        COUNT,
        COUNT,
        COUNT - 1,
    )
    assert Parcel.objects.get(account="0006").geometry.num_interior_rings == 1
    assert Parcel.objects.get(account="0005").geometry is None
    assert {str(sale.date) for sale in Sale.objects.all()} == {"2014-10-13"}
    assert "hush" not in json.dumps(list(Import.objects.values()), default=str)


@pytest.mark.parametrize("pages", [True, False])
def test_an_arcgis_server_that_does_not_count_is_read_to_its_end(serve, pages):
    working = arcgis(pages)
    address = serve(lambda path, query: {} if "returnCountOnly" in query else working(path, query))
    assert run("import_data", f"{address}{LAYER}/3")["added"] == COUNT


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"count": 20_000_001}, "limit of 20,000,000 rows"),
        ([], "does not answer as an ArcGIS layer"),
        ({"error": {"code": 400, "message": "Failed.", "details": ["No field X"]}}, "No field X"),
    ],
)
def test_an_arcgis_layer_is_refused_before_any_page(serve, answer, message):
    about = arcgis()
    address = serve(lambda path, query: answer if path.endswith("query") else about(path, query))
    with pytest.raises(InputError, match=message):
        run("import_data", f"{address}{LAYER}/3")


@pytest.mark.parametrize("name", ["crs", "CRS", r"\u0063rs"])
def test_geojson_cannot_make_the_server_fetch_an_address(serve, write, name):
    asked = []
    link = {"type": "link", "properties": {"href": serve(lambda path, query: asked.append(path))}}
    point = {"type": "Point", "coordinates": [-93, 42]}
    row = {"type": "Feature", "properties": {"id": "crs", "crs": 1}, "geometry": point}
    text = json.dumps({"type": "FeatureCollection", "features": [row] * 10_000, "?": link})
    with pytest.raises(InputError, match="links elsewhere"):
        run("import_data", write(text.replace("?", name), "a.geojson"))
    assert not asked
    assert run("import_data", write(json.dumps(row), "a.geojson"))["added"] == 1


def test_an_arcgis_error_with_status_200_stops_the_import(serve):
    address = serve(lambda path, query: {"error": {"code": 499, "message": "Token Required"}})
    with pytest.raises(InputError, match="Token Required"):
        run("import_data", f"{address}{LAYER}/3")


def test_a_server_that_keeps_failing_stores_nothing(serve):
    working = arcgis()
    address = serve(
        lambda path, query: (
            (500, b"") if query.get("resultOffset") == "20" else working(path, query)
        )
    )
    with pytest.raises(InputError, match="failed 6 times"):
        run("import_data", f"{address}{LAYER}/3/query")
    assert not Parcel.objects.exists()


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("postgresql://me:a/b#c?d@db:5432/roll?password=e", "postgresql://db:5432/roll"),
        ("https://gis:8443/FeatureServer/0?token=a@b", "https://gis:8443/FeatureServer/0"),
        ("https://me:a@b@[gis/FeatureServer", "https://[gis/FeatureServer"),
    ],
)
def test_an_address_is_shown_without_its_secrets(address, shown):
    assert source_name(address) == shown


def test_an_answer_past_its_limit_is_not_asked_for_again(serve, monkeypatch):
    monkeypatch.setattr(limits.ANSWER_BYTES, "most", limits.MB)
    asked = []
    address = serve(lambda path, query: asked.append(path) or b" " * (limits.MB + 1))
    with pytest.raises(InputError, match="answer is over the limit of 1 MB"):
        run("import_data", f"{address}{LAYER}/3")
    assert len(asked) == 1


def test_a_token_that_cannot_be_sent_is_refused(serve):
    with pytest.raises(InputError, match="cannot be sent"):
        run("import_data", f"{serve(socrata)}/resource/abcd-1234.json?$$app_token=€%0A")


def test_a_malformed_address_is_refused():
    with pytest.raises(InputError, match="malformed"):
        run("import_data", "http://[127.0.0.1/resource/abcd-1234.json")


def socrata(path, query):
    rows = [
        {"pin": f"{n:04d}", "location": {"type": "Point", "coordinates": [-93, 42 + n / 1000]}}
        for n in range(COUNT)
    ]
    rows[-1]["sale_price"] = "250000"
    if path == "/api/v3/views/abcd-1234/query.json":
        start = (query["page"]["pageNumber"] - 1) * PAGE
        return (
            rows[start : start + PAGE]
            if query["app token"] == "hush"
            else (403, {"message": "Token needed"})
        )
    if path != "/resource/abcd-1234.json" or query["$order"] != ":id":
        return 404, {"error": True, "message": "Not found"}
    return rows[int(query["$offset"]) :][:PAGE]


@pytest.mark.parametrize(
    "path",
    [
        "/resource/abcd-1234.json",
        "/Housing/Sales/abcd-1234/about_data",
        "/api/v3/views/abcd-1234/query.json?$$app_token=hush",
    ],
)
def test_every_socrata_row_arrives_once(serve, path):
    summary = run("import_data", serve(flaky(socrata)) + path)
    assert (summary["added"], summary["stored"]["located"], summary["stored"]["sales"]) == (
        COUNT,
        COUNT,
        1,
    )


def test_a_socrata_server_that_ignores_the_offset_is_not_followed_forever(serve):
    with pytest.raises(InputError, match="does not page"):
        run("import_data", serve(lambda path, query: [{"pin": "1"}]) + "/resource/abcd-1234.json")


def test_a_large_socrata_dataset_is_refused_after_its_first_page(serve, monkeypatch):
    monkeypatch.setattr("parcels.core.sources.socrata.PAGE_ROWS", PAGE)
    address = serve(
        lambda path, query: [{"n": "20000001"}] if "$select" in query else socrata(path, query)
    )
    with pytest.raises(InputError, match="limit of 20,000,000 rows"):
        run("import_data", f"{address}/resource/abcd-1234.json")


@pytest.mark.parametrize("limit", [limits.PAGES, limits.ROWS, limits.SOURCE_BYTES])
def test_a_dataset_without_end_is_refused(serve, monkeypatch, limit):
    monkeypatch.setattr(limit, "most", 20)
    address = serve(lambda path, query: [{"pin": query["$offset"]}])
    with pytest.raises(InputError, match=f"limit of {limit}"):
        run("import_data", f"{address}/resource/abcd-1234.json")


def cells_at(address):
    return read_source(address, ReadOptions()).cells


@pytest.mark.parametrize(
    ("zone", "hours", "day"),
    [
        ("AUS Eastern Standard Time", -11, 13),
        ("Eastern Standard Time", 26, 13),
        ("Eastern Standard Time", 0, 13),
    ],
    ids=["midnight in Sydney", "evening in New York", "midnight sent unshifted"],
)
def test_arcgis_dates_fall_on_the_day_of_their_own_zone(serve, zone, hours, day):
    working = arcgis()

    def respond(path, query):
        answer = working(path, query) | {"dateFieldsTimeReference": {"timeZone": zone}}
        for each in answer.get("features", []):
            each["attributes"]["SALE_DATE"] = 1413158400000 + hours * 3_600_000
        return answer

    assert set(cells_at(f"{serve(respond)}{LAYER}/3")["SALE_DATE"].dt.day) == {day}


def test_socrata_is_asked_again_while_it_prepares(serve):
    answers = iter([(202, {})])
    address = serve(lambda path, query: next(answers, None) or socrata(path, query))
    assert len(cells_at(f"{address}/resource/abcd-1234.json")) == COUNT


@pytest.mark.parametrize("path", ["/resource/abcd-1234.json", "/d/abcd-1234"])
def test_a_users_own_socrata_filter_and_limit_hold(serve, path):
    filters = set()
    address = serve(lambda path, query: filters.add(query["$where"]) or socrata(path, query))
    pins = cells_at(f"{address}{path}?$where=year>2020&$limit=12&$offset=3")["pin"]
    assert (pins.astype(int).tolist(), filters) == (list(range(3, 15)), {"year>2020"})


def test_a_whole_socrata_query_is_paged_within_itself(serve):
    asked = []
    address = serve(lambda path, query: asked.append(query) or [{"pin": str(len(asked))}])
    cells_at(f"{address}/resource/abcd-1234.json?$query=SELECT pin ORDER BY pin LIMIT 2")
    assert [query["$query"] for query in asked] == [
        "SELECT pin ORDER BY pin, :id LIMIT 2 OFFSET 0",
        "SELECT pin ORDER BY pin, :id LIMIT 1 OFFSET 1",
    ]


def test_requests_go_through_the_proxy_of_the_environment(serve, monkeypatch):
    through = []
    proxy = serve(lambda path, query: through.append(path) or socrata(path, query))
    address = f"{serve(socrata)}/resource/abcd-1234.json"
    monkeypatch.setattr(web, "_THIS_MACHINE", ())
    monkeypatch.setenv("http_proxy", proxy)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert (len(cells_at(address)), through) == (COUNT, [])
    monkeypatch.setenv("no_proxy", "elsewhere.test")
    assert len(cells_at(address)) == COUNT
    assert through
