"""Keeps the schema up to date without a separate `migrate` step."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.core.management.sql import emit_post_migrate_signal
from django.db import NotSupportedError, ProgrammingError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from parcelsight.database.locks import session_lock
from parcelsight.errors import SetupError, one_line
from parcelsight.progress import stage
from parcelsight.versions import NewerFormatError, check_home

MigrationKey = tuple[str, str]


@contextmanager
def using_database(alone: bool = False) -> Iterator[None]:
    """For the whole of a command or a job, so that a restore never runs beside one."""
    check_home(settings.HOME)
    connection.ensure_connection()
    with ExitStack() as held:
        with stage("Waiting for other commands"):
            held.enter_context(session_lock("installation", shared=not alone))
        bring_up_database()
        yield


def bring_up_database() -> None:
    with session_lock("migrate"):
        loader = MigrationLoader(connection)
        applied = applied_migrations(loader)
        check_known("The database", applied, loader)
        if applied == loader.graph.nodes.keys():
            return
        try:
            with stage("Preparing the database"):
                migrate()
        except (NotSupportedError, ProgrammingError) as error:
            raise SetupError(
                f"Could not prepare the database: {one_line(error)}. Its user must be allowed to "
                "create tables, and a superuser may have to run CREATE EXTENSION postgis and "
                "CREATE EXTENSION pg_trgm in it first."
            ) from error


def applied_migrations(loader: MigrationLoader) -> set[MigrationKey]:
    """Without those of other programs that share the database."""
    return {key for key in loader.applied_migrations if key[0] in loader.migrated_apps}


def check_known(what: str, migrations: Iterable[MigrationKey], loader: MigrationLoader) -> None:
    if unknown := sorted(set(migrations) - loader.graph.nodes.keys()):
        raise NewerFormatError(what, f"it has the migration {'.'.join(unknown[-1])}")


@transaction.atomic
def migrate(targets: Iterable[MigrationKey] | None = None) -> None:
    """Forwards, by default to the latest schema.

    Django alone would commit a migration before its record, and a kill between the two would
    leave a database that can be neither used nor migrated.
    """
    connection.prepare_database()
    executor = MigrationExecutor(connection, _settle_constraints)
    graph, done = executor.loader.graph, executor.loader.applied_migrations
    wanted = set(graph.nodes if targets is None else targets) - done.keys()
    whole_plan = executor.migration_plan(graph.leaf_nodes(), clean_start=True)
    plan = [step for step in whole_plan if (step[0].app_label, step[0].name) in wanted]
    executor.migrate(None, plan)
    if targets is None:
        ContentType.objects.clear_cache()
        emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)


def _settle_constraints(event: str, *details: Any) -> None:
    """A table cannot be altered while checks of an earlier migration's rows are pending."""
    if event == "apply_start":
        connection.check_constraints()
