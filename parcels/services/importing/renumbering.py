"""Carries a parcel over to its new id.

Runs name their parcels, so the old one keeps its id and retires. Its records move to the new one.
"""

import pandas as pd
import shapely
from django.contrib.gis.db.models.functions import AsWKB
from django.db.models import Exists, OuterRef

from parcels.core.frames import RowFrame
from parcels.core.lineage import WHOLE_ROLL_SHARE
from parcels.core.membership import is_among
from parcels.core.plausibility import MIN_COMPARED
from parcels.core.renumbering import COMPARED, pair_renumbered
from parcels.models import Assessment, Jurisdiction, Parcel
from parcels.services.frames import load_parcels
from parcels.services.importing.history import recorded_models
from parcelsight.database.frames import execute, read_sql
from parcelsight.database.keys import key_list
from parcelsight.database.large_reads import read_large_frame
from parcelsight.database.relations import keys_to

Retirement = Parcel.Retirement
_PLACE = "address, geometry, longitude, latitude, map_keys, joined_key"
_MOVES = "unnest(%(old)s::bigint[], %(new)s::bigint[]) AS moves (old_key, new_key)"


def find_renumbered(jurisdiction: Jurisdiction, rows: RowFrame) -> pd.Series:
    """By new id, the stored id of the parcel that a roll no longer lists under it.

    In a supplement, a new id at a stored address is more likely a new unit there.
    """
    rolls = Assessment.objects.filter(parcel=OuterRef("pk"), from_sale=False)
    parcels = jurisdiction.parcels.standing()
    stored = read_large_frame(parcels, "id", "account", "retirement", described=Exists(rolls))
    on_roll = stored[stored["described"] & stored["retirement"].isna()]
    listed = rows.drop_duplicates("id", keep="last")
    is_large = len(listed) >= WHOLE_ROLL_SHARE * len(on_roll)
    # A whole roll may also go back to earlier ids.
    taken = stored["described"] | stored["retirement"].notna() & (not is_large)
    is_new = ~is_among(listed["id"], stored.loc[taken, "account"])
    if "parent_id" in listed:
        is_new &= listed["parent_id"].isna()
    gone = on_roll[~is_among(on_roll["account"], listed["id"])]
    most = max(MIN_COMPARED, len(listed) / 2)
    if gone.empty or is_new.sum() < (1 if is_large else most):
        return pd.Series(dtype="str")
    given = listed.reindex(columns=COMPARED)
    if "geometry" in listed:
        given["outline_area"] = _areas(listed.loc[is_new, "geometry"])
    pairs = pair_renumbered(given, is_new, _described(jurisdiction, gone["id"].tolist()))
    return pairs if is_large or len(pairs) >= most else pairs.iloc[:0]


def renumber(jurisdiction: Jurisdiction, old_keys: pd.Series, year: float) -> None:
    """`old_keys` are indexed by the new ids, of which some may be stored already."""
    if old_keys.empty:
        return
    added = read_sql(
        f"""
        INSERT INTO parcels_parcel (jurisdiction_id, account, {_PLACE})
        SELECT jurisdiction_id, new_id, {_PLACE}
        FROM unnest(%s::bigint[], %s::text[]) AS moves (id, new_id) JOIN parcels_parcel USING (id)
        ORDER BY new_id
        ON CONFLICT (jurisdiction_id, account) DO UPDATE
        SET ({_PLACE}, retirement, retired_in)
          = ({", ".join(f"excluded.{name}" for name in _PLACE.split(", "))}, '', NULL)
        RETURNING account, id
        """,
        [old_keys.tolist(), old_keys.index.tolist()],
    )
    new = added.set_index("account")["id"][old_keys.index].tolist()
    moves = {"old": old_keys.tolist(), "new": new}
    # What a list of sales has stored under the new id repeats the parcel's own records.
    execute("DELETE FROM parcels_assessment WHERE parcel_id = ANY(%(new)s::bigint[])", moves)
    execute(
        f"""
        DELETE FROM parcels_salelisting copy USING {_MOVES}, parcels_salelisting own
        WHERE copy.parcel_id = new_key AND own.parcel_id = old_key
          AND own.price = copy.price AND own.date IS NOT DISTINCT FROM copy.date
        """,
        moves,
    )
    recorded = recorded_models()
    for model in (key.model for key in keys_to(Parcel) if key.name == "parcel"):
        if model in recorded:
            table = model._meta.db_table
            shown_already = (
                f"AND NOT EXISTS (SELECT FROM {table} WHERE parcel_id = new_key "
                "AND picture_id = own.picture_id)"
            ) * hasattr(model, "picture")
            execute(
                f"UPDATE {table} own SET parcel_id = new_key FROM {_MOVES} "
                f"WHERE parcel_id = old_key {shown_already}",
                moves,
            )
    execute(
        f"""
        DELETE FROM parcels_parcel_successors WHERE from_parcel_id = ANY(%(new)s::bigint[]);
        INSERT INTO parcels_parcel_successors (from_parcel_id, to_parcel_id)
        SELECT * FROM {_MOVES} ON CONFLICT DO NOTHING
        """,
        moves,
    )
    Parcel.objects.filter(pk__in=key_list(moves["old"])).update(
        retirement=Retirement.RENUMBERED, retired_in=None if pd.isna(year) else int(year)
    )


def current_ids(jurisdiction: Jurisdiction, ids: pd.Series) -> pd.Series:
    """The ids, with each former one replaced by today's, unless the file has both."""
    former = jurisdiction.parcels.filter(retirement=Retirement.RENUMBERED)
    links = read_large_frame(former, "account", "successors__account").dropna()
    following = links.drop_duplicates("account").set_index("account")["successors__account"]
    outdated = today = ids[is_among(ids, following.index)]
    while (later := today.map(following)).notna().any():
        today = later.astype("str").fillna(today)
    return today[~is_among(today, ids)].reindex(ids.index).fillna(ids) if len(outdated) else ids


def reuse_ids(jurisdiction: Jurisdiction, ids: pd.Series) -> pd.Series:
    """Makes new parcels of the listed ones that only their ids are left of. Returns their keys."""
    spent = jurisdiction.parcels.filter(retirement__in=[Retirement.UNDONE, Retirement.RENUMBERED])
    keys = read_large_frame(spent, "account", "id")
    keys = keys[is_among(keys["account"], ids)].set_index("account")["id"]
    if len(keys):
        Parcel.successors.through.objects.filter(from_parcel__in=key_list(keys)).delete()
        execute(
            f"UPDATE parcels_parcel SET ({_PLACE}, retirement, retired_in) "
            f"= ({', '.join(['DEFAULT'] * 8)}) WHERE id = ANY(%s::bigint[])",
            [keys.tolist()],
        )
    return keys


def _described(jurisdiction: Jurisdiction, keys: list[int]) -> pd.DataFrame:
    parcels = Parcel.objects.filter(pk__in=key_list(keys))
    places = read_large_frame(parcels, "id", "address", "map_keys", shape=AsWKB("geometry"))
    places = places.assign(outline_area=_areas(places["shape"])).set_index("id")
    return load_parcels(jurisdiction, keys).join(places, on="parcel")[COMPARED]


def _areas(shapes: pd.Series) -> pd.Series:
    present = shapes.dropna()
    return pd.Series(shapely.area(shapely.from_wkb(present.to_numpy())), present.index, "float64")
