from typing import Any

from django.core.management.base import CommandParser

from imagery.core.encoders import ENCODERS
from imagery.management.options import add_scheduler_option
from imagery.models import Kind
from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand
from parcelsight.summary import Summary


class Command(ParcelsightCommand):
    help = "Encode the pictures that are not yet encoded."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--encoder",
            help=f"{', '.join(ENCODERS)}, default, a timm model such as timm/resnet18.a1_in1k, or "
            "a folder with one; :168px, :8layers, :int8 or :exact may follow; later commands keep "
            "to it",
        )
        parser.add_argument("--only", choices=Kind.values, help="one kind of picture")
        add_scheduler_option(parser)

    def run(self, **options: Any) -> Summary:
        from imagery.services.vectors import extract_features

        jurisdiction = find_jurisdiction(options["jurisdiction"])
        return extract_features(
            jurisdiction=jurisdiction,
            **{name: options[name] for name in ("encoder", "only", "scheduler")},
        )
