from typing import Any

from django.core.management.base import CommandParser

from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand, add_seed_option
from parcelsight.errors import InputError
from parcelsight.summary import Summary
from valuation.management.options import add_date_option


class Command(ParcelsightCommand):
    help = "Learn prices from sales, score them on held-out sales and write a report."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--model",
            default="default",
            help="default, hedonic, spatial-autoregressive, extra-trees, nn-features, nn-image "
            "or nn-fusion",
        )
        parser.add_argument(
            "--compare",
            action="store_true",
            help="train every model on one split and print the table; stores no model",
        )
        parser.add_argument(
            "--target",
            metavar="COLUMN",
            help="learn a value column of the roll instead of sale prices",
        )
        parser.add_argument(
            "--validate",
            action="append",
            default=[],
            choices=["later", "area"],
            help="also test on the latest fifth of sales, or on held-out areas",
        )
        parser.add_argument("--test-on", metavar="SLUG", help="also test on another jurisdiction")
        parser.add_argument(
            "--encoder",
            help="for pictures (default: inception-v3 for the networks, else the usual ones)",
        )
        parser.add_argument(
            "--fine-tune",
            type=int,
            choices=range(1, 13),
            metavar="BLOCKS",
            help="tune so many of the encoder's last blocks on price; slow without a GPU",
        )
        for option, effect in (("--use", "let in"), ("--ignore", "keep out")):
            parser.add_argument(
                option,
                action="append",
                default=[],
                metavar="COLUMN",
                help=f"{effect} an attribute, whatever the screening finds; remembered",
            )
        add_date_option(parser)
        add_seed_option(parser)

    def run(self, **options: Any) -> Summary:
        from valuation.services.training.input_choices import choose_attributes
        from valuation.services.training.price import compare_price_models, train_price

        jurisdiction = find_jurisdiction(options["jurisdiction"])
        if options["compare"] and (options["validate"] or options["test_on"]):
            raise InputError("--compare has its own split. Leave out --validate and --test-on.")
        if options["fine_tune"] and (options["compare"] or options["validate"]):
            raise InputError(
                "A tuned encoder has seen the sales that --compare and --validate would test on. "
                "Leave them or --fine-tune out."
            )
        if options["use"] or options["ignore"]:
            choose_attributes(
                jurisdiction=jurisdiction, use=options["use"], ignore=options["ignore"]
            )
        shared: dict[str, Any] = {name: options[name] for name in ("target", "encoder", "seed")} | {
            "jurisdiction": jurisdiction,
            "valuation_date": options["date"],
        }
        if options["compare"]:
            return compare_price_models(**shared)
        other = find_jurisdiction(options["test_on"]) if options["test_on"] else None
        if other == jurisdiction:
            raise InputError("--test-on names the jurisdiction that is trained on. Name another.")
        return train_price(
            method=options["model"],
            tuned_blocks=options["fine_tune"] or 0,
            validations=options["validate"],
            test_on=other,
            **shared,
        )
