from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from parcelsight.command import ParcelsightCommand
from parcelsight.summary import Summary


class Command(ParcelsightCommand):
    help = "Write every jurisdiction's data, pictures and models to one file. Others may work on."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", metavar="FILE", type=Path, help="the file to write")
        parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")

    def run(self, **options: Any) -> Summary:
        from operations.services.backups import back_up

        return back_up(path=options["path"], overwrite=options["overwrite"])
