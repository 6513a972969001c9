"""Which parcel each file in a folder shows, by its name or by a manifest."""

import re
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from parcels.core.dates import parse_dates
from parcels.core.membership import is_among
from parcels.core.table import Table
from parcels.core.text import as_code, as_text, match_ids, only_match

# An id ends at a separator, or where a word such as "front" follows its digits.
_ID_END = re.compile(r"(?<=[^\W_])(?=[\W_]|$)|(?<=\d)(?=[^\W\d_]{3})")
_TIME_STAMP = re.compile(
    r"(19|20)\d\d([-_.])[01]\d\2[0-3]\d(?:(?:[ _T-]| at )[0-2]?\d[-_.:]?[0-5]\d|(?!\d))"
)
# A zip, or a folder further out, may well be named for a year or a district.
SHORTEST_OUTER_ID = 5
NO_ID = "The name does not start with the id of a stored parcel."
_MANIFEST_NAMES = {
    "file": ["file", "filename", "photo", "image", "path"],
    "id": ["id", "parcel id", "parcel", "pin"],
    "grade": ["grade", "condition"],
    "taken": ["taken", "date taken", "date"],
}


def match_by_name(files: list[str], stored: pd.Series) -> pd.DataFrame:
    """`file`, `id`, `problem`, and in `matched_by` whether the name or a folder gave the id."""
    paths = [PurePosixPath(file) for file in files]
    by_name = _last_match([_possible_ids(path.stem) for path in paths], stored)
    parents = pd.Series([path.parent.name for path in paths], dtype="str")
    outer = pd.Series([path.parts[:-1] for path in paths]).explode().astype("str")
    outer = outer.str.replace(r"(?i)\.zip$", "", regex=True)
    by_parent = parents.where(is_among(parents, stored))
    trusted = is_among(outer, stored) & (outer.str.len() >= SHORTEST_OUTER_ID)
    by_folder = by_parent.fillna(outer.where(trusted).groupby(level=0).last())
    matches = pd.DataFrame({"file": files, "id": by_name.fillna(by_folder), "problem": None})
    matches["matched_by"] = np.where(by_name.notna(), "name", "folder")
    matches.loc[matches["id"].isna(), "problem"] = NO_ID
    torn = by_parent.notna() & (matches["id"] != by_parent)
    matches.loc[torn, "problem"] = "The name and the folder name different parcels. Use a manifest."
    return matches


def _possible_ids(stem: str) -> list[str]:
    """The starts of a name, shortest first. No part of a date or a time stamp is one."""
    stamp = _TIME_STAMP.match(stem)
    ends = (end.start() for end in _ID_END.finditer(stem))
    return [stem[:end] for end in ends if not stamp or end >= stamp.end()]


def _last_match(choices: list[list[str]], stored: pd.Series) -> pd.Series:
    return match_ids(pd.Series(choices).explode().astype("str"), stored).groupby(level=0).last()


def match_by_manifest(
    manifest: Table, files: list[str], stored: pd.Series, date_order: str | None
) -> pd.DataFrame:
    """`file`, `id`, `problem`, `matched_by`, `grade` and `taken`, for each row of the manifest."""
    columns = {
        role: next(filter(None, map(manifest.find_column, names)), None)
        for role, names in _MANIFEST_NAMES.items()
    }
    blank = pd.Series(index=manifest.cells.index, dtype="str")
    named, ids = (
        as_code(manifest.cells[columns[r] or manifest.require_column(r)]) for r in ("file", "id")
    )
    grades, dates = (
        manifest.cells[columns[r]] if columns[r] else blank for r in ("grade", "taken")
    )
    found = _find_files(named, files)
    taken, _ = parse_dates(dates, date_order)
    matches = pd.DataFrame(
        {
            "file": found.fillna(named),
            "id": match_ids(ids, stored),
            "grade": as_text(grades),
            "taken": taken,
            "matched_by": "manifest",
        }
    )
    problems = pd.Series(index=matches.index, dtype="str")
    problems[dates.notna() & taken.isna()] = "The manifest's date cannot be read."
    problems[matches["id"].isna()] = "The manifest's id is not that of a stored parcel."
    problems[found.isna()] = "The folder has no such picture."
    malformed = pd.DataFrame(
        {"problem": {row: reason for row, (reason, _) in manifest.malformed.items()}}
    )
    matches = pd.concat([matches.assign(problem=problems), malformed.astype("str")])
    rows = "manifest row " + matches.index.to_series().astype("str")
    return matches.assign(file=matches["file"].fillna(rows)).reset_index(drop=True)


def _find_files(named: pd.Series, files: list[str]) -> pd.Series:
    """Only files seen in the folder can match, so a manifest cannot reach outside it."""
    present = pd.Series(files, files, dtype="str")
    wanted = named.str.replace("\\", "/", regex=False).str.removeprefix("./")
    found = wanted.where(is_among(wanted, present))
    for spelling in (r"^$", r".*\.zip/", r".*/", r".*/|\.\w{3,4}$"):
        keys, asked = (
            x.str.lower().str.replace(spelling, "", regex=True) for x in (present, wanted)
        )
        found = found.fillna(only_match(asked, present, keys))
    return found
