"""Stores parcels and their assessments."""

import pandas as pd

from parcels.core.accounts import description_columns, latest_descriptions, with_blank_years
from parcels.core.frames import RowFrame
from parcels.core.geometry import merge_shapes
from parcels.core.roles import FACTS
from parcels.models import Assessment, Jurisdiction, Parcel
from parcels.services.importing.descriptions import FILL_BLANKS, REPLACE, stored_description
from parcels.services.importing.outcome import UNCHANGED, outcomes
from parcelsight.database.frames import copy_frame, execute, new_keys, read_frame, update_rows
from parcelsight.database.keys import key_list
from parcelsight.database.large_reads import read_large_frame
from parcelsight.parallel import slices

# Attributes take several times the memory as JSON.
DESCRIBED_AT_A_TIME = 100_000
_PLACE = ("geometry", "longitude", "latitude", "joined_key")
# An outline says more than a point, so a point never replaces one.
_KEEPS_PLACE = (
    "given.geometry IS NULL OR ST_Dimension(stored.geometry) > ST_Dimension(given.geometry)"
)


def stored_assessments(keys: pd.Series) -> pd.DataFrame:
    """Which assessments these parcels have, each one's latest last."""
    assessments = Assessment.objects.filter(parcel__in=key_list(keys.tolist()))
    frame = read_large_frame(assessments, "id", "parcel_id", "roll_year", "from_sale", "sold")
    return frame.sort_values("roll_year", na_position="first")


def stored_years(jurisdiction: Jurisdiction) -> pd.Series:
    assessments = Assessment.objects.filter(parcel__jurisdiction=jurisdiction)
    return read_frame(assessments.distinct(), "roll_year")["roll_year"]


def store_parcels(
    jurisdiction: Jurisdiction, rows: RowFrame, keys: pd.Series, assessed: pd.DataFrame
) -> tuple[pd.Series, pd.Series]:
    """By row, its parcel's key and what happened to the parcel."""
    years = rows.get("roll_year", pd.Series(float("nan"), rows.index))
    latest = rows.filter(["id", "sold", "address", "map_keys", *_PLACE])
    if years.nunique() > 1:
        latest = latest[~(years < years.groupby(rows["id"]).transform("max"))]
    parcels = (
        latest.sort_values("sold", ascending=False, kind="stable")
        .drop_duplicates("id")
        .sort_index()
    )
    frame = parcels[parcels.columns.intersection(["address", "map_keys"])].assign(
        account=parcels["id"]
    )
    if "geometry" in rows:
        places = merge_shapes(latest[["geometry", "longitude", "latitude"]], latest["id"])
        places = places.reindex(parcels["id"]).set_axis(parcels.index)
        frame = frame.join(places.assign(joined_key=""))
    frame["id"] = frame["account"].map(keys).astype("Int64")
    new = frame["id"].isna()
    frame.loc[new, "id"] = new_keys(Parcel, int(new.sum()))
    copy_frame(frame[new].assign(jurisdiction_id=jurisdiction.pk), Parcel)

    stored_year = (
        frame["id"].map(assessed.groupby("parcel_id")["roll_year"].max()).astype("float64")
    )
    older = years[frame.index] < stored_year
    known = frame.drop(columns="account")
    changed = [
        update_rows(known[~new & ~older], Parcel, _rules(_KEEPS_PLACE, "given", "stored")),
        update_rows(
            known[~new & older], Parcel, _rules("stored.geometry IS NOT NULL", "stored", "given")
        ),
    ]
    parcel = rows["id"].map(frame.set_index("account")["id"])
    return parcel, outcomes(parcel, frame.loc[new, "id"], pd.concat(changed))


