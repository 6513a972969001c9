"""Every kind of file gives the same parcels."""

import json
import sqlite3
import zipfile
from contextlib import closing

import geopandas
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyogrio
import pytest
import shapely
import xlsxwriter
from django.db import connection
from pyproj import CRS

from parcels.core.sources import read_source
from parcels.core.table import ReadOptions
from parcels.models import Assessment, Parcel, Sale
from parcelsight.errors import InputError
from tests.helpers import run
from tests.parcels import workbooks

pytestmark = [pytest.mark.django_db, pytest.mark.filterwarnings("ignore")]


@pytest.fixture
def roll():
    """In New York's state-plane feet."""
    facts = {
        "PIN": ["007", "008"],
        "SITUS": ["Café Row", "Elm"],
        "YR_BUILT": [1950, 1960],
        "SALE_PRICE": [250000.0, 300000.0],
    }
    shapes = [shapely.box(x, 200000, x + 100, 200100) for x in (1000000, 1000100)]
    return geopandas.GeoDataFrame(
        facts | {"SALE_DATE": pd.to_datetime(["2020-01-02", "2021-03-04"])},
        geometry=shapes,
        crs=2263,
    )


def assert_stored(with_outlines=True):
    assert list(Parcel.objects.order_by("account").values_list("account", "address")) == [
        ("007", "Café Row"),
        ("008", "Elm"),
    ]
    assert sorted(Assessment.objects.values_list("year_built", flat=True)) == [1950, 1960]
    assert sorted(map(str, Sale.objects.all())) == [
        "250,000 on 2020-01-02",
        "300,000 on 2021-03-04",
    ]
    first = Parcel.objects.get(account="007")
    if with_outlines:
        assert first.geometry.dims == 2
        assert (first.longitude, first.latitude) == pytest.approx((-73.94301, 40.71576), abs=1e-4)


def zipped(folder, name="roll.zip"):
    files = [path for path in folder.rglob("*") if path.is_file()]
    with zipfile.ZipFile(folder / name, "w") as archive:
        for path in files:
            archive.write(path, path.relative_to(folder))
        archive.writestr("README.txt", "About this export")
    return folder / name


@pytest.mark.parametrize("suffix", ["gpkg", "geojson", "shp", "gdb"])
@pytest.mark.parametrize("in_zip", [False, True])
def test_gis_files(tmp_path, roll, suffix, in_zip):
    path = tmp_path / f"roll.{suffix}"
    roll.to_file(path, driver="OpenFileGDB" if suffix == "gdb" else None)
    run("import_data", zipped(tmp_path) if in_zip else path)
    assert_stored()


def test_geoparquet_and_parquet(tmp_path, roll):
    pd.DataFrame(roll.drop(columns="geometry")).to_parquet(tmp_path / "plain.parquet")
    run("import_data", tmp_path / "plain.parquet")
    assert_stored(with_outlines=False)
    roll.to_parquet(tmp_path / "geo.parquet")
    run("import_data", tmp_path / "geo.parquet")
    assert_stored()


def test_geoparquet_with_native_geometry(tmp_path, roll):
    roll.to_parquet(tmp_path / "native.parquet", geometry_encoding="geoarrow")
    run("import_data", tmp_path / "native.parquet")
    assert_stored()


def test_what_pandas_notes_in_a_parquet_file_is_not_read(tmp_path):
    table = pa.table({"id": ["007"]}, metadata={"pandas": "{damaged"})
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    assert run("import_data", tmp_path / "a.parquet")["added"] == 1


def test_a_lone_dbf(tmp_path, roll):
    roll.to_file(tmp_path / "roll.shp")
    for suffix in ("shp", "shx", "prj"):
        (tmp_path / f"roll.{suffix}").unlink()
    run("import_data", tmp_path / "roll.dbf")
    assert_stored(with_outlines=False)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("language", [0, 87])
def test_a_shapefile_without_its_cpg(tmp_path, roll, encoding, language):
    roll.assign(SITUS="O’Neil Café").to_file(tmp_path / "roll.shp", encoding=encoding)
    (tmp_path / "roll.cpg").unlink()
    with (tmp_path / "roll.dbf").open("r+b") as file:
        file.seek(29)
        file.write(bytes([language]))
    assert read_source(str(tmp_path / "roll.shp"), ReadOptions()).cells["SITUS"][1] == "O’Neil Café"


def test_no_other_layer_stands_in_for_a_compressed_one(tmp_path, roll):
    roll.to_file(tmp_path / "all.gdb", driver="OpenFileGDB", layer="roads")
    (tmp_path / "all.gdb" / "a0000000a.gdbtable.cdf").touch()
    with pytest.raises(InputError, match="compressed layers.*roads"):
        run("import_data", tmp_path / "all.gdb")


