import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

# Until now, only the audit trail knew where an account was made.
ORIGINS = """
    INSERT INTO parcels_accountorigin (user_id, jurisdiction_id)
    SELECT DISTINCT ON (person.id) person.id, jurisdiction_id
    FROM auth_user person JOIN parcels_auditentry
      ON topic = 'access' AND text = 'Created the user ' || username || '.' AND created >= date_joined
    ORDER BY person.id, created
"""


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("parcels", "0004_assessment_revisions"),
    ]

    operations = [
        migrations.AddField(
            model_name="jurisdiction",
            name="inputs_revision",
            field=models.UUIDField(
                default=uuid.uuid4,
                editable=False,
                help_text="The last revision that changed what models read.",
            ),
        ),
        migrations.AddField(
            model_name="jurisdiction",
            name="revision",
            field=models.UUIDField(
                default=uuid.uuid4, editable=False, help_text="New after any change."
            ),
        ),
        migrations.CreateModel(
            name="AccountOrigin",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "jurisdiction",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="parcels.jurisdiction",
                    ),
                ),
            ],
        ),
        migrations.RunSQL(ORIGINS, migrations.RunSQL.noop),
    ]
