from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from parcelsight.database.schema import using_database
from parcelsight.failures import plain_failures


class Command(createsuperuser.Command):
    """Django's own command, on a database that is brought up first like any other's."""

    def execute(self, *args: Any, **options: Any) -> Any:
        with plain_failures(), using_database():
            return super().execute(*args, **options)
