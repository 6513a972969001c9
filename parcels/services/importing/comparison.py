"""Compares a file with the stored data, for the reasons to stop and for what would change."""

import re
from dataclasses import replace

import pandas as pd
from django.db.models import Max, Min

from parcels.core import plausibility
from parcels.core.accounts import description_columns
from parcels.core.frames import RowFrame
from parcels.core.geometry import describe_place
from parcels.core.lineage import WHOLE_ROLL_SHARE
from parcels.core.mapping import Mapping
from parcels.core.membership import is_among
from parcels.core.plausibility import MIN_COMPARED
from parcels.core.records import Records
from parcels.core.roles import ATTRIBUTE, NUMBER_FACTS, TEXT_FACTS, attribute_name
from parcels.core.table import Table
from parcels.core.text import listing
from parcels.models import Assessment, Jurisdiction, Outline, Parcel, SaleListing
from parcels.services.frames import load_parcels
from parcelsight.database.frames import execute, read_frame, read_sql
from parcelsight.database.keys import key_list
from parcelsight.database.large_reads import read_large_frame
from parcelsight.parallel import slices
from parcelsight.summary import Summary

SAMPLE = 2000
COMPARED_AT_A_TIME = 100_000
SHOWN_COLUMNS = 12
# About a kilometre, by which a town may grow.
MARGIN_DEGREES = 0.01
_ROLE_OF_FACT = {name: name for name in NUMBER_FACTS} | {v: k for k, v in TEXT_FACTS.items()}