def store_assessments(rows: RowFrame, assessed: pd.DataFrame, lists_sales: bool) -> pd.Series:
    """A row with no roll year speaks of the parcel's latest assessment."""
    if not description_columns(rows) and (lists_sales or "roll_year" not in rows):
        return pd.Series(UNCHANGED, rows.index)
    rows = rows.assign(roll_year=rows.get("roll_year", float("nan")))
    described = latest_descriptions(
        rows.filter(["id", "parcel", "roll_year", "sold", "stored_date"])
    )
    targets = _targets(described, assessed)
    new = targets["id"].isna()
    targets.loc[new, "id"] = new_keys(Assessment, int(new.sum()))
    # A sale's description yields to a roll's, and to that of a later sale.
    yields = lists_sales & (
        ~targets["from_sale"].fillna(True).astype(bool)
        | ((described["sold"] < targets["sold"]) & (described["stored_date"] != targets["sold"]))
    )
    plan = pd.DataFrame({"id": targets["id"], "new": new, "yields": yields})
    changed = [
        _write_assessments(rows.loc[plan.index[part]], plan.iloc[part], lists_sales)
        for part in slices(len(plan), DESCRIBED_AT_A_TIME)
    ]
    _carry_forward(plan.loc[new & described["parcel"].isin(assessed["parcel_id"]), "id"], rows)
    by_key = described[["parcel", "roll_year"]].assign(assessment=plan["id"])
    assessment = (
        rows[["parcel", "roll_year"]].merge(by_key, how="left")["assessment"].set_axis(rows.index)
    )
    return outcomes(assessment, plan.loc[new, "id"], pd.concat(changed))


def _write_assessments(rows: RowFrame, plan: pd.DataFrame, lists_sales: bool) -> pd.Series:
    """Returns the keys of the stored ones that changed."""
    frame = stored_description(rows).join([rows.filter(["buildings"]), plan["id"]])
    new, yields = plan["new"], plan["yields"]
    origin = {
        "from_sale": lists_sales,
        "sold": rows["sold"].where(pd.Series(lists_sales, rows.index)),
    }
    identity = {"parcel_id": rows["parcel"], "roll_year": rows["roll_year"]}
    copy_frame(frame.assign(**origin, **identity)[new], Assessment)
    replacing = frame.assign(**origin) if frame.columns.isin(FACTS).any() else frame
    return pd.concat(
        [
            update_rows(replacing[~new & ~yields], Assessment, REPLACE),
            update_rows(frame[~new & yields], Assessment, FILL_BLANKS),
        ]
    )


def _carry_forward(new: pd.Series, rows: RowFrame) -> None:
    """A new roll year keeps the last one's description in the columns that its file lacks."""
    if new.empty:
        return
    passing = ("_value", "percent_complete")
    lacking = [name for name in FACTS if name not in rows and not name.endswith(passing)]
    carried = "".join(f"{name} = earlier.{name}, " for name in lacking)
    execute(
        f"""
        UPDATE parcels_assessment new
        SET {carried} attributes = earlier.attributes || new.attributes
        FROM parcels_assessment own, LATERAL (
            SELECT * FROM parcels_assessment
            WHERE parcel_id = own.parcel_id AND coalesce(roll_year, 0) < own.roll_year
              AND id < %(first)s
            ORDER BY roll_year DESC NULLS LAST LIMIT 1
        ) earlier
        WHERE own.id = ANY(%(new)s::bigint[]) AND new.id = own.id
        """,
        {"new": new.tolist(), "first": int(new.min())},
    )


def _targets(described: pd.DataFrame, assessed: pd.DataFrame) -> pd.DataFrame:
    latest = assessed.drop_duplicates("parcel_id", keep="last")
    choices = with_blank_years(assessed, latest).rename(columns={"parcel_id": "parcel"})
    return described[["parcel", "roll_year"]].merge(choices, how="left").set_axis(described.index)


def _rules(keeps_place: str, first: str, second: str) -> dict[str, str]:
    texts = {n: f"coalesce(nullif({first}.{n}, ''), {second}.{n})" for n in ("address", "map_keys")}
    return texts | {
        n: f"CASE WHEN {keeps_place} THEN stored.{n} ELSE given.{n} END" for n in _PLACE
    }
