"""Keeps the schema up to date without a separate `migrate` step."""

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from parcelsight.database.locks import session_lock
from parcelsight.progress import stage


def bring_up_database() -> None:
    # Checked inside the lock: migrations count as applied before permissions are created.
    with session_lock("migrate"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            with stage("Preparing the database"):
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
