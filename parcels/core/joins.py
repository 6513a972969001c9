"""Finds the column, or the columns together, by which a table's rows name another file's keys."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd

from parcels.core.keys import MAX_PARTS, KeyIndex, in_parts
from parcels.core.mapping import evaluate_each
from parcels.core.numbers import DecimalMark
from parcels.core.recognition.contents import Column, spread
from parcels.core.recognition.identity import id_parts
from parcels.core.recognition.names import LIKELY
from parcels.core.recognition.search import Search
from parcels.core.table import Table
from parcels.core.text import as_code

MIN_RATE = 0.5
# Small numbers match something in any numbered file, so a join must beat chance by this much.
MIN_LEAD = 0.25
MAX_COLUMNS_COMBINED = 24
MAX_LAYER_KEYS = 5
# A shorter key is tried after a longer one where it finds this share of the rows more.
MIN_GAIN = 0.002
_NO_KEYS = {"other", "prior", "parent", "tieback", "area", "value", "price", "date", "year", "zip"}


@dataclass(frozen=True)
class Join:
    expression: str
    # The share of the rows that find a key, and how many keys they find, in a sample.
    rate: float
    found: int


def find_join(
    table: Table, keys: KeyIndex, ignored: Collection[str] = (), rows: int | None = None
) -> Join | None:
    """The expression that finds most keys, if it clearly matches.

    Either most rows find a key, or most keys are found. `rows` counts the whole of a table that
    is only a sample.
    """
    rows = rows or len(table.cells)
    sample = Table(spread(table.cells))
    search = Search(sample, {}, ignored, DecimalMark("."))
    columns = [each for each in search.free.values() if _may_be_key(each)]
    if keys.keys.empty or not columns:
        return None
    tried = [[each] for each in columns if each.distinct >= 0.2 * len(each.text)]
    # The likelier name goes first, and so wins a tie.
    tried.sort(key=lambda parts: -_key_score(parts[0]))
    named = [each for each in id_parts(search) if not each.text.empty]
    tried += [named[:count] for count in range(len(named), 1, -1)]
    tried += _combinations(columns, keys)
    joins = []
    for parts in tried:
        is_named = (
            _key_score(parts[0]) >= LIKELY if len(parts) == 1 else parts == named[: len(parts)]
        )
        join = _measured(sample, parts, keys, is_named)
        reach = join.found * rows / len(sample.cells) / len(keys.keys)
        is_wide = join.rate >= MIN_RATE or min(reach, join.rate * rows / len(keys.keys)) >= MIN_RATE
        if is_wide and (is_named or _chance(parts, keys) <= join.rate * (1 - MIN_LEAD) - 0.05):
            joins.append(join)
    return max(joins, key=lambda join: (join.found, join.rate), default=None)


def join_layer(
    layer: Table, accounts: Table, ignored: Collection[str] = (), rows: int | None = None
) -> tuple[str, Join] | None:
    """The column of an outline layer that the accounts name, and how they name it."""
    columns = Search(layer, {}, (), DecimalMark(".")).columns.values()
    keys = [each for each in columns if _may_be_key(each) and each.distinct >= len(each.text) / 2]
    joins = [
        (column.name, join)
        for column in sorted(keys, key=lambda each: -_key_score(each))[:MAX_LAYER_KEYS]
        if not (column.counts_rows and _key_score(column) < 0.8)
        and (join := find_join(accounts, KeyIndex(as_code(column.cells)), ignored, rows))
    ]
    return max(joins, key=lambda pair: round(pair[1].rate, 2), default=None)


def _key_score(column: Column) -> float:
    return max(column.named("id"), column.named("map_id"))


def _may_be_key(column: Column) -> bool:
    return (
        not column.words.meanings & _NO_KEYS
        and not column.is_row_counter_by_name
        and column.share(r"\S.{0,39}$") > 0.9
        and column.share(r".*\d") > 0.5
        and column.share(r"-?\d*\.\d*[1-9]\d\d") < 0.5
    )


def _measured(sample: Table, parts: list[Column], keys: KeyIndex, is_named: bool) -> Join:
    """Units of a building often share the outline of their lot, which the shorter key names."""
    options: list[str] = []
    found = pd.Series(np.nan, sample.cells.index, dtype="str")
    for count in range(len(parts), min(len(parts), 2) - 1, -1):
        option = "+".join(each.name for each in parts[:count])
        wanted = as_code(evaluate_each(sample, option)[0])
        more = found.fillna(keys.match(wanted, fits_widths=is_named and not options))
        if not options or more.count() > found.count() + MIN_GAIN * len(found):
            options, found = [*options, option], more
    return Join("|".join(options), float(found.notna().mean()), found.nunique())


def _combinations(columns: list[Column], keys: KeyIndex) -> Iterator[list[Column]]:
    """Builds a key part by part, from the columns whose values begin most of the known keys."""
    if spread(keys.by_parts.index.to_series()).str.contains("-").mean() < 0.5:
        return
    split = [tuple(key.split("-")) for key in keys.by_parts.index]
    columns = sorted(columns, key=lambda each: -each.distinct)[:MAX_COLUMNS_COMBINED]
    values = {each: in_parts(as_code(each.sample)).fillna("").tolist() for each in columns}

    def begun(parts: list[Column], starts: set[tuple[str, ...]]) -> int:
        return len(starts.intersection(zip(*map(values.__getitem__, parts), strict=True)))

    starts = {key[:2] for key in split}
    pairs = sorted(map(list, permutations(columns, 2)), key=lambda pair: -begun(pair, starts))
    if not pairs:
        return
    parts = pairs[0]
    yield parts
    for length in range(3, MAX_PARTS + 1):
        starts = {key[:length] for key in split if len(key) >= length}
        longer = [[*parts, each] for each in columns if each not in parts]
        best = max(longer, key=lambda more: begun(more, starts), default=None)
        if best is None or not begun(best, starts):
            return
        yield (parts := best)


def _chance(parts: list[Column], keys: KeyIndex) -> float:
    """The rate of keys that look like the real ones and are wrong."""
    texts = [as_code(each.sample) for each in parts]
    if len(parts) == 1:
        moved = texts[0].str.replace(r"\d+$", lambda n: str(int(n[0]) + 37), regex=True)
        return float(keys.match(moved.where(moved != texts[0]), fits_widths=False).notna().mean())
    rng = np.random.default_rng(0)
    shuffled = texts[0]
    for text in texts[1:]:
        shuffled = (shuffled + "-" + rng.permutation(text.fillna("0").to_numpy())).astype("str")
    return float(keys.match(shuffled, fits_widths=False).notna().mean())
