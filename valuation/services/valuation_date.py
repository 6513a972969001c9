"""The date at which parcels are valued."""

from datetime import date

from django.db.models import Max

from parcels.models import Jurisdiction


def is_plausible_valuation_date(day: date) -> bool:
    return 1900 < day.year <= date.today().year + 10


def default_valuation_date(jurisdiction: Jurisdiction) -> date:
    """The day of the latest valid sale, or today when no sale has a date."""
    valid = jurisdiction.sales.filter(valid=True, date__lte=date.today())
    return valid.aggregate(latest=Max("date"))["latest"] or date.today()
