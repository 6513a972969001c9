"""Imports a folder of photos or of ready-made aerial chips."""

from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from imagery.core.matching import match_by_manifest, match_by_name, picture_files
from imagery.core.pictures import MAX_PICTURE_BYTES, inspect_picture
from imagery.models import Photo, Tile
from imagery.services.storing import attach, save_file
from parcels.core.roles import CONDITIONS
from parcels.core.scale import conditions, named_scale
from parcels.core.sources import read_source
from parcels.core.table import ReadOptions
from parcels.core.text import listing
from parcels.models import Jurisdiction
from parcels.services.frames import parcel_keys
from parcels.services.grades import stored_scale
from parcels.services.importing.report import write_remarks
from parcelsight.errors import InputError
from parcelsight.parallel import side_by_side
from parcelsight.progress import track
from parcelsight.summary import Summary


def import_photos(
    *,
    jurisdiction: Jurisdiction,
    folder: Path,
    manifest: str | None = None,
    date_order: str | None = None,
) -> Summary:
    files, keys = picture_files(folder), parcel_keys(jurisdiction)
    if manifest is None:
        matches = match_by_name(files, keys.index.to_series()).assign(grade=None, taken=pd.NaT)
    else:
        table = read_source(manifest, ReadOptions())
        matches = match_by_manifest(table, files, keys.index.to_series(), date_order)
        matches["grade"] = _as_conditions(matches["grade"], jurisdiction)
    read, skipped = _read_files(jurisdiction, folder, matches, keys)
    photos = read[["parcel_id", "picture_id", "format", "source", "grade", "longitude", "latitude"]]
    photos = photos.assign(taken=read["taken"].fillna(pd.to_datetime(read["camera_date"])))
    return {
        "jurisdiction": jurisdiction.slug,
        "read": len(matches),
        **attach(jurisdiction=jurisdiction, model=Photo, views=photos),
        **skipped,
        "graded": int(photos["grade"].count()),
        "not_in_manifest": len(set(files) - set(matches["file"])) if manifest else None,
    }


def import_tiles(*, jurisdiction: Jurisdiction, folder: Path, taken: date | None = None) -> Summary:
    keys = parcel_keys(jurisdiction)
    matches = match_by_name(picture_files(folder), keys.index.to_series())
    read, skipped = _read_files(jurisdiction, folder, matches, keys)
    tiles = read[["parcel_id", "picture_id", "format", "source"]].assign(taken=taken)
    return {
        "jurisdiction": jurisdiction.slug,
        "read": len(matches),
        **attach(jurisdiction=jurisdiction, model=Tile, views=tiles),
        **skipped,
    }


def _as_conditions(grades: pd.Series, jurisdiction: Jurisdiction) -> pd.Series:
    """A, B and C mean themselves; other grades are the office's own, or say their meaning."""
    given = grades.dropna()
    if given.str.upper().isin(CONDITIONS).all():
        return grades.str.upper()
    for scale in (stored_scale(jurisdiction), named_scale(given.unique())):
        letters = conditions(grades, scale)["condition"]
        if letters.count() == len(given):
            return letters
    odd = given[~given.str.upper().isin(CONDITIONS)].unique()
    raise InputError(
        f"The manifest has the grades {listing(odd)}. Use A, B and C, or the grades of the "
        "jurisdiction's condition scale."
    )


def _read_files(
    jurisdiction: Jurisdiction, folder: Path, matches: pd.DataFrame, keys: pd.Series
) -> tuple[pd.DataFrame, Summary]:
    """The pictures that were saved, and an account of those that were not."""
    wanted = matches.loc[matches["problem"].isna(), "file"]
    saving = side_by_side(_save, (folder / name for name in wanted))
    saved = pd.DataFrame(list(track(saving, "Storing pictures", len(wanted))), wanted.index)
    matches = matches.combine_first(saved)
    problems = matches.loc[matches["problem"].notna(), ["file", "problem"]].astype("str")
    if len(problems) == len(matches):
        name, problem = problems.iloc[0]
        raise InputError(f"No picture in {folder} could be imported. {name}: {problem}")
    skipped = {
        "skipped": len(problems),
        "skipped_file": str(write_remarks(jurisdiction.slug, problems)) if len(problems) else None,
        "skipped_files": [
            {"reason": reason, "count": len(names), "files": listing(names, 5)}
            for reason, names in problems.groupby("problem")["file"]
        ],
    }
    read = matches[matches["problem"].isna()]
    return read.assign(parcel_id=read["id"].map(keys), source=read["file"]), skipped


def _save(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_PICTURE_BYTES:
            return {"problem": f"The file is larger than {MAX_PICTURE_BYTES // 2**20} MB."}
        file = inspect_picture(path.read_bytes())
    except InputError as error:
        return {"problem": str(error)}
    except OSError as error:
        return {"problem": f"The file cannot be opened: {error.strerror}."}
    return save_file(file) | {
        "camera_date": file.taken,
        "longitude": file.longitude,
        "latitude": file.latitude,
    }