def sample_pairs(
    jurisdiction: Jurisdiction, rows: RowFrame, keys: pd.Series
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Some of the file's rows whose ids are stored, and those parcels as they are stored."""
    known = rows["id"][is_among(rows["id"], keys.index)]
    known = _latest_ids(rows, known)
    return _beside_stored(jurisdiction, rows.loc[_spread(known).index], keys)


def renamed_columns(
    jurisdiction: Jurisdiction,
    table: Table,
    records: Records,
    keys: pd.Series,
    remembered: list[Mapping],
) -> tuple[dict[str, str], str | None]:
    """By stored fact or attribute, the header that now holds it; and the reason to stop, if any."""
    mapping, rows = records.mapping, records.rows
    seen = {attribute_name(name) for each in remembered for name in each.header}
    appeared = {
        key: n
        for n in table.cells
        if (key := attribute_name(n)) in rows and key not in seen and rows[key].count()
    }
    earlier = next((each for each in remembered if _is_earlier_form(each, table)), None)
    if not appeared or earlier is None:
        return {}, None
    given, stored = sample_pairs(jurisdiction, rows, keys)
    roles = {names[0]: role for role, names in earlier.columns.items() if names}
    # Where none of the file's parcels is stored, the others tell which attributes there are.
    others = stored if len(stored) else load_parcels(jurisdiction, _spread(keys).tolist())
    vanished, held = {}, others.dropna(axis="columns", how="all").columns
    for name in (name for name in earlier.header if table.find_column(name) is None):
        if name in roles and roles[name] not in mapping.columns:
            vanished[TEXT_FACTS.get(roles[name], roles[name])] = name
        elif name not in roles and (key := attribute_name(name)) in held:
            vanished[key] = name
    # "Tax 2024" gives way to "Tax 2025" every year.
    for stem in {_undated(n) for n in vanished.values()} & {_undated(n) for n in appeared.values()}:
        vanished, appeared = (
            {key: name for key, name in each.items() if _undated(name) != stem}
            for each in (vanished, appeared)
        )
    if not (vanished and appeared):
        return {}, None
    described = stored[[n for n in description_columns(stored) if n in vanished]]
    pairs = plausibility.pair_columns(given[list(appeared)], described)
    renamed = {old: appeared[new] for old, new in pairs.items()}
    # A list of sales overwrites no roll, so nothing outdated would stay in force.
    if mapping.lists_sales:
        return renamed, None
    reason = (
        f"Columns of the earlier file are gone ({listing(vanished.values())}), while new ones have "
        f"appeared ({listing(appeared.values())})."
    )
    for old, new in renamed.items():
        reason += f" By its values, “{new}” is the earlier “{vanished[old]}”, and would replace it."
    if len(renamed) < len(vanished):
        reason += (
            " A column that is gone keeps its stored values. If another now plays its role, name "
            "it with --column ROLE=NAME."
        )
    return renamed, reason


def with_renamed_facts(stated: Mapping, renamed: dict[str, str]) -> Mapping:
    roles = {_ROLE_OF_FACT[old]: [new] for old, new in renamed.items() if old in _ROLE_OF_FACT}
    return replace(stated, columns=roles | stated.columns)


def rename_attributes(jurisdiction: Jurisdiction, renamed: dict[str, str]) -> None:
    """Gives stored attributes their new names, so that a model sees one column and not two."""
    for old, new in renamed.items():
        names = [each.removeprefix(ATTRIBUTE) for each in (old, attribute_name(new))]
        for model in (Assessment, SaleListing) if old.startswith(ATTRIBUTE) else ():
            execute(
                f"UPDATE {model._meta.db_table} "
                "SET attributes = attributes - %(old)s "
                "|| jsonb_build_object(%(new)s, attributes -> %(old)s) "
                "FROM parcels_parcel parcel WHERE parcel.id = parcel_id "
                "AND jurisdiction_id = %(jurisdiction)s AND attributes ? %(old)s",
                {"old": names[0], "new": names[1], "jurisdiction": jurisdiction.pk},
            )


def unlike_stored(
    jurisdiction: Jurisdiction,
    rows: RowFrame,
    keys: pd.Series,
    restated: list[str],
    is_new_roll: bool,
) -> list[str]:
    """Reasons to take the file for another town's, or for one in other units.

    The `restated` columns correct the stored ones, and so may differ from them.
    """
    given, stored = sample_pairs(jurisdiction, rows, keys)
    given = given.drop(columns=restated, errors="ignore")
    reasons = [plausibility.other_parcels(given, stored), *plausibility.other_units(given, stored)]
    if "price" not in restated:
        sales = jurisdiction.sales.order_by("-pk")[:SAMPLE]
        reasons.append(
            plausibility.other_price_unit(rows["price"], read_frame(sales, "price")["price"])
        )
    new = rows.loc[
        ~is_among(rows["id"], keys.index),
        rows.columns.intersection(["id", "address", "longitude", "latitude"]),
    ]
    if len(new) >= max(MIN_COMPARED, 0.9 * len(rows)) and len(keys) >= MIN_COMPARED:
        reasons.append(_unlike_town(jurisdiction, new, keys, is_new_roll))
    return [reason for reason in reasons if reason]


def lies_elsewhere(jurisdiction: Jurisdiction, places: pd.DataFrame) -> str | None:
    """Whether most of these places lie outside the area of the stored parcels and outlines."""
    places = places.reindex(columns=["longitude", "latitude"]).dropna()
    edges = {f"{n}_{edge.name}": edge(n) for n in places for edge in (Min, Max)}
    for stored in (
        jurisdiction.parcels.standing(),
        Outline.objects.filter(jurisdiction=jurisdiction),
    ):
        if (
            len(places) < MIN_COMPARED
            or not stored.filter(longitude__isnull=False)[MIN_COMPARED - 1 :].exists()
        ):
            continue
        west, east, south, north = stored.aggregate(**edges).values()
        inside = places["longitude"].between(west - MARGIN_DEGREES, east + MARGIN_DEGREES)
        inside &= places["latitude"].between(south - MARGIN_DEGREES, north + MARGIN_DEGREES)
        if inside.mean() < 0.5:
            return (
                f"It looks like another town's file. It lies mostly outside the area of "
                f"{jurisdiction}'s parcels, around {describe_place(*places.median())}."
            )
        break
    return None


def largest_changes(jurisdiction: Jurisdiction, rows: RowFrame, keys: pd.Series) -> list[Summary]:
    """The columns in which most parcels differ from their latest roll, each with its extreme."""
    known = _latest_ids(rows, rows["id"][is_among(rows["id"], keys.index)]).index
    parts = []
    for part in slices(len(known), COMPARED_AT_A_TIME):
        given, stored = _beside_stored(jurisdiction, rows.loc[known[part]], keys)
        compared = given.filter([*description_columns(given), "address"])
        parts.append(plausibility.column_changes(compared, stored, given["id"]))
    if not any(map(len, parts)):
        return []
    found = pd.concat(parts).sort_values("size", ascending=False, kind="stable")
    found["parcels"] = found.groupby("column")["parcels"].transform("sum")
    found = found.drop_duplicates("column").sort_values("parcels", ascending=False, kind="stable")
    return [
        {
            "column": plausibility.label(each["column"]),
            "parcels": int(each["parcels"]),
            "largest_change": f"{each['parcel']}: {each['from']} to {each['to']}",
        }
        for each in found.head(SHOWN_COLUMNS).to_dict("records")
    ]


def total_value(jurisdiction: Jurisdiction) -> float | None:
    """Of the active parcels, by their latest rolls."""
    total = read_sql(
        """
        SELECT sum(value) AS total FROM (
            SELECT DISTINCT ON (parcel_id)
                   coalesce(total_value, land_value + coalesce(building_value, 0)) AS value
            FROM parcels_assessment JOIN parcels_parcel parcel ON parcel.id = parcel_id
            WHERE jurisdiction_id = %s AND retirement = ''
            ORDER BY parcel_id, roll_year DESC NULLS LAST
        ) latest
        """,
        [jurisdiction.pk],
    )["total"][0]
    return None if pd.isna(total) else round(total)


def _unlike_town(
    jurisdiction: Jurisdiction, new: pd.DataFrame, keys: pd.Series, is_new_roll: bool
) -> str | None:
    """For a file that shares next to no id with the stored data."""
    reason = lies_elsewhere(jurisdiction, new)
    if not reason and "address" in new:
        addresses = read_large_frame(jurisdiction.parcels.standing(), "address")["address"]
        reason = plausibility.other_streets(_spread(new["address"]), addresses)
    if not reason and is_new_roll and new["id"].nunique() >= WHOLE_ROLL_SHARE * len(keys):
        return (
            "It looks like another town's file, or one with other ids. It is a new year's roll, "
            "but next to none of its parcels is stored."
        )
    return reason


def _beside_stored(
    jurisdiction: Jurisdiction, rows: RowFrame, keys: pd.Series
) -> tuple[pd.DataFrame, pd.DataFrame]:
    wanted = keys[rows["id"]].tolist()
    addresses = read_large_frame(Parcel.objects.filter(pk__in=key_list(wanted)), "id", "address")
    stored = load_parcels(jurisdiction, wanted).set_index("parcel").join(addresses.set_index("id"))
    return rows.reset_index(drop=True), stored.loc[wanted].reset_index(drop=True)


def _latest_ids(rows: RowFrame, ids: pd.Series) -> pd.Series:
    """Each id once, by a row of its latest roll year and sale."""
    order = list(rows.columns.intersection(["roll_year", "sold"]))
    if order and not ids.is_unique:
        ids = ids[
            rows.loc[ids.index, order].sort_values(order, ascending=False, kind="stable").index
        ]
    return ids.drop_duplicates()


def _spread(values: pd.Series) -> pd.Series:
    return values.iloc[:: len(values) // SAMPLE + 1]


def _is_earlier_form(earlier: Mapping, table: Table) -> bool:
    """Another table of the same office shares little but the id."""
    shared = sum(table.find_column(name) is not None for name in earlier.header)
    return shared >= max(3, 0.6 * len(earlier.header), 0.4 * len(table.cells.columns))


def _undated(header: str) -> str:
    return re.sub(r"(?<!\d)(\d\d){1,2}(?!\d)", "#", header.lower())
