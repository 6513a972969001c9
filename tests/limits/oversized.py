"""Files past each limit. Most are small, and would take gigabytes if they were read."""

import gzip
import io
import json
import sqlite3
import zipfile
from contextlib import closing

import geopandas
import numpy as np
import pyarrow as pa
import pyarrow.parquet
import rasterio
import shapely
import xlsxwriter
from PIL import Image

from parcels.core import limits

# Gzip streams may be joined: a gigabyte in a megabyte.
GZIP_BOMB = gzip.compress(b"id,note\n") + gzip.compress((b"1" * 32_767 + b"\n") * 32) * 1000


def written(content):
    return lambda path: path.write_bytes(content() if callable(content) else content)


def hollow(size):
    def make(path):
        with path.open("wb") as file:
            file.truncate(size)

    return make


def zipped(name, content=b"id\n1\n", declared=None, copies=1):
    def make(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(name, content)
            archive.filelist[0].file_size = declared or len(content)
            archive.filelist *= copies

    return make


def workbook(row, column):
    def make(path):
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["id", "price"])
            sheet.write(row, column, "stray")

    return make


def parquet(column):
    return lambda path: pyarrow.parquet.write_table(
        pa.table({"id": column()}), path, store_schema=False
    )


def repeated_text():
    return pa.DictionaryArray.from_arrays(np.zeros(100_000, "int32"), ["x" * 100_000])


def geopackage_of_many_rows(path):
    geopandas.GeoDataFrame({"id": ["1"]}, geometry=[shapely.Point(1, 1)], crs=4326).to_file(path)
    with closing(sqlite3.connect(path)) as file, file:
        file.execute("UPDATE gpkg_ogr_contents SET feature_count = 20000001")


def outline_as_wkt(corners):
    return lambda: f'id,wkt\n1,"{shapely.Polygon(corners()).wkt}"\n'.encode()


def outline_as_geojson():
    shape = {"type": "Polygon", "coordinates": [[[1, 1]] * 2_000_000]}
    feature = {"type": "Feature", "properties": {"id": 1}, "geometry": shape}
    return json.dumps({"type": "FeatureCollection", "features": [feature]}).encode()


def jpeg_that_says(side):
    Image.new("L", (17, 17)).save(file := io.BytesIO(), "JPEG")
    return file.getvalue().replace(b"\x00\x11\x00\x11", side.to_bytes(2) * 2, 1)


def sheet_of_one_block(path):
    size = dict.fromkeys(["width", "height", "blockxsize", "blockysize"], 20_480)
    place = {"crs": 4326, "transform": rasterio.Affine(1e-6, 0, 0.99, 0, -1e-6, 1.01)}
    options = {"tiled": True, "sparse_ok": True, "compress": "deflate"}
    rasterio.open(path, "w", count=3, dtype="uint8", **size, **place, **options).close()


# By name, how to make the file and the limit that it is past.
TABLES = {
    "huge.csv": (hollow(17 * limits.GB), limits.SOURCE_BYTES),
    "rows.csv": (written(lambda: b"id\n" + b"1\n" * 20_000_001), limits.ROWS),
    "rows.parquet": (parquet(lambda: pa.nulls(20_000_001)), limits.ROWS),
    "rows.gpkg": (geopackage_of_many_rows, limits.ROWS),
    "columns.csv": (written(b"a," * 100_000 + b"\n" + b"1,2\n" * 100_000), limits.COLUMNS),
    "line.csv": (hollow(65 * limits.MB), limits.LINE_BYTES),
    "name.csv": (written(b"id," + b"a" * 1001 + b"\n1,2\n"), limits.NAME_LENGTH),
    "cell.csv": (written(b"id,note\n1," + b"x" * 100_001 + b"\n"), limits.CELL_LENGTH),
    "bomb.csv.gz": (written(GZIP_BOMB), limits.TABLE_EXPANSION),
    "bomb.zip": (zipped("a.csv", declared=4 * limits.GB), limits.TABLE_EXPANSION),
    "nested.zip": (zipped("a.csv.gz", GZIP_BOMB), limits.TABLE_EXPANSION),
    "members.zip": (zipped("a.csv", copies=100_001), limits.ZIP_MEMBERS),
    "bomb.xlsx": (zipped("xl/sharedStrings.xml", declared=limits.GB), limits.TABLE_EXPANSION),
    "stray.xlsx": (workbook(1_048_575, 16_383), limits.SHEET_CELLS),
    "bomb.parquet": (parquet(repeated_text), limits.TABLE_EXPANSION),
    "vertices.csv": (
        written(outline_as_wkt(lambda: np.ones((500_001, 2)))),
        limits.OUTLINE_VERTICES,
    ),
    "vertices.geojson": (written(outline_as_geojson), limits.OUTLINE_VERTICES),
    "scribble.csv": (
        written(outline_as_wkt(lambda: np.random.default_rng(0).random((20_000, 2)))),
        limits.OUTLINE_CROSSINGS,
    ),
}
PICTURES = {
    "1_large.jpg": (hollow(101 * limits.MB), limits.PICTURE_BYTES),
    "1_pixels.png": (lambda path: Image.new("1", (9000, 9000)).save(path), limits.PICTURE_PIXELS),
    "1_pixels.jpg": (written(lambda: jpeg_that_says(60_000)), limits.JPEG_PIXELS),
    "1_bomb.zip": (zipped("1.bmp", declared=limits.GB), limits.PICTURE_EXPANSION),
}
ORTHOPHOTOS = {"block.tif": (sheet_of_one_block, limits.RASTER_BLOCK_BYTES)}
FILES = TABLES | PICTURES | ORTHOPHOTOS
