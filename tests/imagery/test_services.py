import time

import pytest
import rasterio
from django.core import serializers
from PIL import Image

from imagery.core.aerial import sources
from imagery.core.aerial.blanks import is_placeholder
from imagery.core.aerial.sources.addresses import KEY_VARIABLE, Address
from imagery.core.aerial.sources.remote import FAILURES_IN_A_ROW
from imagery.models import Background, Picture, Tile
from parcels.core.sources import web
from parcels.models import AuditEntry
from parcelsight.errors import InputError
from tests.helpers import run
from tests.imagery.ground import assert_in_place, chip_from
from tests.imagery.photos import saved
from tests.imagery.services import IMAGE_SERVER, placeholder, serving, wms_exception

TILES, WMS = "/xyz/{z}/{x}/{y}.jpg", "/wms/1.3.0/3857?layers=ortho"
ADDRESSES = [
    "/store/ortho.tif?sig=a%2Bb",
    IMAGE_SERVER,
    "/arcgis/rest/services/Ortho/MapServer",
    WMS,
    "/wms/1.3.0/4326?LAYERS=ortho",
    "/wms/1.1.1/4326?service=WMS&request=GetCapabilities&layers=ortho",
    TILES,
    "/tms/{z}/{x}/{-y}.jpg",
    "/arcgis/rest/services/Cached/MapServer",
    "/wmts",
    "/wmts/1.0.0/WMTSCapabilities.xml",
]
KEY = "s3cr3t+K3y/77"


def fetch(address, *options):
    return run("fetch_tiles", address, "--metres=30", "--pixels=64", "--rate=1000", *options)


@pytest.mark.parametrize("name", ["naip*", "usgs*", "*atlanta*", "*vegas*"])
def test_real_orthophotos_land_on_the_right_ground_through_every_source(real_data, name):
    """Among them are 16-bit scenes, and NAIP with its infrared band tagged as alpha."""
    path = next((real_data / "orthophotos").glob(f"{name}.tif"))
    with rasterio.open(path) as sheet:
        place, metres = sheet.lnglat(), 20 if name == "usgs*" else 50
    with serving(path) as server:
        server.finest_zoom = 20
        for source in [path, *(server.url + address for address in ADDRESSES)]:
            assert_in_place(chip_from(source, place, metres, rate=1000), path, place, metres)


@pytest.mark.parametrize("address", ADDRESSES)
def test_a_chip_from_a_service_is_in_place(server, address):
    assert_in_place(chip_from(server.url + address, rate=1000), server.sheet)


def test_the_naip_preset_dates_its_chips_and_neighbours_share_requests(street, server, monkeypatch):
    monkeypatch.setitem(sources.PRESETS, "naip", server.url + IMAGE_SERVER)
    summary = fetch("naip")
    assert (summary["added"], summary["not_covered_ids"]) == (6, "outside")
    assert {str(tile.taken) for tile in Tile.objects.all()} == {"2020-09-02"}
    boxes = [query["bbox"] for _, query in server.pictures]
    assert len(boxes) == len(set(boxes)) < 7
    assert server.pictures[0][1]["bandids"] == "0,1,2"
    assert not Background.objects.exists()


@pytest.mark.parametrize(
    "beyond",
    [
        (404, b"<html>"),
        (403, b"<Error><Code>AccessDenied</Code></Error>"),
        (204, b""),
        placeholder(),
        saved(Image.new("RGB", (256, 256))),
    ],
    ids=["404", "denied", "204", "placeholder", "black"],
)
def test_missing_zooms_are_made_up_for_and_placeholders_never_stored(street, server, beyond):
    server.finest_zoom, server.beyond = 18, beyond
    summary = fetch(server.url + TILES, "--pixels=128")
    assert (summary["added"], summary["not_covered_ids"]) == (6, "outside")
    assert_in_place(chip_from(server.url + TILES, pixels=192, rate=1000), server.sheet)


def test_no_real_chip_is_taken_for_a_placeholder(real_data):
    paths = sorted((real_data / "king_county/chips").iterdir())[:200]
    assert not any(is_placeholder(Image.open(path)) for path in paths)


