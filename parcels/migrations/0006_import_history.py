import django.db.models.deletion
from django.db import migrations, models
from django.db.models.functions import Coalesce

# While `parcelsight.import` names an import, this keeps what it overwrites in rows older than it.
# Values are kept as text, since JSON would round a geometry. The columns are read at each call.
KEEP = """
CREATE FUNCTION parcels_keep_former_rows() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    recording jsonb := nullif(current_setting('parcelsight.import', true), '');
    is_deleted boolean := TG_OP = 'DELETE';
    differs text := CASE WHEN is_deleted THEN 'true' ELSE 'o.%1$I IS DISTINCT FROM n.%1$I' END;
    pair text := 'CASE WHEN ' || differs
        || ' THEN jsonb_build_object(%1$L, %2$s.%1$I::text) ELSE ''{}'' END';
    before text;
    after text;
BEGIN
    IF recording IS NULL THEN
        RETURN NULL;
    END IF;
    SELECT string_agg(format(pair, attname, 'o'), ' || '),
           string_agg(format(pair, attname, 'n'), ' || ')
    INTO before, after FROM pg_attribute
    WHERE attrelid = TG_RELID AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
      AND attname <> 'id' AND (is_deleted OR attname <> 'revision');
    EXECUTE format(
        'INSERT INTO parcels_formerrow AS kept
             (changed_by_id, table_name, key, was_deleted, before, after)
         SELECT $1, $2, o.id, $3, %s, %s FROM old_rows o %s WHERE o.id <= $4
         ON CONFLICT (changed_by_id, table_name, key) DO UPDATE
         SET was_deleted = excluded.was_deleted, before = excluded.before || kept.before,
             after = kept.after || excluded.after',
        before,
        CASE WHEN TG_NARGS > 0 THEN after ELSE 'NULL' END,
        CASE WHEN NOT is_deleted THEN 'JOIN new_rows n ON n.id = o.id AND o *<> n' END
    ) USING (recording ->> 'import')::bigint, TG_TABLE_NAME::text, is_deleted,
            (recording ->> TG_TABLE_NAME)::bigint;
    RETURN NULL;
END $$;
"""
KEEP += "".join(
    f"""
    CREATE TRIGGER keep_updated AFTER UPDATE ON parcels_{table}
    REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows
    FOR EACH STATEMENT EXECUTE FUNCTION parcels_keep_former_rows({argument});
    CREATE TRIGGER keep_deleted AFTER DELETE ON parcels_{table} REFERENCING OLD TABLE AS old_rows
    FOR EACH STATEMENT EXECUTE FUNCTION parcels_keep_former_rows();
    """
    for table, argument in {
        "jurisdiction": "'edited by people'",
        "outline": "",
        "parcel": "",
        "parcel_successors": "",
        "assessment": "",
        "sale": "",
        "salelisting": "",
    }.items()
)
AUDIT = """
CREATE FUNCTION parcels_has_jurisdiction(key bigint) RETURNS boolean LANGUAGE sql AS $$
    SELECT EXISTS (SELECT FROM parcels_jurisdiction WHERE id = key)
$$;
DROP TRIGGER guard ON parcels_auditentry;
CREATE TRIGGER guard BEFORE UPDATE OR DELETE ON parcels_auditentry
FOR EACH ROW WHEN (parcels_has_jurisdiction(OLD.jurisdiction_id))
EXECUTE FUNCTION parcels_guard_audit();
"""
AUDIT_OFF = """
DROP FUNCTION parcels_has_jurisdiction CASCADE;
CREATE TRIGGER guard BEFORE UPDATE OR DELETE ON parcels_auditentry
FOR EACH ROW EXECUTE FUNCTION parcels_guard_audit();
"""
# Earlier imports get their numbers, lose the server's paths, and tell which were whole rolls.
EARLIER = """
UPDATE parcels_import stored
SET number = place,
    summary = summary || jsonb_build_object(
        'rejected_file', regexp_replace(summary ->> 'rejected_file', '^.*/', '')),
    last_parcel = CASE
        WHEN mapping -> 'lists_sales' = 'false' AND parcels = (summary #>> '{stored,parcels}')::int
         AND (summary ->> 'read')::int - (summary ->> 'rejected')::int
             >= parcels - (summary #>> '{stored,retired}')::int
        THEN last_key END
FROM (
    SELECT id, row_number() OVER (PARTITION BY jurisdiction_id ORDER BY id) AS place, own.*
    FROM parcels_import LEFT JOIN (
        SELECT jurisdiction_id, count(*) AS parcels, max(id) AS last_key
        FROM parcels_parcel GROUP BY 1
    ) own USING (jurisdiction_id)
) counted WHERE counted.id = stored.id;

UPDATE parcels_salelisting listing SET from_roll = true
FROM parcels_sale sale, (
    SELECT jurisdiction_id, regexp_replace(lower(name), '[^[:alnum:]]', '', 'g') AS name
    FROM parcels_import, jsonb_array_elements_text(mapping #> '{columns,price}') AS name
    GROUP BY 1, 2 HAVING bool_and(mapping -> 'lists_sales' = 'false')
) of_rolls
WHERE sale.id = sale_id AND of_rolls.jurisdiction_id = sale.jurisdiction_id
  AND source_column = name;
SET CONSTRAINTS ALL IMMEDIATE;
SET CONSTRAINTS ALL DEFERRED;
"""


