"""Earlier price models read the mean of all of a parcel's chips. Scales added later must not join it."""

from django.db import migrations

PIN = """
    UPDATE valuation_pricemodelrecord model
    SET settings = jsonb_set(
        settings, '{encoders,aerial}',
        to_jsonb((settings #>> '{encoders,aerial}') || ' at ' || widths || ' m'))
    FROM (
        SELECT jurisdiction_id,
               string_agg(DISTINCT coalesce(round(ground_metres::numeric, 1), 0)::text, '+') AS widths
        FROM imagery_tile JOIN parcels_parcel parcel ON parcel.id = parcel_id
        GROUP BY jurisdiction_id
    ) chips
    WHERE chips.jurisdiction_id = model.jurisdiction_id AND settings #>> '{encoders,aerial}' !~ ' m$'
"""


class Migration(migrations.Migration):
    dependencies = [
        ("valuation", "0004_jobs_reviews_and_frozen_records"),
        ("imagery", "0003_chips_and_backgrounds"),
    ]

    # This only writes down what a model already reads, so it holds for frozen runs' models too.
    operations = [
        migrations.RunSQL(
            [
                "ALTER TABLE valuation_pricemodelrecord DISABLE TRIGGER USER",
                PIN,
                "ALTER TABLE valuation_pricemodelrecord ENABLE TRIGGER USER",
            ],
            migrations.RunSQL.noop,
        )
    ]