@pytest.mark.parametrize(
    ("address", "answer", "message"),
    [
        (IMAGE_SERVER, b'{"error": {"code": 500, "message": "Disk full"}}', "500, Disk full"),
        (IMAGE_SERVER, saved(Image.effect_noise((400, 300), 50)), "400 by 300 pixels"),
        (WMS, wms_exception("LayerNotDefined", "<![CDATA[No ortho]]>"), "refused.*No ortho"),
        (TILES, b"<html>Please log in</html>", "error page"),
        (TILES, saved(Image.effect_noise((256, 256), 50))[:3000], "damaged picture"),
        (TILES, (403, placeholder()), "HTTP 403"),
    ],
    ids=["json", "shape", "exception", "html", "cut", "forbidden"],
)
def test_an_error_is_never_stored_as_a_picture(street, server, address, answer, message):
    server.fault = lambda path, query: answer
    with pytest.raises(InputError, match=message):
        fetch(server.url + address)
    assert not Picture.objects.exists()


def test_passing_trouble_is_retried(street, server):
    faults = [(429, b""), (503, b""), b"<html>Busy</html>"]
    server.fault = lambda path, query: faults and faults.pop()
    assert (fetch(server.url + TILES)["added"], faults) == (6, [])


def test_a_second_run_asks_only_for_what_failed(street, server):
    server.fault = lambda path, query: path == server.pictures[0][0] and (500, b"")
    first = fetch(server.url + TILES, "--metres=10", "--workers=1")
    assert first["failed"] > 0 < first["added"]
    asked = {path for path, _ in server.pictures}
    server.pictures, server.fault = [], lambda path, query: None
    second = fetch(server.url + TILES, "--metres=10")
    assert (second["failed"], second["unchanged"], Tile.objects.count()) == (0, first["added"], 12)
    assert asked - {path for path, _ in server.pictures}


def test_an_outage_stops_the_run_and_keeps_what_was_cut(street, server, write):
    rows = "".join(f"far{n},{-73.9 + n / 100},40.72\n" for n in range(40))
    run("import_data", write(f"id,lon,lat\n{rows}"))
    ground = saved(Image.effect_noise((512, 512), 50))
    server.fault = lambda path, query: ground if len(server.pictures) <= 6 else (503, b"")
    with pytest.raises(InputError, match="HTTP 503.*the same command resumes"):
        fetch(server.url + WMS, "--workers=1")
    assert len(server.pictures) == 6 + FAILURES_IN_A_ROW * web.ATTEMPTS
    kept, server.fault = Tile.objects.count(), lambda path, query: ground
    summary = fetch(server.url + WMS)
    assert (summary["unchanged"], summary["added"]) == (kept, 47 - kept)


def test_requests_are_spaced_by_the_rate(server, monkeypatch):
    waits, client = [], web.Client(requests_per_second=0.01)
    monkeypatch.setattr(time, "sleep", waits.append)
    for _ in range(3):
        client.fetch(server.url + IMAGE_SERVER, {"f": "json"}, web.read_json)
    assert waits == pytest.approx([0, 100, 200], abs=30)


def test_a_wms_with_several_layers_asks_for_one(street, server):
    with pytest.raises(InputError, match="Add --layer with one of .*: ortho, roads"):
        fetch(server.url + "/wms/1.3.0/3857")
    with pytest.raises(InputError, match="neither in web Mercator nor in degrees"):
        fetch(server.url + "/wms/1.3.0/2263", "--layer=ortho")
    assert fetch(server.url + "/wms/1.1.1/3857", "--layer=ortho")["added"] == 6


@pytest.mark.parametrize(
    "address",
    [
        "http://HOST" + IMAGE_SERVER + "?token=s3cr3t%2BK3y/77",
        "http://HOST/s3cr3tK3y" + TILES,
        "http://me:s3cr3t@HOST" + WMS,
        "http://HOST" + TILES + "?access={key}",
    ],
)
def test_keys_are_sent_but_never_shown_or_stored(street, server, monkeypatch, address):
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    address = address.replace("http://HOST", server.url).replace("HOST", server.url[7:])
    shown = str(fetch(address))
    assert any(part in str(server.pictures[0]) for part in (KEY, "s3cr3tK3y", "Basic bWU6"))
    assert not Background.objects.exists()
    if "K3y/xyz" not in address:
        assert fetch(address, "--background")["background"] == "Shown on the map."
    server.fault = lambda path, query: wms_exception("Denied", f"Not for {path} {query}")
    with pytest.raises(InputError, match="Not for") as refusal:
        fetch(address, "--again")
    rows = [row for model in (Tile, Background, AuditEntry) for row in model.objects.all()]
    assert "s3cr3t" not in shown + str(refusal.value) + serializers.serialize("json", rows)


def test_a_password_may_hold_any_letter():
    assert Address("http://me:€@host/wms").headers == {"authorization": "Basic bWU64oKs"}


def test_a_key_may_stand_for_a_password(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "secret")
    assert (
        Address("http://me:{key}@host/wms").headers == Address("http://me:secret@host/wms").headers
    )
