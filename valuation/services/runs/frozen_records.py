"""A parcel's address, pictures and sales: as a frozen run keeps them, and as they are today."""

from datetime import date
from functools import cache
from typing import Literal

import msgspec
from django.db import connection
from django.db.models import F, FloatField, TextField, Value
from django.db.models.functions import Cast

from imagery.models import VIEWS, Tile
from parcelsight.database.prepared import sql_of
from valuation.models import Run


class RecordedPicture(msgspec.Struct):
    kind: Literal["photo", "aerial"]
    digest: str
    taken: date | None
    metres: float | None


class RecordedSale(msgspec.Struct):
    date: date | None
    price: float
    # How many other parcels the deed covers.
    others: int


class ParcelRecord(msgspec.Struct):
    address: str
    longitude: float | None
    latitude: float | None
    pictures: list[RecordedPicture] | None
    sales: list[RecordedSale] | None
    is_frozen: bool = False


_FIELDS = ("address", "longitude", "latitude", "pictures", "sales")
_RECORDS = """
    SELECT parcel.id AS parcel_id, address, longitude, latitude, pictures, sales
    FROM parcels_parcel parcel
    LEFT JOIN (
        SELECT parcel_id, jsonb_agg(
            jsonb_build_object('kind', kind, 'digest', picture_id, 'taken', taken, 'metres', metres)
            ORDER BY kind DESC, taken DESC NULLS LAST, metres, picture_id) AS pictures
        FROM ({views}) views GROUP BY parcel_id
    ) seen ON seen.parcel_id = parcel.id
    LEFT JOIN (
        SELECT parcel_id, jsonb_agg(
            jsonb_build_object('date', date, 'price', price, 'others', others)
            ORDER BY date DESC NULLS LAST, price) AS sales
        FROM (SELECT DISTINCT parcel_id, sale.date, sale.price, (
                  SELECT count(DISTINCT parcel_id) - 1 FROM parcels_salelisting
                  WHERE sale_id = sale.id) AS others
              FROM parcels_salelisting
              JOIN parcels_sale sale ON sale.id = sale_id WHERE valid) valid_sales
        GROUP BY parcel_id
    ) sold ON sold.parcel_id = parcel.id
"""


def keep_records(*, run: Run) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO valuation_frozenrecord (run_id, parcel_id, {', '.join(_FIELDS)}) "
            f"SELECT %s, * FROM ({_records()} WHERE jurisdiction_id = %s) records",
            [run.pk, run.jurisdiction_id],
        )


def record_of(run: Run | None, parcel: int) -> ParcelRecord:
    """The record of the run's freeze, or else what a freeze would keep now."""
    if run and run.frozen and (kept := run.records.filter(parcel=parcel).values(*_FIELDS).first()):
        return msgspec.convert({**kept, "is_frozen": True}, ParcelRecord)
    with connection.cursor() as cursor:
        query = f"SELECT to_json(record) FROM ({_records()} WHERE parcel.id = %s) record"
        cursor.execute(query, [parcel])
        return msgspec.convert(cursor.fetchone()[0], ParcelRecord)


@cache
def _records() -> str:
    views = (
        model.objects.showable().values(
            *("parcel_id", "picture_id", "taken"),
            kind=Cast(Value(str(kind)), TextField()),
            metres=F("ground_metres") if model is Tile else Cast(Value(None), FloatField()),
        )
        for kind, model in VIEWS.items()
    )
    return _RECORDS.format(views=" UNION ALL ".join(map(sql_of, views)))
