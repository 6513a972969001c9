from django.db import migrations, models

RISKS = {
    "stake": "value_at_risk",
    "change_stake": "change_at_risk",
    "interval_stake": "interval_at_risk",
    "photo_stake": "photo_at_risk",
}


def rename_risk(old, new):
    """The index is renamed and not built again, which would take minutes for a county."""
    index = models.Index(
        name=f"estimate_by_{new}",
        fields=["run", f"-{new}", "parcel"],
        condition=models.Q(**{f"{new}__isnull": False}),
    )
    statements = (
        "ALTER TABLE valuation_estimate RENAME {0} TO {1}; "
        "ALTER INDEX estimate_by_{0} RENAME TO estimate_by_{1}; "
        "UPDATE valuation_runcolumn SET name = '{1}' WHERE name = '{0}'"
    )
    return migrations.RunSQL(
        statements.format(old, new),
        statements.format(new, old),
        state_operations=[
            migrations.RemoveIndex("estimate", f"estimate_by_{old}"),
            migrations.RenameField("estimate", old, new),
            migrations.AddIndex("estimate", index),
        ],
    )


class Migration(migrations.Migration):
    dependencies = [("valuation", "0011_cell_keys")]
    operations = [
        migrations.RenameField("run", "recipe", "fingerprint"),
        migrations.RenameField("estimate", "sources", "row_hash"),
        *(rename_risk(old, new) for old, new in RISKS.items()),
    ]
