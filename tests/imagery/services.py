"""A local server that shows one sheet as a file store, ArcGIS, a WMS and tiles do."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from PIL import Image, ImageDraw

from tests.imagery.ground import render
from tests.imagery.photos import saved

HALF_WORLD = 20_037_508.342789244
IMAGE_SERVER = "/arcgis/rest/services/Ortho/ImageServer"
CAPABILITIES = """<{root} version="{version}" {namespace}>
<Service><MaxWidth>600</MaxWidth></Service>
<Capability><Request><GetMap><Format>image/png</Format></GetMap></Request>
<Layer><{tag}>{system}</{tag}><Layer><Name>ortho</Name></Layer><Layer><Name>roads</Name></Layer>
</Layer></Capability></{root}>"""

RESOLUTIONS = [2 * HALF_WORLD / 256 / 2**zoom for zoom in range(12, 20)]
TILE_INFO = {
    "cols": 256,
    "origin": {"x": -HALF_WORLD, "y": HALF_WORLD},
    "lods": [{"level": level, "resolution": each} for level, each in enumerate(RESOLUTIONS)],
}
MATRICES = "".join(
    f"<TileMatrix><o:Identifier>L:{level}</o:Identifier><TileWidth>256</TileWidth>"
    f"<ScaleDenominator>{each / 0.00028}</ScaleDenominator>"
    f"<TopLeftCorner>{-HALF_WORLD} {HALF_WORLD}</TopLeftCorner></TileMatrix>"
    for level, each in enumerate(RESOLUTIONS)
)
WMTS = f"""<Capabilities xmlns="http://www.opengis.net/wmts/1.0"
 xmlns:o="http://www.opengis.net/ows/1.1">
<Contents><Layer><o:Identifier>ortho</o:Identifier><Format>image/jpeg</Format>
<Style isDefault="true"><o:Identifier>plain</o:Identifier></Style>
<TileMatrixSetLink><TileMatrixSet>state</TileMatrixSet></TileMatrixSetLink>
<TileMatrixSetLink><TileMatrixSet>web</TileMatrixSet></TileMatrixSetLink>
<ResourceURL resourceType="tile" template=
 "https://inner.invalid/wmts/{{TileMatrixSet}}/{{TileMatrix}}/{{TileRow}}/{{TileCol}}.jpg"/>
