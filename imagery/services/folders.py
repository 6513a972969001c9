"""Imports photos or ready-made aerial chips from a folder, a zip or an upload."""

from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from imagery.core.addresses import address_names, match_by_address
from imagery.core.aerial.scales import DEFAULT_PIXELS, Scale, check_scales
from imagery.core.albums import Album, open_album
from imagery.core.matching import match_by_manifest, match_by_name
from imagery.core.pictures import inspect_picture
from imagery.models import Photo, Tile
from imagery.services.locating import are_far, match_by_place
from imagery.services.setting_aside import set_aside_untelling
from imagery.services.storing import FILE_COLUMNS, attach, camera_columns, save_file
from parcels.core.roles import CONDITIONS
from parcels.core.scale import conditions, named_scale
from parcels.core.sources import read_source
from parcels.core.table import ReadOptions
from parcels.core.text import listing
from parcels.models import Import, Jurisdiction, Topic
from parcels.services.audit import Actor, record
from parcels.services.frames import parcel_keys
from parcels.services.grades import stored_scale
from parcels.services.importing.history import begin_import, recording
from parcels.services.importing.report import write_remarks
from parcels.services.jurisdictions import writing
from parcelsight.database.large_reads import read_large_frame
from parcelsight.errors import InputError
from parcelsight.parallel import side_by_side
from parcelsight.progress import track
from parcelsight.summary import Summary

SHOWN_PROBLEMS, SHOWN_FILES = 3, 50


class NothingImportedError(InputError):
    def __init__(self, message: str, account: Summary) -> None:
        super().__init__(message)
        self.account = account


def import_photos(
    *,
    jurisdiction: Jurisdiction,
    folder: Path | Album,
    manifest: str | None = None,
    date_order: str | None = None,
    actor: Actor = None,
    dry_run: bool = False,
) -> Summary:
    album = folder if isinstance(folder, Album) else open_album(folder)
    files, keys = list(album.readers), parcel_keys(jurisdiction)
    if manifest is None:
        matches = _by_address(jurisdiction, match_by_name(files, keys.index.to_series()))
        matches = matches.assign(grade=None, taken=pd.NaT)
        matches = match_by_place(jurisdiction, album, matches, keys)
    else:
        table = read_source(manifest, ReadOptions())
        matches = match_by_manifest(table, files, keys.index.to_series(), date_order)
        matches["grade"] = _as_conditions(matches["grade"], jurisdiction)
    if dry_run:
        return _preview(jurisdiction, album, matches)
    read, account = _read_files(jurisdiction, album, matches, keys)
    facts = ["source", "grade", "longitude", "latitude", "taken", "camera_date"]
    photos = read[["parcel_id", *FILE_COLUMNS, *facts]]
    far = photos.loc[are_far(photos), "source"]
    return {
        "jurisdiction": jurisdiction.slug,
        "read": len(read) + account["skipped"],
        **_store(jurisdiction, Photo, photos, album, account, actor),
        **account,
        "set_aside": [
            {"reason": reason, "photos": count}
            for reason, count in set_aside_untelling(jurisdiction).items()
        ],
        "matched_by_address": int((read["matched_by"] == "address").sum()),
        "matched_by_gps": int((read["matched_by"] == "gps").sum()),
        "taken_far_from_parcel": listing(far) or None,
        "graded": int(photos["grade"].count()),
        "not_in_manifest": len(set(files) - set(matches["file"])) if manifest else None,
    }


def import_tiles(
    *,
    jurisdiction: Jurisdiction,
    folder: Path,
    taken: date | None = None,
    metres: float | None = None,
) -> Summary:
    if metres is not None:
        check_scales([Scale(DEFAULT_PIXELS, metres)], latitude=0)
    album, keys = open_album(folder), parcel_keys(jurisdiction)
    matches = match_by_name(list(album.readers), keys.index.to_series())
    read, account = _read_files(jurisdiction, album, matches, keys)
    tiles = read[["parcel_id", *FILE_COLUMNS, "source"]].assign(taken=taken)
    tiles = tiles.assign(ground_metres=metres) if metres else tiles
    return {
        "jurisdiction": jurisdiction.slug,
        "read": len(read) + account["skipped"],
        **_store(jurisdiction, Tile, tiles, album, account, actor=None),
        **account,
    }


def _by_address(jurisdiction: Jurisdiction, matches: pd.DataFrame) -> pd.DataFrame:
    if not (names := address_names(matches["file"])).count():
        return matches
    addressed = jurisdiction.parcels.active().exclude(address="")
    stored = read_large_frame(addressed, "account", "address").set_index("account")["address"]
    return match_by_address(matches, names, stored)


