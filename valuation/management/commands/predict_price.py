from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from parcels.management.options import add_table_options, table_options
from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand
from parcelsight.summary import Summary


class Command(ParcelsightCommand):
    help = "Value each row of a table at the row's own date, storing nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("source", metavar="IN", help="anything that import_data reads")
        parser.add_argument("path", metavar="OUT", type=Path, help="its extension names the format")
        add_table_options(parser)

    def run(self, **options: Any) -> Summary:
        from valuation.services.estimation.predict import predict_price

        read, mapping = table_options(options)
        jurisdiction = find_jurisdiction(options["jurisdiction"])
        return predict_price(
            jurisdiction=jurisdiction,
            source=options["source"],
            path=options["path"],
            read=read,
            mapping=mapping,
        )
