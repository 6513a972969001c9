from django.db import migrations


class Migration(migrations.Migration):
    operations = [
        # Unlogged, so that counting a request never waits for the disk.
        migrations.RunSQL(
            "CREATE UNLOGGED TABLE parcelsight_api_usage "
            "(caller text PRIMARY KEY, requests integer NOT NULL, ends timestamptz NOT NULL)",
            "DROP TABLE parcelsight_api_usage",
        )
    ]
