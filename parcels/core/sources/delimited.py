"""CSV and TSV files, plain or gzipped."""

import codecs
import csv
import gzip
import io
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pandas as pd
from bs4 import UnicodeDammit

from parcels.core.sources.header import SEARCH_ROWS, header_position, label_count, require_header
from parcels.core.table import MAX_BYTES, ReadOptions, Table, check_bytes, check_size, make_table
from parcelsight.errors import InputError

SEPARATORS = ",;\t|"
BATCH_ROWS = 20_000
SAMPLE_CHARACTERS = 1_000_000
# An outline written as WKT can be megabytes long.
csv.field_size_limit(64 * 2**20)


def read_delimited(path: Path, options: ReadOptions) -> Table:
    return parse_delimited(_read_bytes(path), path.name, options.encoding)


def parse_delimited(data: bytes, name: str, encoding: str | None = None) -> Table:
    if not data:
        raise InputError(f"{name} is empty.")
    text = _decode(data, name, encoding).removesuffix("\x1a")
    sample = text[:SAMPLE_CHARACTERS]
    if sample.count("\x00") > len(sample) // 20:
        raise InputError(f"{name} is not plain text. If it is UTF-16, add --encoding utf-16-le.")
    separator = max(SEPARATORS, key=lambda candidate: _fit(_first_rows(sample, candidate)))
    first_rows = _first_rows(sample, separator)
    position = require_header(first_rows, name)
    header = first_rows[position]
    check_size(0, len(header))

    rows = islice(_numbered_rows(text, separator, name, position), position + 1, None)
    batches = [_frame({}, header)]
    misfits: dict[int, list[str]] = {}
    while batch := dict(islice(rows, BATCH_ROWS)):
        check_size(max(batch), len(header))
        misfits |= {n: batch.pop(n) for n, row in list(batch.items()) if len(row) != len(header)}
        batches.append(_frame(batch, header))
    cells = pd.concat(batches)
    mended, malformed = _sort_misfits(misfits, header, cells, separator)
    last = max(malformed, default=0)
    is_last_row = last > max([*mended, *cells.index[-1:]], default=0)
    if is_last_row and len(misfits[last]) < len(header) and not text.endswith(("\n", "\r")):
        raise InputError(
            f"{name} is cut off: it ends in the middle of row {last}, after "
            f"{len(misfits[last])} of {len(header)} fields. Export or copy it again."
        )
    cells = pd.concat([cells, _frame(mended, header)]).sort_index().set_axis(header, axis="columns")
    cells.index = cells.index.astype("int64")
    # Semicolons are what a spreadsheet writes where the comma may mark decimals.
    usual_mark = None if separator == ";" else "."
    return make_table(cells, malformed=malformed, usual_decimal_mark=usual_mark, is_text=True)


def _read_bytes(path: Path) -> bytes:
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    data = bytearray()
    try:
        with gzip.open(path) as file:
            while len(data) <= MAX_BYTES and (block := file.read(2**24)):
                data += block
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path.name} is cut off or damaged: {error}.") from error
    check_bytes(len(data), path.name)
    return bytes(data)


def _decode(data: bytes, name: str, encoding: str | None) -> str:
    if encoding is None:
        return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    try:
        return codecs.decode(data, encoding).removeprefix("\ufeff")
    except (LookupError, ValueError) as error:
        raise InputError(f"{name} cannot be read with --encoding {encoding}: {error}.") from error


def _first_rows(sample: str, separator: str) -> list[list[str]]:
    lines = io.StringIO(sample, newline="")
    return list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), SEARCH_ROWS))


def _fit(rows: list[list[str]]) -> float:
    """How well a separator explains a file: many labels, and rows as wide as the header."""
    position = header_position(rows)
    if not rows or len(rows[position]) < 2:
        return 0
    header, body = rows[position], [row for row in rows[position + 1 :] if row]
    fitting = sum((len(row) == len(header)) + (len(row) > 1) for row in body)
    # A remark can hold separators too, so of two likely headers the earlier wins.
    return label_count(header) * (0.1 + fitting) / (1 + position / 4)


def _numbered_rows(
    text: str, separator: str, name: str, header_at: int
) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(text, newline="")
    record: list[str] = []

    def remembered_lines() -> Iterator[str]:
        for line in lines:
            record.append(line)
            yield line

    reader = csv.reader(remembered_lines(), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    while True:
        number += 1
        record.clear()
        try:
            yield number, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            # Text after a closing quote is harmless on one line. An open quote swallows rows.
            if number > header_at + 1 and (len(record) > 1 or record[0].count('"') % 2):
                raise InputError(
                    f"{name} is cut off or damaged: a quotation mark in row {number} is never "
                    "closed. Export or copy it again."
                ) from error
            yield number, next(csv.reader(record, delimiter=separator, skipinitialspace=True))


def _frame(rows: dict[int, list[str]], header: list[str]) -> pd.DataFrame:
    return pd.DataFrame(
        list(rows.values()), index=list(rows), columns=range(len(header)), dtype="str"
    )


def _sort_misfits(
    misfits: dict[int, list[str]], header: list[str], fitting: pd.DataFrame, separator: str
) -> tuple[dict[int, list[str]], dict[int, tuple[str, str]]]:
    """Mends the rows that differ from the header only by empty fields at the end."""
    width = len(header)
    named_width = max(position for position, cell in enumerate(header, 1) if cell.strip())
    filled = {n: row for n, row in misfits.items() if any(cell.strip() for cell in row)}
    short = [row for row in filled.values() if 1 < len(row) < width]
    ends_are_dropped = (
        len(short) > 1
        and all(row[-1] for row in short)
        and not (fitting[width - 1].eq("") & fitting[0].ne("")).any()
    )
    # A stray separator inside a text lengthens a row too, but only the odd one.
    ends_are_padded = sum(len(row) > width for row in filled.values()) > len(fitting)
    mended, malformed = {}, {}
    for number, row in filled.items():
        if len(row) > width:
            harmless = ends_are_padded and not "".join(row[width:]).strip()
        else:
            harmless = len(row) >= named_width or (ends_are_dropped and len(row) > 1)
        if harmless:
            mended[number] = (row + [""] * width)[:width]
        else:
            reason = f"The row has {len(row)} fields and the header has {width}."
            malformed[number] = (reason, separator.join(row))
    return mended, malformed
