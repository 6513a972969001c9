from typing import Any

from django.core.management.base import CommandParser

from parcels.models import Topic
from parcels.services.audit import record
from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand
from parcelsight.summary import Summary
from valuation.management.options import add_date_option


class Command(ParcelsightCommand):
    help = "Write a run: a condition, price and discount for every parcel, by the latest models."

    def add_arguments(self, parser: CommandParser) -> None:
        add_date_option(parser)

    def run(self, **options: Any) -> Summary:
        from valuation.services.estimating import estimate

        jurisdiction = find_jurisdiction(options["jurisdiction"])
        summary = estimate(jurisdiction=jurisdiction, valuation_date=options["date"])
        text = f"Wrote run {summary['run']}, as of {summary['valuation_date']}."
        record(jurisdiction=jurisdiction, user=None, topic=Topic.REVALUATION, text=text)
        return summary
