"""Stores a map's outlines, and joins them to accounts whichever came first."""

import pandas as pd

from parcels.core.frames import RowFrame
from parcels.core.geometry import STRAY_DEGREES, describe_place, merge_shapes
from parcels.core.joins import MIN_RATE
from parcels.core.keys import KeyIndex
from parcels.core.membership import is_among
from parcels.core.records import KEY_SEPARATOR
from parcels.core.text import LEADING_ZEROS, loose_key
from parcels.models import Jurisdiction, Outline, Parcel
from parcels.services.importing.outcome import outcomes
from parcelsight.database.frames import copy_frame, execute, read_frame, update_rows
from parcelsight.database.large_reads import read_large_frame
from parcelsight.errors import InputError

SAMPLE_PARCELS = 1000


def lies_far_away(jurisdiction: Jurisdiction, rows: RowFrame, may_move: bool = False) -> str | None:
    """Coordinates far from the stored ones are swapped, misprojected or another town's.

    With `may_move`, the rows may correct the place of the parcels that they name.
    """
    located = jurisdiction.parcels.standing().exclude(longitude=None)[:SAMPLE_PARCELS]
    sample = read_frame(located, "account", "longitude", "latitude").set_index("account")
    if may_move and "id" in rows:
        sample = sample[~is_among(sample.index.to_series(), rows["id"])]
    stored, given = sample.median(), rows[["longitude", "latitude"]].median()
    if not (given - stored).abs().max() > 2 * STRAY_DEGREES:
        return None
    return (
        f"These coordinates lie around {describe_place(*given)}, but {jurisdiction}'s parcels "
        f"around {describe_place(*stored)}. Check --crs, --column x=NAME and --column y=NAME, "
        "or name another --jurisdiction."
    )


def check_same_area(jurisdiction: Jurisdiction, rows: RowFrame) -> None:
    if reason := lies_far_away(jurisdiction, rows):
        raise InputError(reason)


def own_keys(rows: RowFrame) -> pd.Series:
    """Each row's first key, under which its outline is stored."""
    return rows["map_keys"].str.replace(f"{KEY_SEPARATOR}.*", "", regex=True)


def store_outlines(jurisdiction: Jurisdiction, rows: RowFrame) -> pd.Series:
    keys = own_keys(rows)
    places = merge_shapes(rows[["geometry", "longitude", "latitude"]], keys)
    frame = places.rename_axis("map_key").reset_index()
    stored = read_large_frame(Outline.objects.filter(jurisdiction=jurisdiction), "map_key", "id")
    frame = frame.merge(stored, how="left")
    new = frame["id"].isna()
    copy_frame(frame[new].drop(columns="id").assign(jurisdiction_id=jurisdiction.pk), Outline)
    changed = frame["id"].isin(update_rows(frame[~new], Outline))
    lines = pd.Series(pd.Index(frame["map_key"]).get_indexer(keys), keys.index)
    return outcomes(lines, frame.index[new], frame.index[changed])


def join_outlines(jurisdiction: Jurisdiction) -> None:
    """Gives each account the first outline that its keys, or else its id, name."""
    if not Outline.objects.filter(jurisdiction=jurisdiction).exists():
        return
    if not _are_spelled_alike(jurisdiction):
        _join_other_spellings(jurisdiction)
    execute(
        """
        WITH matches AS (
            SELECT DISTINCT ON (parcel.id) parcel.id AS parcel_id, outline.id AS outline_id
            FROM parcels_parcel parcel,
                 string_to_table(
                     coalesce(nullif(map_keys, ''),
                              regexp_replace(lower(account), %(zeros)s, %(kept)s, 'g')),
                     %(separator)s
                 ) WITH ORDINALITY AS keys (key, place),
                 parcels_outline outline
            WHERE parcel.jurisdiction_id = %(jurisdiction)s AND retirement <> 'undone'
              AND outline.jurisdiction_id = %(jurisdiction)s AND outline.map_key = keys.key
              AND (joined_key <> '' OR ST_Dimension(parcel.geometry) IS DISTINCT FROM 2)
            ORDER BY parcel.id, place
        )
        UPDATE parcels_parcel parcel
        SET (geometry, longitude, latitude, joined_key)
          = (outline.geometry, outline.longitude, outline.latitude, outline.map_key)
        FROM matches JOIN parcels_outline outline ON outline.id = outline_id
        WHERE parcel.id = parcel_id
          AND (parcel.geometry, joined_key) IS DISTINCT FROM (outline.geometry, outline.map_key)
        """,
        {
            "jurisdiction": jurisdiction.pk,
            "separator": KEY_SEPARATOR,
            "zeros": LEADING_ZEROS,
            "kept": r"\1\2",
        },
    )


def _keys_to_try(parcels: pd.DataFrame) -> pd.DataFrame:
    """A column for each turn."""
    keys = parcels["map_keys"].replace("", None).fillna(loose_key(parcels["account"]))
    return keys.str.split(KEY_SEPARATOR, expand=True).astype("str")


def _are_spelled_alike(jurisdiction: Jurisdiction) -> bool:
    parcels = read_frame(jurisdiction.parcels.active()[:SAMPLE_PARCELS], "account", "map_keys")
    if parcels.empty:
        return True
    keys = _keys_to_try(parcels)
    wanted = keys.stack().dropna().unique().tolist()
    outlines = Outline.objects.filter(jurisdiction=jurisdiction, map_key__in=wanted)
    return (
        keys.isin(list(outlines.values_list("map_key", flat=True))).any(axis=1).mean() >= MIN_RATE
    )


def _join_other_spellings(jurisdiction: Jurisdiction) -> None:
    """As where the map has `0091 0151 00000` or `910151` for the roll's `91-151`."""
    parcels = read_large_frame(jurisdiction.parcels.standing(), "id", "account", "map_keys")
    outlines = Outline.objects.filter(jurisdiction=jurisdiction)
    index = KeyIndex(read_large_frame(outlines, "map_key")["map_key"])
    found = pd.Series(index=parcels.index, dtype="str")
    for _, keys in _keys_to_try(parcels).items():
        found = found.fillna(index.match(keys))
    execute(
        f"""
        UPDATE {Parcel._meta.db_table} parcel
        SET (geometry, longitude, latitude, joined_key)
          = (outline.geometry, outline.longitude, outline.latitude, outline.map_key)
        FROM unnest(%s::bigint[], %s::text[]) AS matches (parcel_id, key)
        JOIN parcels_outline outline ON outline.jurisdiction_id = %s AND map_key = key
        WHERE parcel.id = parcel_id
          AND (joined_key <> '' OR ST_Dimension(parcel.geometry) IS DISTINCT FROM 2)
          AND (parcel.geometry, joined_key) IS DISTINCT FROM (outline.geometry, outline.map_key)
        """,
        [parcels["id"][found.notna()].tolist(), found.dropna().tolist(), jurisdiction.pk],
    )
