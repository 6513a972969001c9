"""One parcel: its figures, the evidence for them, its history, and what an analyst can do."""

from typing import Any

from django import forms
from django.db.models import Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from parcels.models import Condition, Parcel
from parcels.pages.actions import LONGEST_REASON, act, cleaned, submit
from parcels.pages.guard import user_of
from valuation.core.fields import MAX_PRICE
from valuation.models import Override, Review, Run
from valuation.models.override import FIGURES
from valuation.pages.lookups import find_parcel, page_of_run
from valuation.pages.parcel.evidence import shown_evidence
from valuation.pages.parcel.history import history_of
from valuation.pages.parcel.pictures import (
    PhotoForm,
    correct_photo,
    pictures_of,
    receive_photo,
    set_aside_photos,
)
from valuation.pages.prices import PriceForm
from valuation.pages.review.overrides import approval_note
from valuation.pages.review.queue import OUTCOMES, ReviewForm, asked_concern, concerns_of, queue_of
from valuation.pages.review.states import parcel_versions, parcels_unchanged
from valuation.services.explanations.evidence import gather_evidence
from valuation.services.explanations.locator_map import locator_map
from valuation.services.review.overrides import put_override, withdraw_figure, withdraw_overrides
from valuation.services.review.queue import UNPRICED, open_items, rank_of, review_parcels
from valuation.services.runs.reader import RunReader


class OverrideForm(PriceForm):
    condition = forms.ChoiceField(required=False, choices=[("", "Leave as is"), *Condition.choices])
    price = forms.IntegerField(
        required=False,
        min_value=0,
        max_value=MAX_PRICE,
        widget=forms.NumberInput({"placeholder": "Leave as is"}),
    )
    reason = forms.CharField(max_length=LONGEST_REASON, widget=forms.Textarea({"rows": 2}))

    def clean(self) -> dict[str, Any]:
        given = super().clean()
        if not self.errors and not given["condition"] and given["price"] is None:
            raise forms.ValidationError("Give a condition, a price or both.")
        return given


@page_of_run()
def parcel_page(request: HttpRequest, reader: RunReader, id: str) -> HttpResponse:
    parcel, run = find_parcel(reader, id), reader.run
    action = request.POST.get("action")
    form = OverrideForm(request.POST if action == "override" else None, run, parcel)
    if done := submit(request, form, lambda given: _override(request, parcel, given)):
        return done
    if action == "withdraw" or "withdraw" in request.POST:
        return act(request, lambda: _withdraw(request, parcel))
    if action == "correct_photo":
        return act(request, lambda: correct_photo(request, parcel))
    if action == "photo":
        return act(request, lambda: receive_photo(request, parcel))
    if action == "review" and run:
        return act(request, lambda: _review(request, parcel, run), _next_url(request, parcel, run))

    evidence = gather_evidence(reader, parcel)
    places = [(parcel.longitude, parcel.latitude), *evidence.places]
    context = {
        "parcel": parcel,
        "run": run,
        "latest": (latest := reader.runs().under_way().first()),
        "versions": reader.is_analyst and parcel_versions(reader.jurisdiction, [parcel.pk]),
        "appeal": parcel.appeals.filter(run=run).first(),
        "form": form,
        "may_choose": reader.is_analyst and run and not (run.frozen or run.published),
        "photo_form": PhotoForm(),
        "locator_map": locator_map(places, among=parcel),
        "pictures": pictures_of(parcel, run),
        "set_aside": set_aside_photos(parcel) if reader.is_analyst else [],
        **shown_evidence(evidence),
        **history_of(reader, parcel),
    }
    # The queue is that of the run under way, whichever run the page shows.
    if reader.is_analyst and latest and (queued := RunReader.of(latest).estimate_of(parcel)):
        risk = UNPRICED if queued.price is None else "value_at_risk"
        context |= {
            "queued": queued,
            "concerns": concerns_of(queued),
            "is_open": open_items(latest, risk).filter(parcel=parcel).exists(),
            "review": Review.objects.select_related("author").filter(parcel=parcel).first(),
        }
    return render(request, "valuation/parcel.html", context)


def _override(request: HttpRequest, parcel: Parcel, given: dict[str, Any]) -> str:
    with parcels_unchanged(request, parcel.jurisdiction, [parcel.pk]):
        put_override(override=Override(parcel=parcel, author=user_of(request), **given))
    return f"The override is saved.{approval_note(parcel.jurisdiction, [parcel.pk])}"


def _withdraw(request: HttpRequest, parcel: Parcel) -> str:
    place, user, figure = parcel.jurisdiction, user_of(request), request.POST.get("withdraw", "")
    with parcels_unchanged(request, place, [parcel.pk]):
        if figure in FIGURES:
            withdraw_figure(parcel=parcel, figure=figure, user=user)
        else:
            withdraw_overrides(jurisdiction=place, chosen=parcel.overrides.all(), user=user)
    what = f"overridden {figure}" if figure in FIGURES else "override"
    return f"The {what} is withdrawn.{approval_note(place, [parcel.pk])}"


def _review(request: HttpRequest, parcel: Parcel, run: Run) -> str:
    given = cleaned(ReviewForm(request.POST))
    outcome, said = OUTCOMES[given["outcome"]]
    with parcels_unchanged(request, run.jurisdiction, [parcel.pk]):
        review_parcels(
            run=run, user=user_of(request), parcels=[parcel.pk], outcome=outcome, note=given["note"]
        )
    return f"{parcel.address or parcel}: {said}."


def _next_url(request: HttpRequest, parcel: Parcel, run: Run) -> str:
    """The item below this one, for an analyst who came from the queue."""
    if "concern" not in request.GET or request.POST.get("outcome") == "reopen":
        return ""
    own = run.estimates.filter(parcel=parcel).values(own=rank_of(asked_concern(request).risk))
    following = queue_of(request, run).filter(rank__lte=Subquery(own)).exclude(parcel=parcel)
    following = following.order_by("-rank", "parcel").values_list("parcel__account", flat=True)
    slug, query = run.jurisdiction.slug, request.GET.urlencode()
    for account in following[:1]:
        return f"{reverse('parcel_page', args=[slug, account])}?{query}"
    return f"{reverse('review', args=[slug])}?{query}"
