"""A jurisdiction's parcels and sales as data frames, each in one query."""

import msgspec
import pandas as pd
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.functions import MD5

from parcels.core.frames import ListingFrame, ParcelFrame, SaleFrame
from parcels.core.json_rows import decode_rows
from parcels.core.mapping import Mapping
from parcels.core.roles import ATTRIBUTE, FACTS, NUMBER_FACTS, attribute_name
from parcels.core.units import AREAS, unit_by_size, units_of
from parcels.models import Assessment, Import, Jurisdiction, Parcel
from parcelsight.database.frames import read_frame
from parcelsight.database.large_reads import read_large_frame, read_large_sql
from parcelsight.database.prepared import sql_of

AREAS_SAMPLED = 5000
_LISTED = {
    name: f"coalesce(listing.{name}, roll.{name})"
    if name in NUMBER_FACTS
    else f"coalesce(nullif(listing.{name}, ''), roll.{name})"
    for name in FACTS
}
# A parcel that was vacant when it sold is described without the building that has come since.
_VACANT = {
    **dict.fromkeys(("living_area", "building_value"), "0"),
    **dict.fromkeys(("year_built", "percent_good", "percent_complete"), "NULL"),
    **dict.fromkeys(("replacement_cost", "grade", "share", "share_group"), "NULL"),
    "total_value": _LISTED["land_value"],
}
_AS_SOLD = ", ".join(
    f"CASE WHEN vacant_at_sale THEN {_VACANT[name]} ELSE {listed} END AS {name}"
    if name in _VACANT
    else f"{listed} AS {name}"
    for name, listed in _LISTED.items()
)
# Which attributes are the building's is not known, so none of them is kept.
_ATTRIBUTES_AS_SOLD = f"""
    CASE WHEN vacant_at_sale AND {_LISTED["living_area"]} > 0 THEN '{{}}'
    ELSE coalesce(roll.attributes, '{{}}') || listing.attributes END
"""
# What a listing does not say of the parcel comes from the roll nearest in time.
_LISTINGS = """
    FROM parcels_salelisting listing
    JOIN parcels_parcel parcel ON parcel.id = listing.parcel_id
    LEFT JOIN LATERAL (
        SELECT * FROM parcels_assessment WHERE parcel_id = parcel.id
        ORDER BY abs(roll_year - extract(year FROM listing.date)) NULLS LAST,
                 roll_year DESC NULLS LAST
        LIMIT 1
    ) roll ON true
"""


def parcel_keys(jurisdiction: Jurisdiction) -> pd.Series:
    """The database key of every parcel, by its id."""
    parcels = jurisdiction.parcels.standing()
    return read_large_frame(parcels, "account", "id").set_index("account")["id"]


def sample_keys(parcels: QuerySet[Parcel], most: int) -> list[int]:
    """All of them, or a sample that their ids decide, and so is the same in any database."""
    return list(parcels.order_by(MD5("account")).values_list("id", flat=True)[:most])


def load_parcels(jurisdiction: Jurisdiction, keys: list[int] | None = None) -> ParcelFrame:
    """Parcels as their latest assessment describes them, in the order of their ids."""
    latest = Assessment.objects.latest_of(RawSQL("parcel.id", []))
    parcels = read_large_sql(
        f"""
        SELECT parcel.id AS parcel, account AS id, longitude, latitude,
               coalesce(demolished, false) AS demolished, roll_year,
               {", ".join(FACTS)}, attributes
        FROM parcels_parcel parcel
        LEFT JOIN LATERAL ({sql_of(latest)}) roll ON true
        WHERE jurisdiction_id = %(jurisdiction)s
        {"" if keys is None else "AND parcel.id = ANY(%(keys)s::bigint[])"}
        ORDER BY account
        """,
        {"jurisdiction": jurisdiction.pk, "keys": keys},
    )
    return _with_attributes(parcels.astype({"demolished": bool}))


def load_listings(jurisdiction: Jurisdiction) -> ListingFrame:
    """Every listed sale, for the rules to judge."""
    return read_large_sql(
        f"""
        SELECT listing.id, sale_id, parcel.id AS parcel, price, date, unread_date, deed,
               office_code, office_valid, parcel_count, vacant_at_sale, withdrawn,
               account, address, longitude, latitude, {_AS_SOLD}
        {_LISTINGS} WHERE jurisdiction_id = %s
        """,
        [jurisdiction.pk],
    ).set_index("id")


def load_valid_sales(jurisdiction: Jurisdiction, with_attributes: bool = True) -> SaleFrame:
    """The valid sales of single parcels, as sold. A parent's sale would price its children."""
    attributes = _ATTRIBUTES_AS_SOLD if with_attributes else "'{}'"
    sales = read_large_sql(
        f"""
        SELECT parcel.id AS parcel, account AS id, sale.price, sale.date, longitude, latitude,
               {_AS_SOLD}, {attributes} AS attributes
        {_LISTINGS}
        JOIN parcels_sale sale ON sale.id = listing.id
        WHERE sale.jurisdiction_id = %s AND valid AND sale.price > 0
          AND NOT EXISTS (
              SELECT FROM parcels_salelisting WHERE sale_id = sale.id AND parcel_id <> parcel.id)
          AND NOT (retirement <> '' AND EXISTS (
              SELECT FROM parcels_parcel_successors WHERE from_parcel_id = parcel.id))
        ORDER BY account, sale.date, sale.price
        """,
        [jurisdiction.pk],
    )
    return _with_attributes(sales)


def remembered_mappings(slug: str) -> list[Mapping]:
    """The mappings of earlier imports, the latest first."""
    imports = Import.objects.standing().of_data().filter(jurisdiction__slug=slug)
    stored = map(mapping_of, imports.only("mapping"))
    mappings = [each for mapping in stored for each in (mapping, *mapping.others)]
    if unmarked := [m for m in mappings if not m.units and any(map(m.columns.get, AREAS))]:
        _mark_units(slug, unmarked)
    return mappings


def _mark_units(slug: str, mappings: list[Mapping]) -> None:
    """Release 0.3.0 recorded no units, so the size of the stored areas must tell them."""
    assessments = Assessment.objects.filter(parcel__jurisdiction__slug=slug)
    areas = read_frame(assessments[:AREAS_SAMPLED], *AREAS).astype("float64")
    usual = areas.where(areas > 0).median().dropna()
    units: dict[str, str | None] = {}
    for role, area in usual.items():
        units[role] = unit_by_size(role, area, units.get("living_area"))
    for mapping in mappings:
        played = (role for role in AREAS if mapping.columns.get(role))
        mapping.units = {role: units_of(mapping, role, units.get(role)) for role in played}


def mapping_of(stored: Import) -> Mapping:
    return msgspec.convert(stored.mapping, Mapping)


def attribute_labels(jurisdiction: Jurisdiction) -> dict[str, str]:
    """The office's own spelling of each attribute's name."""
    mappings = reversed(remembered_mappings(jurisdiction.slug))
    return {attribute_name(name): name for mapping in mappings for name in mapping.header}


def role_columns(jurisdiction: Jurisdiction) -> dict[str, str]:
    """The column that last played each role."""
    mappings = reversed(remembered_mappings(jurisdiction.slug))
    return {
        role: names[0] for mapping in mappings for role, names in mapping.columns.items() if names
    }


def _with_attributes(frame: pd.DataFrame) -> pd.DataFrame:
    attributes = decode_rows(frame["attributes"]).add_prefix(ATTRIBUTE)
    return frame.drop(columns="attributes").join(attributes)
