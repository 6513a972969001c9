import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parcels.core.sources import read_source
from parcels.core.sources.delimited import parse_delimited
from parcels.core.table import ReadOptions
from parcelsight.errors import InputError

CLEAN = "id,address,price\n007,Hauptstraße 1,100\n008,Café €,200\n"
ROWS = [["007", "Hauptstraße 1", "100"], ["008", "Café €", "200"]]


def read(path):
    return read_source(str(path), ReadOptions())


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.rstrip(),
        CLEAN.replace("é ", "e\u0301\u00a0").replace("100", "\uff1100"),
        "Town of Elm, 2024\n\n" + CLEAN,
        "Unnamed: 0,Unnamed: 1,Unnamed: 2\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("00\n", "00,\n"),
        CLEAN.replace("007", '="007"'),
    ],
)
def test_files_as_people_save_them(write, text):
    table = read(write(text))
    assert list(table.cells) == ["id", "address", "price"]
    assert table.cells.to_numpy().tolist() == ROWS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_encodings_need_no_option(write, encoding):
    assert read(write(CLEAN, encoding=encoding)).cells.to_numpy().tolist() == ROWS
    assert (
        read(write(gzip.compress(CLEAN.encode(encoding)), "a.csv.gz")).cells.to_numpy().tolist()
        == ROWS
    )


@pytest.mark.parametrize(("encoding", "message"), [("ascii", "cannot be read"), ("x", "unknown")])
def test_a_wrong_encoding_is_named(encoding, message):
    with pytest.raises(InputError, match=message):
        parse_delimited(CLEAN.encode(), "a.csv", encoding)


def test_rows_keep_the_numbers_that_a_spreadsheet_shows(write):
    table = read(write("Title\n\nid,a,b\n1,2,3\n\n4,5\n7,8,9,10\n5,6,7\n"))
    assert table.cells.index.tolist() == [4, 8]
    assert {row: reason for row, (reason, _) in table.malformed.items()} == {
        6: "The row has 2 fields and the header has 3.",
        7: "The row has 4 fields and the header has 3.",
    }


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (CLEAN + "009,Elm", "a.csv", "cut off: it ends in the middle of row 4"),
        (CLEAN + '009,"Elm', "a.csv", "row 4 is never closed"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "a.csv.gz", "cut off"),
        ("", "a.csv", "is empty"),
        ("id,price\n", "a.csv", "has no rows"),
        ("1,2,3\n4,5,6\n", "a.csv", "no header row"),
        (",".join(f"c{n}" for n in range(1001)) + "\n", "a.csv", "1,000 columns"),
        (CLEAN, "a.docx", "not a kind of file"),
    ],
)
def test_broken_files_are_refused_with_the_cause(write, content, name, message):
    with pytest.raises(InputError, match=message):
        read(write(content, name))


@given(
    st.lists(st.text(st.sampled_from('ab1,;\t|"\né'), min_size=1), min_size=1),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives_any_separator(texts, separator):
    notes, file = [f"<{text}>" for text in texts], io.StringIO()
    csv.writer(file, delimiter=separator).writerows(
        [["id", "note", "area"], *([n, x, 5] for n, x in enumerate(notes))]
    )
    assert parse_delimited(file.getvalue().encode(), "a.csv").cells["note"].tolist() == notes


def test_a_byte_order_mark_before_text_that_is_not_utf8(write):
    table = read(write(b"\xef\xbb\xbf" + CLEAN.encode("cp1252")))
    assert (table.cells.columns[0], table.cells.to_numpy().tolist()) == ("id", ROWS)


@pytest.mark.parametrize("separator", ",\t|")
@pytest.mark.parametrize("later", ['LOT 4 LESS 8"', '6" OF LOT 4', "LOT 4"])
def test_stray_quotation_marks_swallow_no_row(separator, later):
    legal = ["LOT 1", '"OAK ACRES', "LOT 3", later, "LOT 5"]
    text = "id,legal,area\n" + "".join(f"{n},{each},900\n" for n, each in enumerate(legal))
    cells = parse_delimited(text.replace(",", separator).encode(), "a.txt").cells
    assert cells["legal"].to_dict() == dict(enumerate(legal, start=2))


@pytest.mark.parametrize("name", ["Decade_{}", "Market {}", "Jan {}", "{}-01-31"])
def test_years_in_the_header(name):
    header = ",".join(name.format(year) for year in range(1990, 2000))
    assert len(parse_delimited(f"id,{header}\n1{',0' * 10}\n".encode(), "a.csv").cells) == 1
