"""Puts a verified backup in place of what the installation holds."""

import re
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor

from django.apps import apps
from django.conf import settings
from django.core.files import File
from django.db import (
    DataError,
    IntegrityError,
    InternalError,
    NotSupportedError,
    connection,
    transaction,
)
from django.db.migrations import RunSQL
from django.db.migrations.loader import MigrationLoader

from operations.backups import layout, tables
from operations.backups.archive import Member
from operations.backups.reading import Backup, Inventory
from parcelsight.database.first_load import first_load
from parcelsight.database.frames import column_list, execute, refresh_statistics
from parcelsight.database.schema import applied_migrations, migrate
from parcelsight.errors import InputError, SetupError, one_line
from parcelsight.parallel import batched
from parcelsight.progress import stage, track

_FILLED_BY_MIGRATING = {"auth_permission", "django_content_type"}
_MADE_BY_SQL = re.compile(r"CREATE (?:OR REPLACE |UNLOGGED )?(FUNCTION|TABLE) (\w+)")


def holds_data() -> bool:
    return any(
        model._default_manager.exists()
        for table, model in tables.kept_models(apps).items()
        if table not in _FILLED_BY_MIGRATING
    )


def check_room(inventory: Inventory) -> None:
    """Only what surely cannot fit is refused. A disk that fills later undoes the restore."""
    # Binary data is twice as long in text.
    least, free = inventory.table_bytes // 2, shutil.disk_usage(settings.HOME).free
    if not settings.DATABASE_URL and least > free:
        raise SetupError(
            f"The backup's tables need over {least / 2**20:,.0f} MB, and the disk of "
            f"{settings.HOME} has {free / 2**20:,.0f} MB free. Nothing was restored."
        )


def restore_files(backup: Backup, inventory: Inventory) -> None:
    """They are named by their content, so until the tables name them they change nothing."""
    storages = layout.storages()

    def save(member: Member) -> None:
        section, _, name = member.name.partition("/")
        with tempfile.SpooledTemporaryFile(layout.PART_BYTES, dir=str(settings.HOME)) as copy:
            for chunk in backup.archive.chunks(member):
                copy.write(chunk)
            copy.seek(0)
            storages[section].save(name, File(copy))

    files = (each for each in backup.archive.members() if each.name.partition("/")[0] in storages)
    with (
        stage("Restoring pictures and models", inventory.files) as advance,
        ThreadPoolExecutor(layout.FILES_AT_ONCE) as pool,
    ):
        for batch in batched(files, 16 * layout.FILES_AT_ONCE):
            advance(len(list(pool.map(save, batch))))


@transaction.atomic
def restore_database(backup: Backup, inventory: Inventory) -> None:
    """The rows go into the schema that they came from, and then through the later migrations."""
    tables.lift_limits()
    loader, migrations = MigrationLoader(connection), backup.contents.migrations
    if applied_migrations(loader) != set(migrations):
        with stage("Preparing the backup's schema"):
            _drop_schema(loader)
            migrate(migrations)
    try:
        _load(backup, inventory, loader)
    except (DataError, IntegrityError) as error:
        raise backup.archive.damaged(
            f"the database refuses its rows ({one_line(error)})"
        ) from error
    with stage("Bringing it up to date"):
        migrate()
        refresh_statistics(*tables.stored_models(apps).values())


def _load(backup: Backup, inventory: Inventory, loader: MigrationLoader) -> None:
    models = tables.stored_models(loader.project_state(backup.contents.migrations).apps)
    # In one statement, so that no reader sees some tables old and others new.
    execute(f"LOCK {column_list(list(models))}")
    # The guards of runs and of the audit trail are off for this transaction alone.
    for name in models:
        execute(f'ALTER TABLE "{name}" DISABLE TRIGGER USER')
    try:
        execute(f"TRUNCATE {column_list(list(models))}")
    except NotSupportedError as error:
        raise InputError(
            f"Another program's table refers to Parcelsight's: {one_line(error)}. Drop that "
            "foreign key first. Nothing was restored."
        ) from error
    with first_load(inventory.rows, *models.values()):
        kept = backup.contents.tables
        for name, table in track(kept.items(), "Restoring the database", len(kept)):
            tables.copy_in(name, table, map(backup.unpack, inventory.parts[name]))
            tables.restart_sequences(name, table)
        connection.check_constraints()
    for name in models:
        execute(f'ALTER TABLE "{name}" ENABLE TRIGGER USER')


def _drop_schema(loader: MigrationLoader) -> None:
    """Only what the migrations made, since the database may hold an office's other tables."""
    names = {"TABLE": [*tables.stored_models(apps), "django_migrations"], "FUNCTION": []}
    for migration in loader.graph.nodes.values():
        for operation in migration.operations:
            if isinstance(operation, RunSQL):
                for kind, name in _MADE_BY_SQL.findall(str(operation.sql)):
                    names[kind].append(name)
    execute(f"DROP FUNCTION IF EXISTS {column_list(sorted(set(names['FUNCTION'])))} CASCADE")
    try:
        execute(f"DROP TABLE IF EXISTS {column_list(sorted(set(names['TABLE'])))}")
    except InternalError as error:
        raise InputError(
            "This backup is from an earlier release, so the tables must be made anew, but others "
            f"depend on them: {one_line(error)}. Nothing was restored."
        ) from error