</Layer>
<TileMatrixSet><o:Identifier>state</o:Identifier>
{MATRICES.replace(str(HALF_WORLD), "9")}</TileMatrixSet>
<TileMatrixSet><o:Identifier>web</o:Identifier>{MATRICES}</TileMatrixSet></Contents></Capabilities>"""


def wms_exception(code, text):
    return (
        f'<ServiceExceptionReport><ServiceException code="{code}">{text}</ServiceException>'
        "</ServiceExceptionReport>"
    ).encode()


def placeholder():
    tile = Image.new("RGB", (256, 256), (204, 204, 204))
    pen = ImageDraw.Draw(tile)
    pen.text((20, 150), "Map data not\nyet available", "white", font_size=30)
    pen.rectangle((90, 30, 170, 110), (90, 90, 90))
    return saved(tile, quality=75)


class Imagery:
    """`fault` sees each request for a picture first, and may answer in its place."""

    def __init__(self, sheet):
        self.sheet, self.pictures, self.fault = sheet, [], lambda path, query: None
        self.finest_zoom, self.beyond = 19, (404, b"")

    def respond(self, path, query):
        if path.endswith("Cached/MapServer"):
            return json.dumps({"capabilities": "Map,TilesOnly", "tileInfo": TILE_INFO}).encode()
        if path.endswith(".xml") or (path, query.get("request")) == ("/wmts", "GetCapabilities"):
            return WMTS.encode()
        if path == "/wmts":
            assert (query["layer"], query["tilematrixset"], query["style"]) == (
                "ortho",
                "web",
                "plain",
            )
            path += "/{tilematrix}/{tilerow}/{tilecol}".format(**query)
        if path.endswith(("Server", "/query")):
            return self._arcgis_json(path, query)
        if query.get("request") == "GetCapabilities":
            return self._capabilities(*path.split("/")[2:])
        self.pictures.append((path, query))
        draw = self._export if "/export" in path else self._map if "/wms" in path else self._tile
        return self.fault(path, query) or draw(path, query)

    def _arcgis_json(self, path, query):
        if query.get("f") != "json":
            return b"<html>ArcGIS REST Services Directory</html>"
        about = {
            "maxImageWidth": 15000,
            "maxImageHeight": 600,
            "bandCount": 4,
            "pixelSizeX": 0.15,
            "spatialReference": {"wkid": 102100},
            "fields": [{"name": "acquisition_date", "type": "esriFieldTypeDate"}],
        }
        flights = {"features": [{"attributes": {"acquisition_date": 1599004800000}}]}
        return json.dumps(flights if path.endswith("query") else about).encode()

    def _export(self, path, query):
        width, height = map(int, query.get("size", "400,400").split(","))
        if height > 600 or query["f"] != "image" or query["bboxsr"] != query["imagesr"]:
            return b'{"error": {"code": 400, "message": "Invalid or missing input parameters."}}'
        picture = self._render(f"EPSG:{query['imagesr']}", query["bbox"], width, height)
        if query["format"] == "jpgpng" and picture.getextrema()[3][0] == 255:
            return saved(picture.convert("RGB"), quality=90)
        return saved(picture, "PNG", compress_level=1)

    def _capabilities(self, version, system):
        is_new = version == "1.3.0"
        return CAPABILITIES.format(
            root="WMS_Capabilities" if is_new else "WMT_MS_Capabilities",
            namespace='xmlns="http://www.opengis.net/wms"' * is_new,
            tag="CRS" if is_new else "SRS",
            version=version,
            system=f"EPSG:{system}",
        ).encode()

    def _map(self, path, query):
        version, system = path.split("/")[2:]
        if query.get("crs" if version == "1.3.0" else "srs") != f"EPSG:{system}":
            return wms_exception("InvalidCRS", "The system is not offered.")
        if query["layers"] != "ortho" or "styles" not in query or int(query["width"]) > 600:
            return wms_exception("LayerNotDefined", "There is no such layer.")
        box = query["bbox"].split(",")
        box = [box[n] for n in (1, 0, 3, 2)] if (version, system) == ("1.3.0", "4326") else box
        size = int(query["width"]), int(query["height"])
        return saved(self._render(f"EPSG:{system}", ",".join(box), *size), "PNG", compress_level=1)

    def _tile(self, path, query):
        zoom, column, row = map(int, re.findall(r"\d+", path)[-3:])
        if "/tile/" in path or "/wmts" in path:
            # These caches number their levels from zoom 12, and put the row first.
            zoom, column, row = zoom + 12, row, column
        row = 2**zoom - 1 - row if path.startswith("/tms") else row
        side = 2 * HALF_WORLD / 2**zoom
        west, north = column * side - HALF_WORLD, HALF_WORLD - row * side
        tile = render(self.sheet, "EPSG:3857", (west, north - side, west + side, north), 256, 256)
        if zoom > self.finest_zoom or not tile.getbbox():
            return self.beyond
        return saved(tile.convert("RGB"), quality=90)

    def _render(self, crs, box, width, height):
        return render(self.sheet, crs, [float(edge) for edge in box.split(",")], width, height)


@contextmanager
def serving(sheet):
    imagery = Imagery(sheet)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            address = urlsplit(self.path)
            query = {name.lower(): value for name, value in parse_qsl(address.query, True)}
            if address.path.endswith(".tif"):
                self._send_range()
                return
            answer = imagery.respond(address.path, query | {"login": self.headers["Authorization"]})
            status, body = answer if isinstance(answer, tuple) else (200, answer)
            self.send_response(status)
            if status == 429:
                self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(body)

        do_HEAD = do_GET

        def _send_range(self):
            whole = imagery.sheet.read_bytes()
            first, last = map(int, re.findall(r"\d+", self.headers["Range"] or f"0-{len(whole)}"))
            part = whole[first : last + 1]
            self.send_response(206 if self.headers["Range"] else 200)
            self.send_header("Content-Length", len(part))
            self.send_header("Content-Range", f"bytes {first}-{first + len(part) - 1}/{len(whole)}")
            self.end_headers()
            self.wfile.write(part * (self.command == "GET"))

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        imagery.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield imagery
        finally:
            server.shutdown()
