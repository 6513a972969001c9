"""The review queue, and the parcels that have been cleared from it."""

from typing import Any, NamedTuple

from django import forms
from django.db.models import F, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize

from parcels.models import Jurisdiction, Role
from parcels.pages import page
from parcels.pages.actions import LONGEST_REASON, KeysField, act, cleaned
from parcelsight.paging import page_of
from valuation.core.stakes import LARGE_CHANGE, WIDE_INTERVAL
from valuation.models import Estimate, Review, Run
from valuation.pages.lookups import run_under_review
from valuation.services.reviewing import open_counts, open_items, review_parcels


class Concern(NamedTuple):
    label: str
    stake: str
    meaning: str


CONCERNS = {
    "all": Concern("Queue", "stake", "Each parcel ranks by the largest of its stakes."),
    "change": Concern(
        "Large change",
        "change_stake",
        f"The price is over {LARGE_CHANGE:.0%} from the roll’s value, after allowing for the "
        "general move of all values. The stake is that gap.",
    ),
    "interval": Concern(
        "Wide interval",
        "interval_stake",
        f"The interval is over {WIDE_INTERVAL:g} times as wide as is usual, for its price. The "
        "stake is half its width.",
    ),
    "photo": Concern(
        "Photo against record",
        "photo_stake",
        "The photo’s grade differs from the roll’s. The stake is what that difference is worth.",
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


@page(Role.ANALYST)
def review_queue(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    run = run_under_review(request, jurisdiction)
    if run is None:
        return render(request, "valuation/review/base.html")
    if request.method == "POST":
        return act(request, lambda: _review_chosen(request, run))
    queue, stake = queue_of(request, run)
    items = queue.values(
        *("parcel_id", "property_class", "roll_value", "price", "price_low", "price_high"),
        *("recorded_condition", *(concern.stake for concern in CONCERNS.values())),
        account=F("parcel__account"),
        address=F("parcel__address"),
        at_stake=F(stake),
        change=F("price") / F("roll_value") - 1,
    )
    name = request.GET.get("concern", "all")
    context = review_context(run) | {
        "rows": page_of(request, items, f"-{stake}", "parcel_id"),
        "tab": name,
        "meaning": CONCERNS[name].meaning,
        "classes": run.map_facts.get("classes"),
    }
    return render(request, "valuation/review/queue.html", context)


@page(Role.ANALYST)
def cleared(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    run = run_under_review(request, jurisdiction)
    if run is None:
        return render(request, "valuation/review/base.html")
    if request.method == "POST":
        return act(request, lambda: _review_chosen(request, run))
    reviews = (
        Review.objects.filter(run__jurisdiction=jurisdiction, outcome=Review.Outcome.CLEARED)
        .select_related("parcel", "author")
        .defer("parcel__geometry")
    )
    context = {"rows": page_of(request, reviews, "-created", "-id"), "tab": "cleared"}
    return render(request, "valuation/review/cleared.html", review_context(run) | context)


def queue_of(request: HttpRequest, run: Run) -> tuple[QuerySet[Estimate], str]:
    """The open items that the address asks for, and the stake that ranks them."""
    concern = CONCERNS.get(request.GET.get("concern", "all"))
    if concern is None:
        raise Http404
    queue, chosen = open_items(run, concern.stake), request.GET.get("class")
    return queue.filter(property_class=chosen) if chosen else queue, concern.stake


def review_context(run: Run) -> dict[str, Any]:
    """What the heading and the tabs of every review page show."""
    counts = open_counts(run)
    visits = Review.objects.filter(
        run__jurisdiction=run.jurisdiction_id, outcome=Review.Outcome.FIELD_CHECK
    )
    return {
        "run": run,
        "concerns": [(name, each.label, counts[each.stake]) for name, each in CONCERNS.items()],
        "visits": visits.count(),
    }


def _review_chosen(request: HttpRequest, run: Run) -> str:
    given = cleaned(ReviewManyForm(request.POST))
    outcome, said = OUTCOMES[given["outcome"]]
    count = review_parcels(
        run=run, user=request.user, parcels=given["chosen"], outcome=outcome, note=given["note"]
    )
    return f"{count} parcel{pluralize(count)} {said}."
