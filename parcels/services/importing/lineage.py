"""What changes between roll years: parcels that end, their successors, buildings that go."""

import pandas as pd
from django.db.models import Count, Q

from parcels.core.accounts import stored_ids
from parcels.core.frames import RowFrame
from parcels.core.lineage import WHOLE_ROLL_SHARE, dropped_parcels
from parcels.core.mapping import is_alike
from parcels.core.records import Records
from parcels.core.remarks import Remarks
from parcels.core.table import Table
from parcels.core.text import match_ids
from parcels.models import Assessment, Import, Jurisdiction, Parcel
from parcels.models.parcel import ParcelQuerySet
from parcels.services.frames import mapping_of, parcel_keys
from parcelsight.database.frames import execute, update_rows
from parcelsight.database.keys import key_list
from parcelsight.database.large_reads import read_large_frame, read_large_sql

# Less than this share of the smaller outline is a mapping sliver, not a split or a merge.
SUCCESSOR_OVERLAP = 0.2
_LINK = "INSERT INTO parcels_parcel_successors (from_parcel_id, to_parcel_id)"


def link_parents(jurisdiction: Jurisdiction, rows: RowFrame, remarks: Remarks) -> None:
    """A parent retires unless the file lists it beside its children, as with a condominium's."""
    named = rows[rows["parent_id"].notna() & (rows["parent_id"] != rows["id"])]
    keys = parcel_keys(jurisdiction)
    wanted = named["parent_id"].str.split(r"\s*[,;]\s*", regex=True).explode().astype("str")
    parents = match_ids(wanted, keys.index.to_series()).map(keys)
    remarks.warn(wanted[parents.isna()], "The parent parcel is not stored.")
    years = rows.get("roll_year", pd.Series(float("nan"), rows.index))
    links = (
        parents.dropna()
        .astype("Int64")
        .to_frame("id")
        .join(rows["parcel"])
        .join(years.rename("retired_in"))
    )
    execute(
        f"{_LINK} SELECT * FROM unnest(%s::bigint[], %s::bigint[]) ON CONFLICT DO NOTHING",
        [links["id"].tolist(), links["parcel"].tolist()],
    )
    last_listed = links["id"].map(years.fillna(float("inf")).groupby(rows["parcel"]).max())
    ended = links[last_listed.isna() | (last_listed < links["retired_in"])].drop_duplicates("id")
    update_rows(
        ended[["id", "retired_in"]].assign(retirement=Parcel.Retirement.SUCCEEDED.value), Parcel
    )


def listed_keys(table: Table, records: Records, rows: RowFrame, keys: pd.Series) -> pd.Series:
    """The parcels that a file lists, even on a row that was rejected."""
    ids = records.rows["id"].reindex(list(records.remarks.rejections))
    lines = pd.Series([text for _, text in table.malformed.values()], dtype="str")
    cells = lines.str.split(r'\s*[,;|\t"]\s*', regex=True).explode()
    named = pd.concat([ids, cells], ignore_index=True).dropna().astype("str")
    others = keys.index.to_series()[~keys.isin(rows["parcel"])] if len(named) else named
    return pd.concat([rows["parcel"], stored_ids(named, others).map(keys).astype("Int64")])


def follow_roll(
    current: Import,
    table: Table,
    rows: RowFrame,
    listed: pd.Series,
    compares_years: bool,
    is_old_year: bool,
) -> None:
    """Retires the parcels that a whole roll drops, and brings back those that it lists again."""
    jurisdiction = current.jurisdiction
    if not jurisdiction.imports.standing().exclude(pk=current.pk).exists() and not compares_years:
        current.last_parcel = int(listed.max())
        return
    year = rows["roll_year"].max() if "roll_year" in rows else float("nan")
    through = None if is_old_year else _earlier_roll(current, table)
    dropped = jurisdiction.parcels.filter(retirement=Parcel.Retirement.DROPPED)
    gone = read_large_frame(dropped, "id", "retired_in")
    last_listed = (
        gone["id"].map(rows.groupby("parcel")["roll_year"].max()) if "roll_year" in rows else year
    )
    is_back = (last_listed >= gone["retired_in"].fillna(0)) & (
        not is_old_year or gone["retired_in"].notna()
    )
    is_back |= pd.isna(last_listed) & gone["id"].isin(rows["parcel"]) & (through is not None)
    back = key_list(gone.loc[is_back, "id"])
    Parcel.successors.through.objects.filter(from_parcel__in=back).delete()
    Parcel.objects.filter(pk__in=back).update(retirement="", retired_in=None)

    on_roll = read_large_frame(jurisdiction.parcels.on_roll(), "id")["id"]
    absent = on_roll[~on_roll.isin(listed)]
    ending = pd.Series(dtype="float64")
    if through is not None and len(absent) <= (1 - WHOLE_ROLL_SHARE) * len(on_roll):
        ending = pd.Series(year, absent[absent <= through].to_numpy("int64"))
    if compares_years:
        rolls = Assessment.objects.filter(parcel__jurisdiction=jurisdiction, from_sale=False)
        years = dropped_parcels(
            read_large_frame(rolls.exclude(roll_year=None), "parcel", "roll_year")
        )
        is_unread = years.index.isin(listed[~listed.isin(rows["parcel"])])
        ending = years[years.index.isin(on_roll) & ~is_unread].combine_first(ending)
    ended = ending.rename("retired_in").rename_axis("id").reset_index()
    update_rows(ended.assign(retirement=Parcel.Retirement.DROPPED.value), Parcel)
    if len(ended) or compares_years:
        _link_overlapping(jurisdiction)
    if absent.isin(ended["id"]).all():
        current.last_parcel = int(listed.max())


