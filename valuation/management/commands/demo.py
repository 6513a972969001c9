from typing import Any

from django.core.management.base import CommandParser

from parcelsight import server
from parcelsight.summary import Summary
from valuation.management.commands import serve
from valuation.services.demo import TOWN, TOWN_PARCELS, prepare_demo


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

    def run(self, **options: Any) -> Summary:
        login = prepare_demo(town_parcels=options["parcels"])
        return {"url": server.address(self.listener, options["jurisdiction"] or TOWN), **login}
