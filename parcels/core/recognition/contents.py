"""What a column's cells look like, judged from a sample so that a county takes no longer."""

from collections import Counter
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import pandas as pd

from parcels.core.dates import looks_like_date
from parcels.core.numbers import MIN_AMOUNT, DecimalMark, parse_numbers
from parcels.core.recognition.names import score_words
from parcels.core.table import Table
from parcels.core.text import SHAPE_START, as_text
from parcels.core.words import Words, words_of

SAMPLE_ROWS = 3000
# Fewer cells than this say little about a column.
MIN_TELLING = 20
MAX_BLANK_KEYS = 0.05
MAX_DATES_READ = 200
# An unknown word in this many names of a header says where the columns came from.
MIN_TAGGED = 4
Rows = TypeVar("Rows", pd.Series, pd.DataFrame)


def spread(rows: Rows, most: int = SAMPLE_ROWS) -> Rows:
    """Evenly spaced rows, as a sorted file's first ones are all alike."""
    return rows.iloc[:: len(rows) // most + 1]


class Column:
    """The evidence of one column. Each measure is taken when it is first asked for."""

    def __init__(self, cells: pd.Series, words: Words, decimal: DecimalMark) -> None:
        self.name, self.cells, self.words, self.decimal = str(cells.name), cells, words, decimal

    def named(self, role: str) -> float:
        return score_words(self.words, role)

    @cached_property
    def sample(self) -> pd.Series:
        """The same rows in every column."""
        return spread(self.cells)

    @cached_property
    def text(self) -> pd.Series:
        """Filled cells."""
        filled = self.sample.dropna()
        if len(filled) < MIN_TELLING and len(self.sample) < len(self.cells):
            filled = spread(self.cells.dropna())
        return as_text(filled)

    @cached_property
    def numbers(self) -> pd.Series:
        """The filled cells as numbers, missing where they are none."""
        return parse_numbers(self.text, self.decimal)

    @cached_property
    def amounts(self) -> pd.Series:
        """The sample as money or an area, in which 250.000 is no 250."""
        return parse_numbers(self.sample, self.decimal, MIN_AMOUNT)

    @cached_property
    def is_numeric(self) -> bool:
        return bool(self.numbers.notna().mean() >= 0.5)

    @cached_property
    def distinct(self) -> int:
        return self.text.nunique()

    @property
    def is_telling(self) -> bool:
        return len(self.text) >= MIN_TELLING

    @property
    def filled(self) -> float:
        return float(self.sample.notna().mean())

    @cached_property
    def dates(self) -> float:
        """The share of dates. Zeros are how a roll leaves a date out."""
        text = spread(self.text[~self.text.str.fullmatch(r"[0/.: -]+")], MAX_DATES_READ)
        return float(text.map(looks_like_date).mean()) if len(text) else 1

    def share(self, pattern: str) -> float:
        """Of the filled cells, those that begin with a pattern."""
        return float(self.text.str.match(pattern).mean()) if len(self.text) else 0

    @cached_property
    def holds_shapes(self) -> bool:
        return self.cells.dtype == "str" and self.share(SHAPE_START) > 0.5

    @cached_property
    def counts_rows(self) -> bool:
        if len(self.cells) < 3 or (first := as_text(self.cells.head(1)).item()) not in ("0", "1"):
            return False
        counter = pd.Series(range(int(first), int(first) + len(self.cells)), self.cells.index)
        return as_text(self.sample).equals(as_text(spread(counter)))

    @property
    def is_row_counter_by_name(self) -> bool:
        meanings = self.words.meanings - {"id", "number", "name"}
        is_named = meanings and meanings <= {"counter", "row"} and not self.words.unknown
        if not is_named or self.filled < 1:
            return False
        # Files that were put together keep their own counts.
        steps = pd.to_numeric(as_text(self.cells.head(SAMPLE_ROWS)), errors="coerce").diff()
        return self.distinct == len(self.text) or bool((steps == 1).mean() > 0.9)

    @property
    def is_row_counter(self) -> bool:
        """Whether it numbers the file's rows, and so says nothing of a parcel or a sale."""
        return self.is_row_counter_by_name or (len(self.cells) >= MIN_TELLING and self.counts_rows)

    @property
    def holds_keys(self) -> bool:
        """Codes that mostly differ. A parcel that sold twice repeats its own."""
        return (
            self.filled >= 1 - MAX_BLANK_KEYS
            and self.distinct >= 0.75 * len(self.text)
            and not self.counts_rows
            and self.share(r"[\w ./-]*\d[\w ./-]*$") == 1
        )

    def holds_unique_codes(self, is_named_as_key: bool) -> bool:
        """Whether all differ, and they are neither amounts nor dates."""
        if self.text.empty or self.filled < 1 - MAX_BLANK_KEYS or not self.text.is_unique:
            return False
        if self.share(r"\d+$") == 1:
            # Money and areas vary in length and are seldom this long.
            lengths = self.text.str.len()
            return is_named_as_key or (lengths.nunique() == 1 and lengths.iloc[0] >= 8)
        return (
            self.share(r"[\w./-]*\d[\w./-]*$") == 1
            and self.share(r"-?\d*\.?\d+(?:e-?\d+)?$") < 0.5
            and self.dates < 1
        )


def columns_of(table: Table, decimal: DecimalMark) -> dict[str, Column]:
    words = {name: words_of(name) for name in table.cells}
    uses = Counter(word for each in words.values() for word in set(each.unknown))
    readable = decimal if decimal.mark else DecimalMark(".")
    return {
        name: Column(
            table.cells[name],
            replace(each, unknown=tuple(w if uses[w] < MIN_TAGGED else "" for w in each.unknown)),
            readable,
        )
        for name, each in words.items()
    }