def test_a_workbook_with_a_title_and_a_sheet_of_notes(tmp_path, roll):
    with pd.ExcelWriter(tmp_path / "roll.xlsx", engine="xlsxwriter") as book:
        pd.DataFrame({"Exported on Monday": []}).to_excel(book, sheet_name="Notes", index=False)
        roll.drop(columns="geometry").to_excel(book, sheet_name="Roll", index=False, startrow=2)
        book.sheets["Roll"].write(0, 0, "Town roll")
    run("import_data", tmp_path / "roll.xlsx")
    assert_stored(with_outlines=False)


@pytest.mark.parametrize("kind", workbooks.WRITERS)
def test_a_workbook_keeps_the_zeros_that_it_shows(tmp_path, kind):
    pins = [(7, "00000", "00007"), (1234567, "00000", "1234567"), (1002, r"000\-000", "001-002")]
    rows = [[pin, (3766, "00000", "03766"), (5, "0.00", "5.00")] for pin in pins]
    workbooks.WRITERS[kind](tmp_path / f"roll.{kind}", ["PIN", "zip", "lot area"], rows)
    run("import_data", tmp_path / f"roll.{kind}")
    assert set(Parcel.objects.values_list("account", flat=True)) == {"00007", "1234567", "001-002"}
    assert set(Assessment.objects.values_list("neighborhood", "lot_area")) == {("03766", 5)}


