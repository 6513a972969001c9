"""The review queue, and the parcels that have been cleared from it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from django import forms
from django.db.models import F, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize

from parcels.models import Role
from parcels.pages.actions import LONGEST_REASON, KeysField, act, cleaned
from parcels.pages.guard import user_of
from parcelsight.paging import page_of
from valuation.core.fields import FAR_OFF, LARGE_CHANGE, RISKS, WIDE_INTERVAL
from valuation.models import Estimate, Override, Review, Run
from valuation.pages.lookups import page_of_run
from valuation.pages.review.states import parcel_versions, parcels_unchanged
from valuation.services.review.overrides import awaiting_approval
from valuation.services.review.queue import UNPRICED, open_counts, open_items, review_parcels
from valuation.services.runs.reader import RunReader


class Concern(NamedTuple):
    label: str
    risk: str
    meaning: str


CONCERNS = {
    "all": Concern(
        "Queue",
        "value_at_risk",
        f"Prices over {FAR_OFF} times off the roll come first. Then each parcel ranks by the most "
        "money that a concern puts at stake.",
    ),
    "change": Concern(
        "Large change",
        "change_at_risk",
        f"The price is over {LARGE_CHANGE:.0%} from the roll’s value, after allowing for the "
        "general move of all values. The stake is that gap.",
    ),
    "interval": Concern(
        "Wide interval",
        "interval_at_risk",
        f"The interval is over {WIDE_INTERVAL:g} times as wide as is usual, for its price. The "
        "risk is half its width.",
    ),
    "photo": Concern(
        "Photo against record",
        "photo_at_risk",
        "The photo’s grade differs from the roll’s. The stake is what that difference is worth.",
    ),
    "unpriced": Concern(
        "No price",
        UNPRICED,
        "Neither the sales nor the roll say anything of these parcels, so they need an override.",
    ),
}
OUTCOMES = {
    "clear": (Review.Outcome.CLEARED, "cleared"),
    "visit": (Review.Outcome.FIELD_CHECK, "sent for a field check"),
    "reopen": (None, "returned to the queue"),
}


class ReviewForm(forms.Form):
    outcome = forms.ChoiceField(choices=[(name, name) for name in OUTCOMES])
    note = forms.CharField(required=False, max_length=LONGEST_REASON)


class ReviewManyForm(ReviewForm):
    chosen = KeysField()


@page_of_run(Role.ANALYST, latest=True)
def review_queue(request: HttpRequest, reader: RunReader) -> HttpResponse:
    return review_list(request, reader, "queue", _queue, review_chosen)


@page_of_run(Role.ANALYST, latest=True)
def cleared(request: HttpRequest, reader: RunReader) -> HttpResponse:
    return review_list(request, reader, "cleared", _cleared, review_chosen)


def review_list(
    request: HttpRequest,
    reader: RunReader,
    name: str,
    show: Callable[[HttpRequest, Run], dict[str, Any]],
    change: Callable[[HttpRequest, Run], str],
) -> HttpResponse:
    """One tab of the review pages. Analysts work on the run under way, whichever is published."""
    if (run := reader.run) is None:
        return render(request, "valuation/review/base.html")
    if request.method == "POST":
        return act(request, lambda: change(request, run))
    counts = open_counts(run, request.GET.get("class"))
    context: dict[str, Any] = {
        "run": run,
        "tab": name,
        "concerns": [(key, each.label, counts[each.risk]) for key, each in CONCERNS.items()],
        "visits": _reviews(run, Review.Outcome.FIELD_CHECK).count(),
        "awaiting": awaiting_approval(reader.jurisdiction, Override.objects.all()).count(),
    }
    context |= show(request, run)
    if rows := context.get("rows"):
        keys = [row["parcel_id"] if isinstance(row, dict) else row.parcel_id for row in rows.items]
        context["versions"] = parcel_versions(run.jurisdiction, keys)
    return render(request, f"valuation/review/{name}.html", context)


def _queue(request: HttpRequest, run: Run) -> dict[str, Any]:
    items = queue_of(request, run).values(
        *("parcel_id", "property_class", "roll_value", "price", "price_low", "price_high"),
        *("price_reason", "recorded_condition", "at_risk", "rank", "far_off", *RISKS),
        *("predicted_condition", "predicted_probability"),
        account=F("parcel__account"),
        address=F("parcel__address"),
        change=F("price") / F("roll_value") - 1,
    )
    name = request.GET.get("concern", "all")
    return {
        "rows": page_of(request, items, "-rank", "parcel_id"),
        "tab": name,
        "meaning": CONCERNS[name].meaning,
        "classes": run.map_facts.get("classes"),
    }


def _cleared(request: HttpRequest, run: Run) -> dict[str, Any]:
    reviews = _reviews(run, Review.Outcome.CLEARED).select_related("parcel", "author")
    return {"rows": page_of(request, reviews.defer("parcel__geometry"), "-created", "-id")}


def concerns_of(estimate: Estimate) -> dict[str, float | None]:
    """By label, the money that each concern about one estimate puts at stake."""
    if estimate.price is None:
        return {CONCERNS["unpriced"].label: estimate.roll_value}
    single = (CONCERNS[name] for name in ("change", "interval", "photo"))
    stakes = {each.label: getattr(estimate, each.risk) for each in single}
    return {label: risk for label, risk in stakes.items() if risk is not None}


def asked_concern(request: HttpRequest) -> Concern:
    if concern := CONCERNS.get(request.GET.get("concern", "all")):
        return concern
    raise Http404


def queue_of(request: HttpRequest, run: Run) -> QuerySet[Any]:
    """The open items that the address asks for."""
    return open_items(run, asked_concern(request).risk, request.GET.get("class"))


def _reviews(run: Run, outcome: str) -> QuerySet[Review]:
    return Review.objects.filter(run__jurisdiction=run.jurisdiction_id, outcome=outcome)


def review_chosen(request: HttpRequest, run: Run) -> str:
    given = cleaned(ReviewManyForm(request.POST))
    outcome, said = OUTCOMES[given["outcome"]]
    chosen, user = given["chosen"], user_of(request)
    with parcels_unchanged(request, run.jurisdiction, chosen):
        count = review_parcels(
            run=run, user=user, parcels=chosen, outcome=outcome, note=given["note"]
        )
    return f"{count} parcel{pluralize(count)} {said}."
