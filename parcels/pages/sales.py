"""Sale validation."""

from collections.abc import Iterable

from django import forms
from django.db.models import OuterRef, Q, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize

from parcels.models import Assessment, Jurisdiction, Sale, SaleListing
from parcels.models.sale import DECIDED, HELD, SALE_DAY
from parcels.pages.actions import LONGEST_REASON, KeysField, act, cleaned
from parcels.pages.guard import page, user_of
from parcels.pages.versions import States, unchanged, versions_field
from parcels.services.sales import decide_sales, with_parcels
from parcelsight.paging import page_of

TABS = {
    "held": ("Held for review", HELD),
    "valid": ("Valid", Q(valid=True)),
    "aside": ("Set aside", Q(valid=False)),
    "decided": ("Decided by analysts", DECIDED),
    "all": ("All", Q()),
}
DECISIONS = {"valid": True, "invalid": False, "rules": None}


class DecisionForm(forms.Form):
    chosen = KeysField()
    decision = forms.ChoiceField(choices=[(name, name) for name in DECISIONS])
    reason = forms.CharField(required=False, max_length=LONGEST_REASON)


@page()
def sales_page(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    if request.method == "POST":
        return act(request, lambda: _decide(request, jurisdiction))
    held, text = jurisdiction.sales.filter(HELD).count(), request.GET.get("q", "").strip()
    tab = request.GET.get("show", "")
    tab = tab if tab in TABS else "held" if held and not text else "all"
    sales = jurisdiction.sales.filter(TABS[tab][1])
    if text:
        of_parcel = SaleListing.objects.filter(
            parcel__jurisdiction=jurisdiction, parcel__account=text
        )
        by_deed = jurisdiction.sales.exclude(deed="").filter(deed=text)
        sales = sales.filter(pk__in=of_parcel.values("sale").union(by_deed.values("pk")))
    # A sale has the key of its first listing.
    roll = Assessment.objects.filter(parcel__listings=OuterRef("pk")).latest_first()
    sales = sales.annotate(day=SALE_DAY, roll_value=Subquery(roll.values("total_value")[:1]))
    rows = page_of(request, with_parcels(sales).select_related("decided_by"), "-day", "-id")
    context = {
        "rows": rows,
        "versions": versions_field(_states(rows.items)),
        "tabs": {name: label for name, (label, _) in TABS.items()},
        "tab": tab,
        "held": held,
        "text": text,
    }
    return render(request, "parcels/sales.html", context)


def _decide(request: HttpRequest, jurisdiction: Jurisdiction) -> str:
    given = cleaned(DecisionForm(request.POST))
    chosen = jurisdiction.sales.filter(pk__in=given["chosen"]).select_related("decided_by")
    with unchanged(request, "sale", lambda: _states(chosen)):
        count = decide_sales(
            jurisdiction=jurisdiction,
            user=user_of(request),
            ids=given["chosen"],
            decision=DECISIONS[given["decision"]],
            reason=given["reason"],
        )
    return f"Decided {count} sale{pluralize(count)}. The next revaluation follows the decision."


def _states(sales: Iterable[Sale]) -> States:
    return {
        str(sale.pk): f"The sale of {sale} is left to the rules."
        if sale.decision is None
        else f"{sale.decided_by} marked the sale of {sale} as {'not ' * (not sale.decision)}valid: "
        f"“{sale.decision_reason}”."
        for sale in sales
    }
