"""The appeals against a frozen run, its supplement, and one parcel's case."""

import tempfile
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied
from django.db.models import Count, OuterRef, Subquery
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from parcels.models import Parcel, Role
from parcels.pages.actions import LONGEST_REASON, act, submit
from parcels.pages.guard import has_role, user_of
from parcels.pages.versions import States, unchanged, versions_field
from parcelsight.paging import page_of
from valuation.core.fields import MAX_PRICE
from valuation.models import Appeal, Run
from valuation.pages.lookups import find_parcel, page_of_run
from valuation.pages.prices import PriceForm
from valuation.pages.runs.exports import attachment
from valuation.services.review.appeals import decide_appeal, record_claim, reopen_appeal
from valuation.services.runs.reader import RunReader
from valuation.services.runs.roll_summary import roll_summary

FORMATS = {"csv": "CSV", "xlsx": "Excel"}


def _amount(label: str, help_text: str = "") -> forms.IntegerField:
    return forms.IntegerField(
        label=label, help_text=help_text, required=False, min_value=0, max_value=MAX_PRICE
    )


class ClaimForm(forms.Form):
    appellant = forms.CharField(label="Who appeals", max_length=200)
    filed = forms.DateField(
        label="Filed on", initial=date.today, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d")
    )
    claimed_price = _amount("Value claimed", "At market value, if the owner names one.")
    grounds = forms.CharField(max_length=5 * LONGEST_REASON, widget=forms.Textarea({"rows": 4}))

    def clean_filed(self) -> date:
        if self.cleaned_data["filed"] > date.today():
            raise forms.ValidationError("That day has not come yet.")
        return self.cleaned_data["filed"]


class DecisionForm(PriceForm):
    decision = forms.ChoiceField(choices=[("", "Choose"), *Appeal.Decision.choices])
    price = _amount("Corrected price", "At market value.")
    land_price = _amount("Of which land", "Blank leaves the land as it is.")
    reason = forms.CharField(max_length=LONGEST_REASON, widget=forms.Textarea({"rows": 3}))


@page_of_run(Role.ANALYST)
def appeal_list(request: HttpRequest, reader: RunReader) -> HttpResponse:
    from valuation.services.review.supplement import export_supplement, supplement_of, totals_of

    run = reader.required_run
    if run.frozen and (extension := request.POST.get("format")) in FORMATS:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"{reader.jurisdiction.slug}-run-{run.pk}-supplement.{extension}")
            export_supplement(reader=reader, path=path, actor=request.user)
            return attachment(path.name, path.read_bytes())
    frozen = reader.parcels(details=False).filter(pk=OuterRef("parcel")).values("price")
    cases = run.appeals.select_related("parcel").defer("parcel__geometry")
    counts = dict(run.appeals.values_list("decision").annotate(Count("pk")))
    totals, whole = totals_of(supplement_of(reader)), roll_summary(reader)["total"]["new_value"]
    context = {
        "run": run,
        # The open ones come first.
        "rows": page_of(request, cases.annotate(frozen_price=Subquery(frozen)), "decision", "id"),
        "counts": {name or "open": counts.get(name, 0) for name in ("", *Appeal.Decision.values)},
        "totals": totals,
        "roll": {"frozen": whole, "corrected": whole + totals["price_change"]},
        "formats": FORMATS,
    }
    return render(request, "valuation/runs/appeals.html", context)


@page_of_run(Role.ANALYST)
def appeal_case(request: HttpRequest, reader: RunReader, id: str) -> HttpResponse:
    run, parcel, action = reader.required_run, find_parcel(reader, id), request.POST.get("action")
    if not (figures := reader.figures_of(parcel))["in_run"]:
        raise Http404
    if action in ("decide", "reopen") and not has_role(request, Role.ADMIN):
        raise PermissionDenied
    appeal = run.appeals.filter(parcel=parcel).select_related("author", "decided_by").first()
    claim = ClaimForm(
        request.POST if action == "claim" else None, initial=vars(appeal) if appeal else {}
    )
    decision = DecisionForm(request.POST if action == "decide" else None, run, parcel)
    if action == "reopen":
        return act(request, lambda: _change(request, run, parcel, {}))
    for form in (claim, decision):
        if done := submit(request, form, partial(_change, request, run, parcel)):
            return done
    context = {
        "run": run,
        "parcel": parcel,
        "figures": figures,
        "appeal": appeal,
        "claim": claim,
        "decision": decision,
        "versions": versions_field(_states(run, parcel)),
    }
    return render(request, "valuation/runs/appeal_case.html", context)


def _change(request: HttpRequest, run: Run, parcel: Parcel, given: dict[str, Any]) -> str:
    user, action = user_of(request), request.POST["action"]
    with unchanged(request, "appeal", lambda: _states(run, parcel)):
        if action == "claim":
            record_claim(run=run, parcel=parcel, user=user, **given)
            return "The claim is recorded."
        appeal = get_object_or_404(run.appeals, parcel=parcel)
        if action == "decide":
            decide_appeal(appeal=appeal, user=user, **given)
            return "The decision is recorded."
        reopen_appeal(appeal=appeal, user=user)
        return "The appeal is open again, and the frozen value stands."


def _states(run: Run, parcel: Parcel) -> States:
    if (case := run.appeals.filter(parcel=parcel).first()) is None:
        return {"appeal": "There is no appeal."}
    claimed = "" if case.claimed_price is None else f" for {case.claimed_price:,}"
    outcome = (case.decision or "open") if case.price is None else f"corrected to {case.price:,}"
    return {
        "appeal": f"The appeal of {case.appellant}{claimed}, filed on {case.filed} "
        f"(“{case.grounds}”), is {outcome}. {case.reason}"
    }