def _preview(jurisdiction: Jurisdiction, album: Album, matches: pd.DataFrame) -> Summary:
    """Where each file would go. The list is a manifest, to be corrected and imported."""
    placed = matches[matches["problem"].isna()]
    found = jurisdiction.parcels.filter(account__in=placed["id"].unique().tolist())
    listed = pd.concat([matches, _left_out(album, matches)], ignore_index=True)
    listed["address"] = listed["id"].map(dict(found.values_list("account", "address")))
    listed["matched_by"] = listed["matched_by"].where(listed["problem"].isna())
    listed = listed.reindex(columns=["file", "id", "address", "matched_by", "problem"]).astype(
        "str"
    )
    first = listed.sort_values("problem", kind="stable").head(SHOWN_FILES).fillna("")
    return {
        "jurisdiction": jurisdiction.slug,
        "dry_run": True,
        "matched": len(placed),
        "left_out": len(listed) - len(placed),
        "preview_file": str(write_remarks(jurisdiction.slug, listed)),
        "files": first.to_dict("records"),
    }


def _left_out(album: Album, matches: pd.DataFrame) -> pd.DataFrame:
    """The files that were not even tried, each with its `problem`."""
    unlisted = sorted(album.readers.keys() - set(matches["file"]))
    problems = album.unreadable | dict.fromkeys(unlisted, "The manifest does not list it.")
    problems |= dict.fromkeys(album.others, "It is not a picture.")
    return pd.DataFrame(problems.items(), columns=["file", "problem"])


def _store(
    jurisdiction: Jurisdiction,
    model: type[Photo] | type[Tile],
    views: pd.DataFrame,
    album: Album,
    account: Summary,
    actor: Actor,
) -> Summary:
    kind = Import.Kind.PHOTOS if model is Photo else Import.Kind.CHIPS
    with writing(jurisdiction.slug):
        current = begin_import(jurisdiction, kind, Path(album.title).name or album.title, actor)
        with recording(current):
            counts = attach(jurisdiction=jurisdiction, model=model, views=views)
        if not (counts["added"] or counts["updated"]):
            current.delete()
            return {"import": None, **counts}
        file = account["skipped_file"]
        current.summary = counts | {
            "read": len(views) + account["skipped"],
            "rejected": account["skipped"],
            "rejected_file": file and Path(file).name,
        }
        current.save()
        what = "photos" if model is Photo else "aerial chips"
        text = f"Imported {what}: {counts['added']:,} added, {counts['updated']:,} updated."
        record(jurisdiction, actor, Topic.PICTURES, text)
    return {"import": current.number, **counts}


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
    jurisdiction: Jurisdiction, album: Album, matches: pd.DataFrame, keys: pd.Series
) -> tuple[pd.DataFrame, Summary]:
    """The pictures that were saved, and an account of the files that were not."""
    wanted = matches.loc[matches["problem"].isna(), "file"]
    saving = side_by_side(partial(_save, album), wanted)
    saved = pd.DataFrame(list(track(saving, "Storing pictures", len(wanted))), wanted.index)
    matches = matches.combine_first(saved)
    read = matches[matches["problem"].isna()]
    failed, untried = matches[matches["problem"].notna()], _left_out(album, matches)
    listed = pd.concat([failed, untried], ignore_index=True).assign(id=None)
    # With its ids filled in, the list is a manifest.
    listed = listed.reindex(columns=["file", "id", "problem", "candidates"]).astype("str")
    problems = listed[: len(failed) + len(album.unreadable)]
    labels = problems["file"] + (" (" + problems["candidates"] + ")").fillna("")
    account: Summary = {
        "skipped": len(problems),
        "skipped_file": str(write_remarks(jurisdiction.slug, listed)) if len(listed) else None,
        "skipped_files": [
            {"reason": reason, "count": len(names), "files": listing(names, 5)}
            for reason, names in labels.groupby(problems["problem"])
        ],
        "not_pictures": listing(album.others, 5) or None,
    }
    if read.empty:
        first = " ".join((labels + ": " + problems["problem"]).head(SHOWN_PROBLEMS))
        rest = f" All are listed in {account['skipped_file']}." * (len(problems) > SHOWN_PROBLEMS)
        message = f"No picture in {album.title} could be imported. {first}{rest}"
        raise NothingImportedError(message, account)
    return read.assign(parcel_id=read["id"].map(keys), source=read["file"]), account


def _save(album: Album, name: str) -> dict[str, Any]:
    try:
        file = inspect_picture(album.read(name))
    except InputError as error:
        return {"problem": str(error)}
    return save_file(file) | camera_columns(file) | {"camera_date": file.taken}
