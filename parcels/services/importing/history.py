"""Records what an import changes, and puts it back.

Rows that it adds are known by their range of keys, and cost no space. For rows that it changes or
deletes, the trigger `keep_updated` writes a `FormerRow`. A table joins by getting that trigger.
"""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.apps import apps
from django.db import connection
from django.db.models import CASCADE, Field, Max, Model, Q, QuerySet

from parcels.models import Import, Jurisdiction, Parcel
from parcels.services.audit import Actor, actor_name
from parcelsight.database.frames import column_list, execute, read_sql
from parcelsight.database.prepared import condition_of
from parcelsight.database.relations import keys_to

Row = TypeVar("Row", bound=Model)
# A column that describes another stays or goes back with it.
_GOES_WITH = {"condition_scale_origin": "condition_scale"}
_OWN_HISTORY = "former.changed_by_id = %(import)s AND former.table_name = %(table)s"


def begin_import(jurisdiction: Jurisdiction, kind: str, source: str, actor: Actor) -> Import:
    """Stores the next import, as yet without changes. Call it while `writing`."""
    last = jurisdiction.imports.aggregate(last=Max("number", default=0))["last"]
    return jurisdiction.imports.create(
        number=last + 1, kind=kind, source=source, actor=actor_name(actor), added_keys={}
    )


@contextmanager
def recording(current: Import) -> Iterator[None]:
    """Makes the block's changes part of the import. Call it while `writing`.

    That lock keeps other writers of the jurisdiction from taking keys in between.
    """
    tables = [model._meta.db_table for model in recorded_models()]
    before = _last_keys(tables)
    _announce(json.dumps({"import": current.pk, **before}))
    yield
    _announce("")
    added = current.added_keys = current.added_keys or {}
    for table, last in _last_keys(tables).items():
        if last > before[table]:
            ranges = added.setdefault(table, [])
            follows = ranges and ranges[-1][1] == before[table]
            ranges.append([ranges.pop()[0] if follows else before[table], last])
    current.save(update_fields=["added_keys"])


def has_changes(stored: Import) -> bool:
    return stored.former_rows.exists() or any(
        added_by(stored, model).exists()
        for model in recorded_models()
        if model._meta.db_table in (stored.added_keys or {}) and model is not Jurisdiction
    )


def recorded_models() -> list[type[Model]]:
    query = "SELECT tgrelid::regclass::text AS name FROM pg_trigger WHERE tgname = 'keep_updated'"
    tables = set(read_sql(query)["name"])
    return [m for m in apps.get_models(include_auto_created=True) if m._meta.db_table in tables]


def added_by(stored: Import, model: type[Row]) -> QuerySet[Row]:
    """The rows that an import added. Their table names the jurisdiction, or else a parcel."""
    within = Q(pk__lt=0)
    for after, last in (stored.added_keys or {}).get(model._meta.db_table, []):
        within |= Q(pk__gt=after, pk__lte=last)
    names = {key.related_model: key.name for key in model._meta.concrete_fields}
    own = (
        {"jurisdiction": stored.jurisdiction_id}
        if Jurisdiction in names
        else {f"{names[Parcel]}__in": stored.jurisdiction.parcels.values("pk")}
    )
    return model._default_manager.filter(within, **own)


def delete_rows(rows: QuerySet[Model]) -> int:
    """Deletes in the database, with what cascades. Django would load each row first."""
    for key in keys_to(rows.model):
        if key.remote_field.on_delete is CASCADE:
            delete_rows(key.model._default_manager.filter(**{f"{key.name}__in": rows}))
    return execute(f"DELETE FROM {rows.model._meta.db_table} WHERE {condition_of(rows)}")


def restore_updated(
    stored: Import, model: type[Model], only: Collection[str] | None = None, where: str = "true"
) -> int:
    """Gives changed columns their former values, unless a person has since given them others."""
    fields = [f for f in _kept_fields(stored, model, False) if only is None or f.column in only]
    if not fields:
        return 0
    values = []
    for field in fields:
        name, lead = field.column, _GOES_WITH.get(str(field.column), field.column)
        is_as_left = (
            f"(NOT after ? '{lead}' OR after ->> '{lead}' IS NOT DISTINCT FROM stored.{lead}::text)"
        )
        values.append(
            f"CASE WHEN before ? '{name}' AND {is_as_left} IS NOT FALSE "
            f'THEN {_former_value(field)} ELSE stored."{name}" END'
        )
    return execute(
        f"UPDATE {model._meta.db_table} stored SET ({_columns(fields)}) = ROW({', '.join(values)}) "
        f"FROM parcels_formerrow former WHERE {_OWN_HISTORY} AND NOT was_deleted "
        f"AND stored.id = former.key AND {where}",
        {"import": stored.pk, "table": model._meta.db_table},
    )


def restore_deleted(stored: Import, model: type[Model]) -> int:
    """A column that is younger than the import takes its default."""
    if not (fields := _kept_fields(stored, model, True)):
        return 0
    return execute(
        f"INSERT INTO {model._meta.db_table} (id, {_columns(fields)}) "
        f"SELECT key, {', '.join(map(_former_value, fields))} "
        f"FROM parcels_formerrow former WHERE {_OWN_HISTORY} AND was_deleted",
        {"import": stored.pk, "table": model._meta.db_table},
    )


def _kept_fields(stored: Import, model: type[Model], was_deleted: bool) -> list[Field]:
    kept = read_sql(
        "SELECT DISTINCT jsonb_object_keys(before) AS name FROM parcels_formerrow former "
        f"WHERE {_OWN_HISTORY} AND was_deleted = %(deleted)s",
        {"import": stored.pk, "table": model._meta.db_table, "deleted": was_deleted},
    )
    return [field for field in model._meta.concrete_fields if field.column in set(kept["name"])]


def _former_value(field: Field) -> str:
    value = f"(before ->> '{field.column}')::{field.db_type(connection)}"
    if field.null and isinstance(field.related_model, type):
        # Such as the analyst who decided a sale, whose account may have been deleted since.
        return f"(SELECT id FROM {field.related_model._meta.db_table} WHERE id = {value})"
    return value


def _columns(fields: list[Field]) -> str:
    return column_list([str(field.column) for field in fields])


def _last_keys(tables: list[str]) -> dict[str, int]:
    each = ", ".join(f"(SELECT coalesce(max(id), 0) FROM {table}) AS {table}" for table in tables)
    return {str(table): int(last) for table, last in read_sql(f"SELECT {each}").iloc[0].items()}


def _announce(setting: str) -> None:
    execute("SELECT set_config('parcelsight.import', %s, true)", [setting])