def count_parcels(jurisdiction: Jurisdiction) -> dict[str, int]:
    """Those that are `active`, and those that have `ended` under any id."""
    ended = Q(retirement__in=[Parcel.Retirement.DROPPED, Parcel.Retirement.SUCCEEDED])
    return jurisdiction.parcels.aggregate(
        active=Count("pk", filter=ParcelQuerySet.IS_ACTIVE), ended=Count("pk", filter=ended)
    )


def _earlier_roll(current: Import, table: Table) -> int | None:
    """The highest parcel key of the whole roll that this table is a later form of, if of any.

    A table of details that came before the roll listed every parcel too, until there were more.
    """
    rolls = current.jurisdiction.imports.standing().exclude(last_parcel=None).defer("summary")
    latest = rolls.first()
    own = rolls.filter(last_parcel=latest.last_parcel) if latest else []
    return next((each.last_parcel for each in own if is_alike(table, mapping_of(each))), None)


def flag_demolitions(jurisdiction: Jurisdiction, rows: RowFrame, remarks: Remarks) -> None:
    demolished = _mark_demolished(jurisdiction)
    listed = rows[["parcel", "roll_year", "id"]].reset_index(names="row").merge(demolished)
    remarks.warn(listed.set_index("row")["id"], "The building of the previous roll year is gone.")


def _link_overlapping(jurisdiction: Jurisdiction) -> None:
    """A successor covers a dropped parcel's ground, and is new or has grown over it."""
    execute(
        f"""
        {_LINK}
        SELECT parent.id, child.id
        FROM parcels_parcel parent
        JOIN parcels_parcel child
          ON child.jurisdiction_id = parent.jurisdiction_id AND child.retirement = ''
         AND ST_Intersects(child.geometry, parent.geometry)
        WHERE parent.jurisdiction_id = %s AND parent.retirement = 'dropped'
          AND ST_Area(ST_Intersection(child.geometry, parent.geometry))
              > %s * least(ST_Area(child.geometry), ST_Area(parent.geometry))
          AND NOT (ST_Equals(child.geometry, parent.geometry) AND EXISTS (
              SELECT FROM parcels_assessment own JOIN parcels_assessment theirs
                ON own.roll_year IS NOT DISTINCT FROM theirs.roll_year
              WHERE own.parcel_id = child.id AND theirs.parcel_id = parent.id))
        ON CONFLICT DO NOTHING
        """,
        [jurisdiction.pk, SUCCESSOR_OVERLAP],
    )


def _mark_demolished(jurisdiction: Jurisdiction) -> pd.DataFrame:
    years = read_large_sql(
        """
        SELECT roll.id, parcel_id AS parcel, roll_year, demolished AS flagged, coalesce(
            lag(building_value) OVER years > 0 AND building_value = 0
            OR lag(living_area) OVER years > 0 AND living_area = 0
            OR lag(living_area) OVER years > 0 AND lag(building_value) OVER years > 0
               AND land_value IS NOT NULL AND living_area IS NULL AND building_value IS NULL,
            false) AS demolished
        FROM parcels_assessment roll JOIN parcels_parcel parcel ON parcel.id = parcel_id
        WHERE jurisdiction_id = %s AND roll_year IS NOT NULL
        WINDOW years AS (PARTITION BY parcel_id ORDER BY roll_year)
        """,
        [jurisdiction.pk],
    )
    update_rows(
        years.loc[years["flagged"] != years["demolished"], ["id", "demolished"]], Assessment
    )
    return years.loc[years["demolished"], ["parcel", "roll_year"]]
