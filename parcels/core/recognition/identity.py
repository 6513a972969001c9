"""Finds the column, or the columns together, that identify a parcel."""

import pandas as pd

from parcels.core.recognition.contents import MIN_TELLING, Column
from parcels.core.recognition.names import LIKELY, SURE
from parcels.core.recognition.search import TIE, Search, doubt
from parcels.core.text import as_text, squash, unpunctuated

# Repeats stand together in a sorted file, so they are counted in a run of rows.
RUN_ROWS = 50_000
MIN_ROWS_TO_ASK = 5
# Sales and buildings repeat a parcel, but parts that tell fewer rows apart are not its whole id.
MIN_DISTINCT_SHARE = 0.4
MAX_PARTS_APART = 2
_KEY_WORDS = {"id", "number", "code", "pin", "account"}


def find_id(search: Search) -> None:
    """By name. Of sure names, the one that tells most parcels apart is the account's."""
    found = search.ranked("id")
    sure = [each for each in found if search.score(each, "id") >= SURE - TIE]
    parts = [] if sure and _distinct(sure[:1]) >= 0.9 * _run_length(sure[0]) else id_parts(search)
    if sure:
        needs_parts = parts and (sure[0] in parts or _distinct(sure[:1]) < 0.5 * _distinct(parts))
    else:
        needs_parts = parts and not (found and found[0].holds_keys)
    if needs_parts:
        return search.give("id", *parts)
    if not (rivals := sure or found):
        return None
    if not sure:
        rivals = [each for each in rivals if not each.counts_rows] or rivals
    most = max(_distinct([each]) for each in rivals)
    rivals = [each for each in rivals if _distinct([each]) >= 0.98 * most]
    tied = [e for e in rivals if search.score(e, "id") > search.score(rivals[0], "id") - TIE]
    tied = [each for each in tied if not each.counts_rows] or tied
    if not all(_are_one_key(tied[0], other) for other in tied[1:]):
        doubt("id", [each.name for each in tied])
    if sure or not tied[0].counts_rows or not _replace_row_counter(search):
        search.give("id", tied[0])
    return None


def find_unnamed_id(search: Search) -> None:
    """A column of codes that all differ is the id if its name hints so, and else a doubt."""
    codes = [
        each
        for each in search.free.values()
        if not each.is_row_counter
        and not each.words.meanings & {"counter", "sale", "deed"}
        and each.holds_unique_codes(_is_named_as_key(each))
    ]
    hinted = [each for each in codes if _is_named_as_key(each)]
    if len(hinted) == 1:
        search.give("id", hinted[0])
    elif codes and len(search.table.cells) >= MIN_ROWS_TO_ASK:
        doubt("id", [each.name for each in hinted or codes], "or --column id= if the file has none")


def find_map_key(search: Search) -> None:
    """Outlines without facts are accounts only under a key that is surely the account's."""
    named = search.playing("id")
    if named and (named.named("id") >= SURE - TIE or not search.roles.get("map_id")):
        return
    if "id" not in search.roles and not search.roles.get("map_id"):
        keys = (c for c in search.free.values() if c.holds_keys and not c.is_row_counter)
        search.give("map_id", next((c for c in keys if c.share(r"\d*\.\d{3}") < 0.5), None))
    elif parts := search.roles.pop("id", None):
        search.roles.setdefault("map_id", parts)


def id_parts(search: Search) -> list[Column]:
    """Such as borough, block and lot, in the file's order, if together they tell parcels apart."""
    order = list(search.columns)
    kinds = {
        kind: [each for each in search.free.values() if _is_part(each, kind)]
        for kind in ("borough", "map", "block", "lot", "lot_suffix", "district")
    }
    named = {each.name: each for kind in ("map", "block", "lot") for each in kinds[kind]}
    # The parts of one key stand together, apart from such as the lot of a subdivision's plat.
    runs: list[dict[str, Column]] = []
    for place, name in enumerate(order):
        if name in named:
            if not (runs and runs[-1].keys() & order[max(place - MAX_PARTS_APART, 0) : place]):
                runs.append({})
            runs[-1][name] = named[name]
    parts = max(runs, key=lambda run: (len(run) > 1, _distinct([*run.values()])), default={})
    parts = parts if len(parts) > 1 else named
    if len(parts) < 2 or not (kinds["lot"] or (kinds["map"] and kinds["block"])):
        return []
    # A unit is part of the id where it stands beside the lot, and else part of the address.
    for each in kinds["lot_suffix"]:
        before = reversed(order[: order.index(each.name)])
        if next((n for n in before if not search.columns[n].text.empty), None) in parts:
            parts[each.name] = each
    # A file of one borough must not share its ids with another's.
    parts |= {each.name: each for each in kinds["borough"][:1]}
    for each in kinds["district"]:
        if _distinct([*parts.values(), each]) > 1.02 * _distinct([*parts.values()]):
            parts[each.name] = each
    found = sorted(parts.values(), key=lambda each: order.index(each.name))
    return found if _distinct(found) >= MIN_DISTINCT_SHARE * _run_length(found[0]) else []


def _is_part(column: Column, kind: str) -> bool:
    if column.named(kind) < LIKELY:
        return False
    if column.text.empty:
        return kind == "lot_suffix"
    return kind in ("borough", "district") or column.share(r"\S{1,20}$") > 0.9


def _run_length(column: Column) -> int:
    return min(len(column.cells), RUN_ROWS)


def _distinct(parts: list[Column]) -> int:
    run = pd.concat([each.cells.head(RUN_ROWS) for each in parts], axis="columns")
    return len(run.dropna(how="all").drop_duplicates())


def _are_one_key(first: Column, second: Column) -> bool:
    """Whether they are spelled alike, or enough rows show that they name the same parcels."""
    if unpunctuated(first.text).equals(unpunctuated(second.text)):
        return True
    pairs = _distinct([first, second])
    return pairs >= MIN_TELLING and pairs <= 1.02 * _distinct([first])


def _is_named_as_key(column: Column) -> bool:
    meanings = column.words.meanings
    return bool(meanings & _KEY_WORDS) and not meanings & {"zip", "street", "house"}


def _replace_row_counter(search: Search) -> bool:
    """A bare `ID` of 1, 2, 3… means another parcel in each file, so a map's key beats it."""
    key = search.playing("map_id") or search.best("map_id")
    if key is None or squash(key.name) == "mapid":
        return False
    keys = as_text(key.cells)
    return bool(keys.notna().all() and keys.is_unique)
