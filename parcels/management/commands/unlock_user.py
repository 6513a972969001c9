from typing import Any

from axes.utils import reset
from django.contrib.auth.models import User
from django.core.management.base import CommandParser

from parcelsight.command import ParcelsightCommand
from parcelsight.errors import InputError
from parcelsight.summary import Summary


class Command(ParcelsightCommand):
    help = "Let a user log in again at once after too many wrong passwords."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="the user name")

    def run(self, **options: Any) -> Summary:
        name = options["name"]
        if not User.objects.filter(username=name).exists():
            raise InputError(f"There is no user {name!r}.")
        return {"user": name, "had_failed_logins": reset(username=name) > 0}
