import django.db.models.deletion
from django.db import migrations, models

GUARD = """
CREATE FUNCTION parcels_guard_audit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation USING MESSAGE = 'The audit trail never changes.';
END $$;

CREATE TRIGGER guard BEFORE UPDATE OR DELETE ON parcels_auditentry
FOR EACH ROW EXECUTE FUNCTION parcels_guard_audit();
"""


class Migration(migrations.Migration):
    dependencies = [
        ("parcels", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("actor", models.TextField(blank=True)),
                (
                    "topic",
                    models.TextField(
                        choices=[
                            ("import", "Imports"),
                            ("pictures", "Pictures"),
                            ("sale", "Sales"),
                            ("revaluation", "Revaluations"),
                            ("review", "Review"),
                            ("override", "Overrides"),
                            ("run", "Runs"),
                            ("export", "Exports"),
                            ("access", "Access"),
                            ("settings", "Settings"),
                            ("model_settings", "Model settings"),
                        ]
                    ),
                ),
                ("text", models.TextField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "jurisdiction",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="audit_entries",
                        to="parcels.jurisdiction",
                    ),
                ),
                (
                    "parcel",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="audit_entries",
                        to="parcels.parcel",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "indexes": [
                    models.Index(fields=["jurisdiction", "id"], name="audit_by_time"),
                    models.Index(fields=["jurisdiction", "topic", "id"], name="audit_by_topic"),
                ],
            },
        ),
        migrations.RunSQL([GUARD], "DROP FUNCTION parcels_guard_audit CASCADE"),
    ]
