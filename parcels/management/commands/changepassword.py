import getpass
from typing import Any

from django.contrib.auth.management.commands import changepassword
from django.contrib.auth.models import User

from parcels.services.grants import note_of_account
from parcelsight.database.schema import using_database
from parcelsight.failures import plain_failures


class Command(changepassword.Command):
    """Django's own command, with an entry in the audit trail."""

    def execute(self, *args: Any, **options: Any) -> Any:
        with plain_failures(), using_database():
            said = super().execute(*args, **options)
            person = User.objects.get(username=options["username"] or getpass.getuser())
            note_of_account(person=person, actor=None, text=f"Reset the password of {person}.")
            return said
