"""What a frozen run keeps of each parcel beyond its estimate."""

from django.db import connection

from parcelsight.summary import Summary
from valuation.models import Run

_FIELDS = ("address", "longitude", "latitude", "pictures", "sales")
_RECORDS = """
    SELECT parcel.id AS parcel_id, address, longitude, latitude, pictures, sales
    FROM parcels_parcel parcel
    LEFT JOIN (
        SELECT parcel_id, jsonb_agg(
            jsonb_build_object('kind', kind, 'digest', picture_id, 'taken', taken, 'metres', metres)
            ORDER BY kind DESC, taken DESC NULLS LAST, metres, picture_id) AS pictures
        FROM (SELECT parcel_id, 'photo' AS kind, picture_id, taken, NULL AS metres
              FROM imagery_photo
              UNION ALL SELECT parcel_id, 'aerial', picture_id, taken, ground_metres
              FROM imagery_tile JOIN imagery_picture ON digest = picture_id
              WHERE is_kept AND NOT is_replaced) views
        GROUP BY parcel_id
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
            f"SELECT %s, * FROM ({_RECORDS} WHERE jurisdiction_id = %s) records",
            [run.pk, run.jurisdiction_id],
        )


def record_at_freeze(run: Run, parcel: int) -> Summary | None:
    """None unless the run is frozen, and was frozen since such records have been kept."""
    return run.records.filter(parcel=parcel).values(*_FIELDS).first()


def record_today(parcel: int) -> Summary:
    """What a freeze would keep of the parcel now."""
    with connection.cursor() as cursor:
        query = f"SELECT to_json(record) FROM ({_RECORDS} WHERE parcel.id = %s) record"
        cursor.execute(query, [parcel])
        return cursor.fetchone()[0]
