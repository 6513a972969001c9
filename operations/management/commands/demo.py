import subprocess
import sys
from typing import Any

from django.core.management.base import CommandParser

from operations import server
from operations.management.commands import serve
from operations.services.demo import TOWN, TOWN_PARCELS, load_demo, reset_login
from parcelsight.cli import start_python
from parcelsight.command import ParcelsightCommand
from parcelsight.summary import Summary


class Command(serve.Command):
    help = "Load Ames, Iowa and a generated town, value both, and serve the map."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--parcels",
            type=int,
            default=TOWN_PARCELS,
            help=f"the town's size when first generated (default: {TOWN_PARCELS})",
        )
        parser.add_argument("--load-only", action="store_true", help="value both, and stop there")

    def handle(self, *args: Any, **options: Any) -> None:
        base = ParcelsightCommand if options["load_only"] else serve.Command
        base.handle(self, *args, **options)

    def prepare(self, options: dict[str, Any]) -> None:
        # Training starts threads, which the workers that are forked from this process would lose.
        loading = ["demo", "--load-only", f"--parcels={options['parcels']}"]
        if status := start_python("parcelsight", *loading, stdout=subprocess.DEVNULL).wait():
            sys.exit(status)

    def run(self, **options: Any) -> Summary:
        if options["load_only"]:
            return {"jurisdictions": load_demo(town_parcels=options["parcels"])}
        url = server.address(self.listener, options["jurisdiction"] or TOWN)
        return {"url": url, **reset_login()}
