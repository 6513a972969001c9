from typing import Any

from django.contrib.auth.management.commands import createsuperuser
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from parcels.services.grants import check_name_is_free, note_of_account
from parcelsight.database.schema import using_database
from parcelsight.failures import plain_failures


class Command(createsuperuser.Command):
    """Django's own command, on a database that is brought up first like any other's."""

    def execute(self, *args: Any, **options: Any) -> Any:
        with plain_failures(), using_database():
            before = list(User.objects.values_list("pk", flat=True))
            said = super().execute(*args, **options)
            for person in User.objects.filter(is_superuser=True).exclude(pk__in=before):
                note_of_account(person=person, actor=None, text=f"Made {person} a superuser.")
            return said

    def _validate_username(self, username: str, *more: Any) -> str | None:
        if fault := super()._validate_username(username, *more):  # type: ignore[misc]
            return fault
        try:
            check_name_is_free(username)
        except ValidationError as error:
            return str(error.message)
        return None