class Migration(migrations.Migration):
    dependencies = [("parcels", "0005_revisions_and_account_origins")]

    operations = [
        migrations.AddField(
            "import",
            "number",
            models.IntegerField(default=0, help_text="Its place among the jurisdiction's imports."),
            preserve_default=False,
        ),
        migrations.AddField(
            "import",
            "kind",
            models.TextField(
                choices=[("data", "Data"), ("photos", "Photos"), ("chips", "Chips")], default="data"
            ),
        ),
        migrations.AddField(
            "import", "actor", models.TextField(blank=True, help_text="Blank for the command line.")
        ),
        migrations.AddField(
            "import",
            "table_hash",
            models.TextField(blank=True, help_text="Tells when the same table comes again."),
        ),
        migrations.AddField(
            "import",
            "last_parcel",
            models.BigIntegerField(
                null=True, help_text="The highest key of a roll that listed every parcel."
            ),
        ),
        migrations.AddField(
            "import",
            "added_keys",
            models.JSONField(
                null=True,
                help_text="By table, the ranges of keys within which the jurisdiction's rows are its own. Empty for an import from before history was kept.",
            ),
        ),
        migrations.AddField("import", "undone", models.DateTimeField(blank=True, null=True)),
        migrations.AlterField("import", "mapping", models.JSONField(default=dict)),
        migrations.AlterField("import", "summary", models.JSONField(default=dict)),
        migrations.CreateModel(
            name="FormerRow",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "changed_by",
                        "table_name",
                        "key",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "changed_by",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="former_rows",
                        to="parcels.import",
                    ),
                ),
                ("table_name", models.TextField()),
                ("key", models.BigIntegerField()),
                ("was_deleted", models.BooleanField()),
                ("before", models.JSONField(help_text="The columns that changed, as text.")),
                (
                    "after",
                    models.JSONField(
                        null=True, help_text="Their new values, where people also edit them."
                    ),
                ),
            ],
        ),
        migrations.AlterField(
            "parcel",
            "retirement",
            models.TextField(
                blank=True,
                choices=[
                    ("dropped", "absent from a later roll"),
                    ("succeeded", "named as the parent of others"),
                    ("renumbered", "listed under a new id"),
                    ("undone", "from an import that was taken back"),
                ],
                db_default="",
            ),
        ),
        migrations.AddField(
            "salelisting",
            "from_roll",
            models.BooleanField(db_default=False, help_text="A roll first gave it."),
        ),
        migrations.AddField(
            "sale",
            "reopened",
            models.TextField(
                blank=True, db_default="", help_text="Why an earlier decision no longer holds."
            ),
        ),
        migrations.RemoveField("sale", "valid"),
        migrations.AddField(
            "sale",
            "valid",
            models.GeneratedField(
                db_persist=True,
                expression=Coalesce("decision", models.Q(("reopened", ""), ("rule", ""))),
                output_field=models.BooleanField(),
            ),
        ),
        migrations.RemoveIndex("sale", "sale_held"),
        migrations.AddIndex(
            "sale",
            models.Index(
                condition=models.Q(
                    ("decision__isnull", True),
                    models.Q(
                        ("rule__in", ["outlier", "likely_multi_parcel", "conflict"]),
                        models.Q(("reopened", ""), _negated=True),
                        _connector="OR",
                    ),
                ),
                fields=["jurisdiction"],
                name="sale_held",
            ),
        ),
        migrations.RunSQL([EARLIER], migrations.RunSQL.noop),
        migrations.AddConstraint(
            "import",
            models.UniqueConstraint(
                fields=("jurisdiction", "number"), name="one_import_per_number"
            ),
        ),
        migrations.RunSQL([KEEP], "DROP FUNCTION parcels_keep_former_rows CASCADE"),
        migrations.RunSQL([AUDIT], [AUDIT_OFF]),
    ]
