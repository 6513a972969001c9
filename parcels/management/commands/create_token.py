from typing import Any

from django.core.management.base import CommandParser

from parcels.services.access import create_token
from parcelsight.command import ParcelsightCommand
from parcelsight.summary import Summary


class Command(ParcelsightCommand):
    help = "Print a new read-only API token for one jurisdiction. It cannot be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="who or what will use it")

    def run(self, **options: Any) -> Summary:
        return {"token": create_token(name=options["name"], slug=options["jurisdiction"])}

    def show(self, summary: Summary) -> None:
        self.stdout.write(summary["token"])
