"""What changes between roll years: parcels that end, their successors, buildings that go."""

import pandas as pd

from parcels.core.frames import RowFrame
from parcels.core.lineage import dropped_parcels
from parcels.core.remarks import Remarks
from parcels.core.text import match_ids
from parcels.models import Assessment, Jurisdiction, Parcel
from parcels.services.frames import parcel_keys
from parcelsight.database.frames import execute, update_rows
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


def compare_roll_years(jurisdiction: Jurisdiction, rows: RowFrame, remarks: Remarks) -> None:
    rolls = Assessment.objects.filter(parcel__jurisdiction=jurisdiction, from_sale=False)
    assessed = read_large_frame(rolls.exclude(roll_year=None), "parcel", "roll_year")
    _retire_dropped(jurisdiction, dropped_parcels(assessed))
    _link_overlapping(jurisdiction)
    demolished = _flag_demolitions(jurisdiction)
    listed = rows[["parcel", "roll_year", "id"]].reset_index(names="row").merge(demolished)
    remarks.warn(listed.set_index("row")["id"], "The building of the previous roll year is gone.")


def _retire_dropped(jurisdiction: Jurisdiction, years: pd.Series) -> None:
    back = jurisdiction.parcels.filter(retirement=Parcel.Retirement.DROPPED).exclude(
        id__in=years.index.tolist()
    )
    Parcel.successors.through.objects.filter(from_parcel__in=back).delete()
    back.update(retirement="", retired_in=None)
    dropped = years.rename("retired_in").rename_axis("id").reset_index()
    keep_cause = {"retirement": "coalesce(nullif(stored.retirement, ''), given.retirement)"}
    update_rows(dropped.assign(retirement=Parcel.Retirement.DROPPED.value), Parcel, keep_cause)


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
              SELECT FROM parcels_assessment
              WHERE parcel_id = child.id AND roll_year < parent.retired_in))
        ON CONFLICT DO NOTHING
        """,
        [jurisdiction.pk, SUCCESSOR_OVERLAP],
    )


def _flag_demolitions(jurisdiction: Jurisdiction) -> pd.DataFrame:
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