@pytest.mark.parametrize("code", ["000000", r"000\-000"])
def test_an_id_that_is_stored_as_its_number_stays_one_parcel(write, tmp_path, code):
    run("import_data", write("PIN,rooms\n1002,4\n"))
    with xlsxwriter.Workbook(tmp_path / "roll.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["PIN", "rooms"])
        sheet.write("A2", 1002, book.add_format({"num_format": code}))
        sheet.write("B2", 4)
    assert run("import_data", tmp_path / "roll.xlsx")["unchanged"] == 1
    assert Parcel.objects.get().account == "1002"


def test_a_zipped_geopackage_brings_the_edits_that_lie_beside_it(tmp_path, roll):
    roll.to_file(tmp_path / "roll.gpkg", SPATIAL_INDEX="NO")
    with closing(sqlite3.connect(tmp_path / "roll.gpkg", isolation_level=None)) as still_open:
        still_open.executescript("PRAGMA journal_mode = WAL; UPDATE roll SET YR_BUILT = 1999")
        archive = zipped(tmp_path)
    run("import_data", archive)
    assert set(Assessment.objects.values_list("year_built", flat=True)) == {1999}


def test_geojson_may_speak_of_a_crs_in_its_text(tmp_path, roll):
    roll.assign(note="SMITH 'CRS' LLC").to_file(tmp_path / "roll.geojson")
    run("import_data", tmp_path / "roll.geojson")
    assert_stored()


def test_arcs_become_edges(write, tmp_path):
    arcs = "CURVEPOLYGON(CIRCULARSTRING(-93 42,-92.999 42.001,-92.998 42,-92.999 41.999,-93 42))"
    text = write(f'id,WKT\n1,"{arcs}"\n2,POINT(-93 42)\n')
    summary = run("import_data", text, "--dry-run", "--column", "geometry=WKT")
    assert (summary["added"], summary["stored"]["located"]) == (2, 2)
    _, table = pyogrio.read_arrow(text, columns=["id"])
    pyogrio.write_arrow(
        table,
        tmp_path / "arcs.gpkg",
        geometry_name=table.column_names[-1],
        geometry_type="Unknown",
        crs="EPSG:4326",
    )
    run("import_data", tmp_path / "arcs.gpkg")
    assert Parcel.objects.get(account="1").geometry.area == pytest.approx(3.14e-6, rel=0.01)


def test_a_zip_is_never_unpacked_by_its_own_paths(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in ("x.gdb", "data", "data/notes", "d/" * 3000 + "a", "..\\data\\roll.csv"):
            archive.writestr(name, "id,price\n007,9000\n")
    assert run("import_data", tmp_path / "a.zip", "--layer", "roll")["added"] == 1


def test_wkt_and_wkb_columns(write, roll):
    plain = pd.DataFrame(roll.drop(columns="geometry"))
    run(
        "import_data",
        write(plain.assign(the_geom=roll.to_crs(4326).geometry.to_wkt(rounding_precision=8))),
    )
    assert_stored()
    Parcel.objects.update(geometry=None)
    run(
        "import_data",
        write(
            plain.assign(
                shape=shapely.to_wkb(
                    shapely.set_srid(roll.geometry.array, 2263), hex=True, include_srid=True
                )
            )
        ),
    )
    assert_stored()


def test_several_layers_ask_for_one(tmp_path, roll):
    for layer in ("roads", "parcels"):
        roll.to_file(tmp_path / "all.gpkg", layer=layer)
    with pytest.raises(InputError, match=r"roads, parcels.*--layer"):
        run("import_data", tmp_path / "all.gpkg")
    run("import_data", zipped(tmp_path), "--layer", "Parcels")
    assert_stored()


def test_a_shapefile_without_its_prj_is_never_placed(tmp_path, roll):
    roll.to_file(tmp_path / "roll.shp")
    (tmp_path / "roll.prj").write_bytes(b'LOCAL_CS["\xff"]')
    with pytest.raises(InputError, match=r"\.prj.*--crs"):
        run("import_data", tmp_path / "roll.shp")
    (tmp_path / "roll.prj").unlink()
    with pytest.raises(InputError, match=r"\.prj.*--crs"):
        run("import_data", tmp_path / "roll.shp")
    run("import_data", tmp_path / "roll.shp", "--crs", "EPSG:2263")
    assert_stored()


@pytest.mark.parametrize("suffix", ["gpkg", "geojson", "shp", "dbf", "xlsx", "parquet", "zip"])
def test_a_file_that_points_to_another_is_not_followed(write, suffix):
    other = write("id,price\nsecret,5000\n", "other.csv")
    pointer = (
        "<OGRVRTDataSource><OGRVRTLayer "
        f'name="other"><SrcDataSource>{other}</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>'
    )
    with pytest.raises(InputError, match=f"roll.{suffix}"):
        run("import_data", write(pointer, f"roll.{suffix}"))


@pytest.mark.parametrize("srid", [2263, 102718], ids=["EPSG", "ESRI"])
def test_a_table_in_another_postgis(roll, srid):
    import psycopg

    parameters = {
        key: value
        for key, value in connection.get_connection_params().items()
        if key in ("host", "port", "user", "password", "dbname")
    }
    with psycopg.connect(**parameters, autocommit=True) as office:
        office.execute(
            'CREATE SCHEMA office; CREATE TABLE office."Roll" (pin text, situs text, yr_built '
            "int, sale_price numeric, sale_date date, centre geometry(Point, 4326) DEFAULT "
            f"'POINT(-73 40)', shape geometry(Polygon, {srid}))"
        )
        try:
            office.cursor().executemany(
                'INSERT INTO office."Roll" VALUES (%s, %s, %s, %s, %s, DEFAULT, %s)',
                roll.to_wkt().to_numpy().tolist(),
            )
            address = "postgresql://{user}:{password}@/{dbname}?host={host}&port={port}".format(
                **{"password": "hush"} | parameters
            )
            summary = run("import_data", address, "--layer", "office.roll")
        finally:
            office.execute("DROP SCHEMA office CASCADE")
    assert_stored()
    assert "hush" not in json.dumps(summary)


def test_geoparquet_with_points_beside_its_outlines(tmp_path, roll):
    roll.assign(centre=roll.centroid).set_geometry("centre").to_parquet(tmp_path / "roll.parquet")
    run("import_data", tmp_path / "roll.parquet")
    assert_stored()


class Wkb(pa.ExtensionType):
    """Makes Arrow write Parquet's own geometry type."""

    def __init__(self):
        super().__init__(pa.binary(), "geoarrow.wkb")

    def __arrow_ext_serialize__(self):
        return json.dumps({"crs": CRS(2263).to_json_dict()}).encode()

    @classmethod
    def __arrow_ext_deserialize__(cls, storage_type, serialized):
        return cls()


def test_geoparquet_2_without_a_geo_key(tmp_path, roll):
    shapes = Wkb().wrap_array(pa.array(roll.geometry.to_wkb().tolist()))
    table = pa.Table.from_pandas(pd.DataFrame(roll.drop(columns="geometry")))
    path = tmp_path / "roll.parquet"
    pyarrow.parquet.write_table(table.append_column("shape", shapes), path, store_schema=False)
    run("import_data", path)
    assert_stored()


def test_a_workbook_whose_formats_cannot_be_read_says_that_ids_may_lack_zeros(
    tmp_path, monkeypatch
):
    workbooks.WRITERS["xlsx"](
        tmp_path / "a.xlsx", ["PIN", "rooms"], [[(7, "000", "007"), (5, "0", "5")]]
    )
    monkeypatch.setattr("parcels.core.sources.zeros.xlsx._zero_formats", lambda book: {}["styles"])
    assert "lost leading zeros" in run("import_data", tmp_path / "a.xlsx")["warnings"][0]["reason"]
