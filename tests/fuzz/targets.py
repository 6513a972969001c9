"""Each target gives any text to one kind of parser, and checks what must hold of the result.

A parser may answer with `InputError`. Any other exception is a crash, and so is a hang.
"""

import io
import tempfile
import warnings
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from imagery.core.aerial.sources.addresses import Address
from imagery.core.albums import gather_album
from imagery.core.matching import match_by_manifest, match_by_name
from parcels.core import dates, scale
from parcels.core.mapping import Mapping, evaluate, parse_column_options
from parcels.core.numbers import DecimalMark, looks_numeric, parse_numbers
from parcels.core.personal import personal_columns
from parcels.core.recognition.columns import recognise_columns
from parcels.core.records import read_records
from parcels.core.roles import CONDITIONS, ROLES
from parcels.core.sources import FILE_READERS, source_name
from parcels.core.sources.archive import unpacked
from parcels.core.sources.delimited import parse_delimited
from parcels.core.table import ReadOptions, Table
from parcels.core.text import clean_text
from parcels.core.validity import parse_validity
from parcelsight.errors import InputError

STORED_IDS = pd.Series(["12", "007", "12-3", "55-100", "2004-001-003", "R1/2", "é1"], dtype="str")


@dataclass
class Target:
    check: Callable[[str], None]
    seeds: list[str]
    # Much of the parsing is done by patterns, which coverage cannot see into.
    words: list[str]

    def run(self, data: bytes):
        with suppress(InputError):
            self.check(data.decode(errors="replace"))


def cells_of(text):
    """One cell for each line, as any reader hands it on."""
    return clean_text(pd.Series(text.split("\n"), dtype="str", name="column"))


def check_dates(text):
    cells = cells_of(text)
    years = dates.parse_years(cells)
    assert years.dropna().between(1900, 2099).all()
    stated = [None, None, *dates.DATE_ORDERS][len(text) % 7]
    respelled = dates.respell_dates(cells, stated)
    assert respelled is None or respelled.isna().equals(cells.isna())
    days, order = dates.parse_dates(cells, stated)
    assert days[cells.isna()].isna().all()
    assert days.dropna().dt.year.between(dates.EARLIEST_YEAR, dates.LATEST_YEAR).all()
    assert dates.parse_dates(cells[::-1], order)[0][::-1].equals(days)
    assert dates.parse_dates(days.dt.strftime("%Y-%m-%d"))[0].equals(days)


def check_money(text):
    cells = cells_of(text)
    mark = [None, ".", ","][len(text) % 3]
    decimal = DecimalMark(mark, stated=bool(mark and len(text) % 2))
    values = parse_numbers(cells, decimal, least=1000 * (len(text) % 5 == 0))
    read = values.notna()
    assert np.isfinite(values[read]).all()
    assert looks_numeric(cells[read]).all()
    assert (cells[values.abs() > 0].str.contains("[1-9]")).all()
    written = values[read].map(np.format_float_positional).astype("str")
    assert parse_numbers(written, DecimalMark(".", stated=True)).equals(values[read])


def read_table(text):
    """Lines that start with "--" are values of --column."""
    lines = text.splitlines(keepends=True)
    stated = parse_column_options(line[2:] for line in lines if line.startswith("--"))
    content = "".join(line for line in lines if not line.startswith("--"))
    encoding = ["utf-8", "utf-8", "utf-16", "windows-1252"][len(text) % 4]
    return parse_delimited(content.encode(encoding, "replace"), "a.csv"), stated


def check_headers(text):
    table, stated = read_table(text)
    names = list(table.cells)
    assert all(name and table.find_column(name.upper()) for name in names if name.isascii())
    assert len(set(names)) == len(names)
    assert table.cells.index.is_unique
    assert not table.cells.index.isin(table.malformed).any()
    columns = recognise_columns(table, stated, stated, personal_columns(names)).columns
    for role, expressions in columns.items():
        assert role in ROLES
        for expression in expressions:
            assert evaluate(table, expression).index.equals(table.cells.index)


def check_rows(text):
    table, stated = read_table(text)
    records = read_records(table, Mapping(stated))
    assert records.rows.index.equals(table.cells.index)
    assert not (records.sales["price"] < 0).any()
    assert records.rows.get("latitude", pd.Series([0])).dropna().between(-90, 90).all()


def check_grades(text):
    written, _, rest = text.partition("\n")
    grades = cells_of(rest)
    scales = [scale.named_scale(grades.dropna().unique())]
    with suppress(InputError):
        scales.append(scale.parse_scale(written))
    for found in filter(None, scales):
        stored = scale.parse_scale(scale.format_scale(found))
        graded = scale.conditions(grades, found)
        assert graded["condition"].equals(scale.conditions(grades, stored)["condition"])
        assert graded["condition"].dropna().isin(CONDITIONS).all()
        assert graded["wear"].isna().equals(graded["condition"].isna())
        for letter, listed in stored.items():
            own = scale.conditions(pd.Series(listed, dtype="str"), stored)
            assert (own["condition"] == letter).all()
    valid = parse_validity(grades, written.split(",") if len(text) % 2 else [])
    assert valid.isna().equals(grades.isna())


