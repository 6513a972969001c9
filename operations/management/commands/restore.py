from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from parcelsight.command import ParcelsightCommand
from parcelsight.summary import Summary


class Command(ParcelsightCommand):
    help = "Check a backup, and then restore all of it or nothing."
    works_alone = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", metavar="FILE", type=Path, help="a file that backup wrote")
        parser.add_argument(
            "--overwrite", action="store_true", help="replace all that this installation holds"
        )

    def run(self, **options: Any) -> Summary:
        from operations.services.backups import restore

        return restore(
            path=options["path"], overwrite=options["overwrite"], slug=options["jurisdiction"]
        )
