"""CSV and TSV files, plain or gzipped."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from parcels.core import limits
from parcels.core.sources.header import SEARCH_ROWS, header_position, label_count, require_header
from parcels.core.sources.ragged_rows import RowFitter
from parcels.core.sources.text_bytes import likely_encoding, read_text_bytes
from parcels.core.table import ReadOptions, Table, make_table
from parcelsight.errors import InputError

SEPARATORS = ",;\t|"
BATCH_ROWS = 20_000
SAMPLE_CHARACTERS = 1_000_000
# An outline written as WKT can be megabytes long.
csv.field_size_limit(limits.LINE_BYTES.most)


def read_delimited(path: Path, options: ReadOptions) -> Table:
    packed_bytes = options.packed_bytes or path.stat().st_size
    return parse_delimited(read_text_bytes(path, packed_bytes), path.name, options.encoding)


def parse_delimited(data: bytes, name: str, encoding: str | None = None) -> Table:
    if not data:
        raise InputError(f"{name} is empty.")
    # Zeros are the rest of a wide character, and the other byte ends a file from DOS.
    is_ended = data[-8:].rstrip(b"\x00\x1a").endswith((b"\n", b"\r"))
    try:
        with _open_text(data, encoding) as text:
            del data
            fitter = _read_rows(text, name)
    except UnicodeError as error:
        raise InputError(f"{name} cannot be read with --encoding {encoding}.") from error
    malformed, cut_length = fitter.settle()
    if cut_length and not is_ended:
        raise InputError(
            f"{name} is cut off: it ends in the middle of row {max(malformed)}, after "
            f"{cut_length} of {fitter.width} fields. Export or copy it again."
        )
    # Semicolons are what a spreadsheet writes where the comma may mark decimals.
    usual_mark = None if fitter.separator == ";" else "."
    return make_table(
        fitter.take_cells(), malformed=malformed, usual_decimal_mark=usual_mark, is_text=True
    )


def _open_text(data: bytes, stated: str | None) -> io.TextIOWrapper:
    """Decodes as it is read, since a county's roll is large as one string."""
    # The mark may stand before text that is not UTF-8, as when files have been joined.
    data = data.removeprefix(codecs.BOM_UTF8)
    encoding, errors = (stated, "strict") if stated else (likely_encoding(data), "replace")
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding, errors, newline="")
    except LookupError as error:
        raise InputError(f"--encoding {encoding} is unknown. Write it as cp1250.") from error


def _read_rows(text: io.TextIOWrapper, name: str) -> RowFitter:
    sample = text.read(SAMPLE_CHARACTERS).removeprefix("\ufeff")
    if sample.count("\x00") > len(sample) // 20:
        raise InputError(f"{name} is not plain text. If it is UTF-16, add --encoding utf-16-le.")
    separator = max(SEPARATORS, key=lambda candidate: _fit(_first_rows(sample, candidate)))
    first_rows = _first_rows(sample, separator)
    position = require_header(first_rows, name)
    fitter = RowFitter(first_rows[position], separator)
    text.seek(0)
    lines = chain([text.readline().removeprefix("\ufeff")], text)
    rows = islice(
        _numbered_rows(lines, separator, name, position, fitter.width), position + 1, None
    )
    while batch := dict(islice(rows, BATCH_ROWS)):
        limits.check_table(max(batch) - position - 1, fitter.width, name)
        fitter.add(batch)
    return fitter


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
    lines: Iterable[str], separator: str, name: str, header_at: int, width: int
) -> Iterator[tuple[int, list[str]]]:
    record: list[str] = []

    def remembered_lines() -> Iterator[str]:
        for line in lines:
            record.append(line)
            yield line.removesuffix("\x1a")

    reader = csv.reader(remembered_lines(), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    while True:
        record.clear()
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error:
            row = None
        if len(record) > 1 and (swallowed := _swallowed_rows(record, separator, width)):
            yield from enumerate(swallowed, start=number + 1)
            number += len(swallowed)
            continue
        number += 1
        if row is None:
            # Text after a closing quote is harmless on one line. An open quote swallows rows.
            if number > header_at + 1 and (len(record) > 1 or record[0].count('"') % 2):
                raise InputError(
                    f"{name} is cut off or damaged: a quotation mark in row {number} is never "
                    "closed. Export or copy it again."
                )
            row = next(csv.reader(record, delimiter=separator, skipinitialspace=True))
        yield number, row


def _swallowed_rows(lines: list[str], separator: str, width: int) -> list[list[str]]:
    """The lines between two stray quotation marks as rows, if each is one without its quotes.

    The lines of a real cell seldom have as many separators as the header, nor begin alike.
    """
    rows = [
        line.rstrip("\r\n").split(separator)
        if line.count('"') % 2
        else next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        for line in lines
    ]
    whole = [row for row in rows if len(row) >= width > 1 and row[0].strip()]
    starts = {row[0].lstrip('" ')[:1].isdigit() for row in whole}
    is_each_a_row = len(whole) == sum(map(bool, map(str.strip, lines))) and len(starts) == 1
    return rows if len(whole) > 1 and (is_each_a_row or len(whole) > max(len(rows) / 2, 3)) else []
