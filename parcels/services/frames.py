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
from parcels.models import Assessment, Import, Jurisdiction, Parcel
from parcelsight.database.large_reads import read_large_frame, read_large_sql
from parcelsight.database.prepared import sql_of

_AS_SOLD = ", ".join(
    f"coalesce(listing.{name}, roll.{name}) AS {name}"
    if name in NUMBER_FACTS
    else f"coalesce(nullif(listing.{name}, ''), roll.{name}) AS {name}"
    for name in FACTS
)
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
               office_code, office_valid, withdrawn, longitude, latitude, {_AS_SOLD}
        {_LISTINGS} WHERE jurisdiction_id = %s
        """,
        [jurisdiction.pk],
    ).set_index("id")


def load_valid_sales(jurisdiction: Jurisdiction, with_attributes: bool = True) -> SaleFrame:
    """The valid sales of single parcels, as sold. A parent's sale would price its children."""
    attributes = "coalesce(roll.attributes, '{}') || listing.attributes"
    sales = read_large_sql(
        f"""
        SELECT parcel.id AS parcel, account AS id, sale.price, sale.date, longitude, latitude,
               {_AS_SOLD}, {attributes if with_attributes else "'{}'"} AS attributes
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
    return [mapping_of(each) for each in imports.only("mapping")]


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
