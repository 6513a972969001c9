"""The date at which parcels are valued."""

from datetime import date

from django.db.models import Max

from parcels.models import Jurisdiction
from valuation.models import Run


def default_valuation_date(jurisdiction: Jurisdiction) -> date:
    """The jurisdiction's setting, else the day of its window's latest valid sale, else today."""
    if jurisdiction.valuation_date:
        return jurisdiction.valuation_date
    valid = jurisdiction.sales.filter(
        valid=True, date__lte=min(jurisdiction.sales_to or date.max, date.today())
    )
    return valid.aggregate(latest=Max("date"))["latest"] or date.today()


def dates_asked(jurisdiction: Jurisdiction, valuation_date: date | None) -> dict[str, str | None]:
    """The dates that a price model is trained for, as far as anyone has set them."""
    dates = {
        "valuation_date": valuation_date or jurisdiction.valuation_date,
        "sales_from": jurisdiction.sales_from,
        "sales_to": jurisdiction.sales_to,
    }
    return {name: day.isoformat() if day else None for name, day in dates.items()}


def why_model_is_of_another_date(run: Run) -> tuple[str, bool]:
    """How the run's price model was trained for other dates, and whether someone had set them.

    The text is empty if it was not. Otherwise only newer sales have moved the default date.
    """
    model = run.price_model
    if model is None or model.settings["target"]:
        return "", False
    now = dates_asked(run.jurisdiction, None)
    then = model.settings.get("dates", dict.fromkeys(now))
    if any(then[end] != now[end] for end in ("sales_from", "sales_to")):
        return f"{model} was trained on another sales window.", True
    day = then["valuation_date"] or model.settings["sales"]["last"]
    if day in (None, run.valuation_date.isoformat()):
        return "", False
    was_set = bool(then["valuation_date"] or now["valuation_date"])
    return f"{model} was trained for {day}, not {run.valuation_date}.", was_set
