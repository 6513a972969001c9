from argparse import BooleanOptionalAction
from typing import Any

from django.core.management.base import CommandParser

from imagery.management.options import add_scheduler_option
from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand, iso_date
from parcelsight.summary import Summary

_PASSED_ON = ("source", "taken", "workers", "again", "background", "vectors_only", "encoder",
              "scheduler")  # fmt: skip


class Command(ParcelsightCommand):
    help = (
        "Cut aerial chips for each parcel from an orthophoto or a service. It resumes if stopped."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "source",
            help="a GeoTIFF or a folder of them; the address of a COG, an ImageServer, a WMS or "
            "tiles with {z}/{x}/{y}; or naip",
        )
        parser.add_argument("--taken", type=iso_date, metavar="DATE", help="the day of the flight")
        parser.add_argument("--layer", help="the layer of a WMS")
        parser.add_argument("--crs", help="for files that do not name their coordinate system")
        parser.add_argument("--again", action="store_true", help="also cut the chips already cut")
        parser.add_argument(
            "--background",
            action=BooleanOptionalAction,
            help="show it on the map (default: yes for files, no for services)",
        )

        sizes = parser.add_argument_group("scales (default: lot; repeat an option for several)")
        several: dict[str, Any] = {"action": "append", "default": []}
        sizes.add_argument(
            "--scale",
            metavar="NAME[,NAME]",
            help="roof (25 m), lot (60 m), neighbourhood (250 m) or paper (640 pixels at zoom 19)",
            **several,
        )
        sizes.add_argument("--metres", type=float, help="a width on the ground", **several)
        sizes.add_argument("--zoom", type=int, help="a width as the web map shows it", **several)
        sizes.add_argument("--pixels", type=int, help="the width in pixels (default: 224)")

        load = parser.add_argument_group("load")
        load.add_argument("--workers", type=int, default=4, help="reads at a time (default: 4)")
        load.add_argument("--rate", type=float, default=20, help="requests a second (default: 20)")
        load.add_argument(
            "--vectors-only", action="store_true", help="encode each chip now, and keep no file"
        )
        parser.add_argument("--encoder", help="for --vectors-only; later commands keep to it")
        add_scheduler_option(parser)

    def run(self, **options: Any) -> Summary:
        from imagery.core.aerial.scales import choose_scales
        from imagery.core.aerial.sources.base import Access
        from imagery.services.chips import fetch_tiles

        names = [name for given in options["scale"] for name in given.split(",")]
        return fetch_tiles(
            jurisdiction=find_jurisdiction(options["jurisdiction"]),
            scales=choose_scales(names, options["metres"], options["zoom"], options["pixels"]),
            access=Access(options["layer"], options["crs"], options["rate"]),
            **{name: options[name] for name in _PASSED_ON},
        )
