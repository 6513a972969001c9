from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from parcelsight.database.schema import bring_up_database


class Command(createsuperuser.Command):
    """Django's own command, on a database that is brought up first like any other's."""

    def execute(self, *args: Any, **options: Any) -> Any:
        bring_up_database()
        return super().execute(*args, **options)
