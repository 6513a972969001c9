from typing import Any

from django.core.management.base import CommandParser

from parcels.services.access import create_token
from parcelsight.command import ParcelsightCommand
from parcelsight.summary import Summary


class Command(ParcelsightCommand):
    help = "Print a new read-only API token for one jurisdiction. It cannot be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="who or what will use it")
        parser.add_argument("--may-upload", action="store_true", help="also let it add photos")

    def run(self, **options: Any) -> Summary:
        token = create_token(
            name=options["name"], slug=options["jurisdiction"], may_upload=options["may_upload"]
        )
        return {"token": token}

    def show(self, summary: Summary) -> None:
        self.stdout.write(summary["token"])
