from typing import Any

from django.core.management.base import CommandParser

from imagery.core.encoders import ENCODERS
from imagery.models import Kind
from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand
from parcelsight.summary import Summary


class Command(ParcelsightCommand):
    help = "Encode the pictures that are not yet encoded."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--encoder", help=f"{', '.join(ENCODERS)} or default; later commands keep to it"
        )
        parser.add_argument("--only", choices=Kind.values, help="one kind of picture")

    def run(self, **options: Any) -> Summary:
        from imagery.services.vectors import extract_features

        jurisdiction = find_jurisdiction(options["jurisdiction"])
        return extract_features(
            jurisdiction=jurisdiction, encoder=options["encoder"], only=options["only"]
        )