def check_names(text):
    names = text.split("\n")
    if "://" in names[0]:
        assert "hush" not in source_name(f"https://me:hush@{names[0].replace('hush', '')}")
        Address(names[0])
        return
    with tempfile.TemporaryDirectory() as folder:
        path = zipped(names, Path(folder, "a.zip"))
        with suppress(InputError), unpacked(path, ReadOptions(), FILE_READERS) as (member, _):
            assert member.exists()
            assert member.resolve().parent.parent == Path(tempfile.gettempdir()).resolve()
        assert list(Path(folder).iterdir()) == [path]
        album = gather_album("", [(path.name, path), (names[0], path)])
    files = list(album.readers)
    assert all(file.isprintable() for file in files)
    listed = pd.DataFrame({"file": cells_of(text), "id": cells_of(text).shift(-1)})
    for matches in (
        match_by_name(files, STORED_IDS),
        match_by_manifest(Table(listed), files, STORED_IDS, None),
    ):
        matched = matches[matches["problem"].isna()]
        assert matched["id"].isin(STORED_IDS).all()
        assert matched["file"].isin(files).all()


def zipped(names, path):
    content = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(content, "w") as archive:
        for name in names:
            archive.writestr(zipfile.ZipInfo(name), "id\n1\n")
    path.write_bytes(content.getvalue())
    return path


ROLLS = [
    "id,price,date\n007,9000,2020-01-31\n8,$1.5,3/4/21\n",
    "Elm\n\nPIN;Wohnfläche;Baujahr;Kaufpreis;Kaufdatum\n12/3;120,5;1960;350.000 €;31.01.2020",
    '--id=M+B|M\n--price=P\nM\tB\tP\tOwner\n1\t"2"\t9000\tX\n\t3\nTotal\t\t9000\t\n',
    "ID|Parcel Ref|Yr Sold|Mo Sold|SalePrice|Prior Sale Price|Prior Sale Date|Book|Page\n"
    "1|A1|2020|5|9000|7000|2010-05-20|1|2\n2|A2|2021|6|9500|||3|4\n3|A3|||||||\n",
    'map_lot,the_geom\n1-2,"POLYGON((0 0,2 2,2 0,0 2,0 0))"\n1-3,SRID=4326;POINT(1 1)\n',
    "pin,Tax Year,lon,lat,cond,valid,acres,pct good\n1,FY24,-93.1,42,G,Q,1.5,.8\n",
]
ROLL_WORDS = [
    *ROLES,
    *',;\t|"+=\r\n\x00\x1a\ufeff',
    *["\n--", "Year", "Sale ", "Prior ", " (2)", "Unnamed: 1", "Total", "sep=", "N/A", "1e999"],
    *["POINT EMPTY", "MULTIPOLYGON(", "GEOMETRYCOLLECTION(", "SRID=2263;", "nan", "9" * 30],
]
TARGETS = {
    "dates": Target(
        check_dates,
        [
            "2014-10-13\n20141013T000000\n2014-10-13 23:30:00-08:00",
            "10/13/2014 12:00:00 AM\n01/02/03",
            "Monday, October 13th, 2014\n13OCT2014:00:00:00\n13-Oct-14",
            "41925\n1413158400000\n960423\n1141013",
            "2,010-5\nFY 24\n2024-25\n5.2010",
        ],
        [
            *"-/.:, T٣²",
            "1680",
            "2199",
            "1900",
            "00",
            "31",
            "29",
            "feb",
            "déc",
            "pm",
            "utc",
            "9" * 9,
        ],
    ),
    "money": Target(
        check_money,
        [
            "$550,000.00\n(500)\n$ -\n12,50,000",
            "550.000,50 €\n1.250.000,- €\n120,5 m²",
            "1.225e+006\n85 %\n72.25° W\n1'234.5",
            "221.900\n1 234",
        ],
        [*".,-+eE$€%()' −٣²NS", "USD", "acres", "sq.ft", "000", "e99", "inf", "9" * 160],
    ),
    "headers": Target(check_headers, ROLLS, ROLL_WORDS),
    "rows": Target(check_rows, ROLLS, ROLL_WORDS),
    "grades": Target(
        check_grades,
        [
            "A=1,2;B=3,4;C=5,6,7\n1\n03\n4.0\n9",
            "A=Good,E;b=avg+;C=poor\nVERY_GOOD\nAverage +\n3 - Average\nFair;",
            "A=a\nc\na-\nB",
            "Q,00\nc1\nC3\nc9\nQualified - Improved\nU",
        ],
        [*"=;,.+-%#_ ٣²", "A=", "B=", "C=", "good", "poor", "vg", "000", "9" * 160],
    ),
    "names": Target(
        check_names,
        [
            "12_front.jpg\n007\n55-100/2024/IMG_1.HEIC\n12",
            "../../007.png\n/etc/roll.csv\n__MACOSX/._12.jpg\na\\12-3 (2).jpg",
            "x/roll.shp\nx/roll.dbf\nREADME.txt\n2004001003front.jpg",
            "roll.gdb/a.gdbtable\nroll.gdb/\nmore.zip\n2024-05-01 12.30.00.jpg",
            "https://me:pw@tiles.test:80/v1/{z}/{x}/{-y}.png?token=1&layers=a",
        ],
        [*"/\\.:-_ [@?#\n\x00é", "..", ".jpg", ".zip", ".gdb", ".csv", "://", "{key}", "a" * 130],
    ),
}
