from dataclasses import fields
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from condition.core.patches.settings import METHOD, PatchSettings
from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand, add_seed_option
from parcelsight.summary import Summary


class Command(ParcelsightCommand):
    help = "Learn condition from photos, score it on unseen buildings and write a report."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--method", default="default", help=f"default, linear or {METHOD}")
        add_seed_option(parser)
        published = parser.add_argument_group(f"for --method {METHOD}")
        for setting in fields(PatchSettings):
            published.add_argument(
                "--" + setting.name.replace("_", "-"),
                type=type(setting.default),
                help=f"{setting.metadata['help']} (default: {setting.default})",
            )
        published.add_argument(
            "--relevance-patches",
            type=Path,
            metavar="DIR",
            help="labelled patches, a folder for each class, one of them named building",
        )

    def run(self, **options: Any) -> Summary:
        from condition.services.methods import METHODS
        from condition.services.training import train_condition

        names = {name for method in METHODS.values() for name in method.options}
        return train_condition(
            jurisdiction=find_jurisdiction(options["jurisdiction"]),
            method=options["method"],
            options={name: options[name] for name in names if options[name] is not None},
            seed=options["seed"],
        )
