"""Which parcel each file in a folder shows, by its name or by a manifest."""

import re
from pathlib import Path, PurePosixPath

import pandas as pd

from imagery.core.pictures import SUFFIXES
from parcels.core.dates import parse_dates
from parcels.core.table import Table
from parcels.core.text import as_code, as_text, match_ids, only_match
from parcelsight.errors import InputError

# An id ends at a separator, or where a word such as "front" follows its digits.
_ID_END = re.compile(r"(?<=[^\W_])(?=[\W_]|$)|(?<=\d)(?=[^\W\d_]{3})")
_MANIFEST_NAMES = {
    "file": ["file", "filename", "photo", "image", "path"],
    "id": ["id", "parcel id", "parcel", "pin"],
    "grade": ["grade", "condition"],
    "taken": ["taken", "date taken", "date"],
}


def picture_files(folder: Path) -> list[str]:
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    names = (
        path.relative_to(folder) for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES
    )
    visible = sorted(
        n.as_posix() for n in names if not any(p.startswith((".", "__MACOSX")) for p in n.parts)
    )
    if not visible:
        raise InputError(f"{folder} holds no pictures ({', '.join(sorted(SUFFIXES))}).")
    return visible


def match_by_name(files: list[str], stored: pd.Series) -> pd.DataFrame:
    """`file`, `id` and `problem`. The longest id that starts a name wins, else the folder's."""
    paths = [PurePosixPath(file) for file in files]
    starts = pd.Series([[p.stem[: end.start()] for end in _ID_END.finditer(p.stem)] for p in paths])
    by_name = match_ids(starts.explode().astype("str"), stored).groupby(level=0).last()
    folders = pd.Series([path.parent.name for path in paths], dtype="str")
    by_folder = folders.where(folders.isin(stored))
    matches = pd.DataFrame({"file": files, "id": by_name.fillna(by_folder), "problem": None})
    matches.loc[matches["id"].isna(), "problem"] = (
        "The name does not start with the id of a stored parcel."
    )
    torn = by_folder.notna() & (matches["id"] != by_folder)
    matches.loc[torn, "problem"] = "The name and the folder name different parcels. Use a manifest."
    return matches


def match_by_manifest(
    manifest: Table, files: list[str], stored: pd.Series, date_order: str | None
) -> pd.DataFrame:
    """`file`, `id`, `problem`, `grade` and `taken`, for each row of the manifest."""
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
    found = wanted.where(wanted.isin(present))
    for spelling in (r"^$", r".*/", r".*/|\.\w{3,4}$"):
        keys, asked = (
            x.str.lower().str.replace(spelling, "", regex=True) for x in (present, wanted)
        )
        found = found.fillna(only_match(asked, present, keys))
    return found
