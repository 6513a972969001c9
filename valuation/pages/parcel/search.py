"""The list of parcels, to search, filter, sort, export and send for field checks."""

from functools import partial
from typing import Any

from django import forms
from django.db.models import FloatField, TextField, Value
from django.db.models.functions import Cast, Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from parcels.models import Condition
from parcels.pages.actions import act, cleaned
from parcels.services.search import Search, Stretch, first_keys
from parcelsight.paging import PAGE_SIZE, Rows, key_before, page_of
from valuation.core.fields import MAX_PRICE
from valuation.models import PriceMethod, Run
from valuation.pages.lookups import page_of_run
from valuation.pages.review.queue import review_chosen
from valuation.pages.review.states import parcel_versions
from valuation.pages.runs.exports import attachment
from valuation.services.runs.columns import column_of
from valuation.services.runs.figures import ParcelsWithFigures
from valuation.services.runs.reader import RunReader

FORMATS = {"csv": "CSV", "xlsx": "Excel", "gpkg": "GeoPackage"}
_TEXTS = {"address": "Parcel", "property_class": "Class", "condition": "Condition"}
_NUMBERS = {
    "year_built": "Built",
    "living_area": "Area",
    "roll_value": "Roll",
    "price": "Price",
    "change": "Change",
    "sale_ratio": "Sale ratio",
}
_SHOWN = ("id", "account", "retirement", "price_source", *_TEXTS, *_NUMBERS)
_SORTS = [(sign + name, "") for name in (*_TEXTS, *_NUMBERS) for sign in ("", "-")]


def _choice(label: str, choices: Any) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices=[("", "Any"), *choices])


def _bound(label: str) -> forms.FloatField:
    return forms.FloatField(label=label, required=False, min_value=-100, max_value=MAX_PRICE)


class ListForm(forms.Form):
    """But for the text and the order, each field is named as its lookup."""

    q = forms.CharField(label="Id or address", required=False, max_length=200)
    sort = forms.ChoiceField(required=False, choices=_SORTS, widget=forms.HiddenInput)
    condition = _choice("Condition", Condition.choices)
    price_method = _choice("Method", PriceMethod.choices)
    override__isnull = _choice("Override", [("false", "With one"), ("true", "Without")])
    price__gte, price__lte = _bound("Price from"), _bound("Price to")
    change__gte, change__lte = _bound("Change from, %"), _bound("Change to, %")
    year_built__gte, year_built__lte = _bound("Built from"), _bound("Built to")

    def __init__(self, data: Any, run: Run | None) -> None:
        super().__init__(data)
        for name, label in (("property_class", "Class"), ("neighborhood", "Neighborhood")):
            values = sorted(filter(None, column_of(run, name).labels)) if run else []
            self.fields[name] = _choice(label, zip(values, values, strict=True))
        self.order_fields(["q", "property_class", "neighborhood"])

    def lookups(self) -> dict[str, Any]:
        given = {
            name: value for name, value in self.cleaned_data.items() if value not in ("", None)
        }
        given |= {name: given[name] / 100 for name in given if name.startswith("change")}
        given |= {name: given[name] == "true" for name in given if name.endswith("isnull")}
        return {name: value for name, value in given.items() if name not in ("q", "sort")}


@page_of_run(latest=True)
def parcel_search(request: HttpRequest, reader: RunReader) -> HttpResponse:
    jurisdiction, form = reader.jurisdiction, ListForm(request.GET, reader.run)
    in_run = reader.run if reader.is_analyst or "run" in request.GET else None
    form.full_clean()
    search, lookups = Search.of(jurisdiction, form.cleaned_data.get("q", "")), form.lookups()
    # A retired parcel is listed only for someone who names it.
    parcels = reader.parcels() if form.cleaned_data.get("q") else reader.listed_parcels()
    parcels = parcels.standing().filter(search.test, **lookups)  # type: ignore[attr-defined]
    if request.method == "POST":
        return _change(request, reader, form, parcels)
    if len(search.exact) == 1 and not lookups:
        found = jurisdiction.parcels.only("account", "jurisdiction").get(pk=search.exact[0])
        url = reverse("parcel_page", args=[jurisdiction.slug, found.account])
        return redirect(f"{url}?run={in_run.pk}" if in_run else url)
    sort = form.cleaned_data.get("sort", "")
    parcels = parcels if form.is_valid() else parcels.none()
    rows = _sorted(request, parcels, sort) if sort else _as_found(request, reader, parcels, search)
    keys = [row["id"] for row in rows.items]
    context = {
        "run": reader.run,
        "in_run": in_run,
        "form": form,
        "is_filtered": bool(lookups or form.errors),
        "rows": rows,
        "columns": [
            {
                "label": label,
                "is_number": name in _NUMBERS,
                "order": {name: "ascending", f"-{name}": "descending"}.get(sort),
                "sort": f"-{name}" if sort == name else name,
            }
            for name, label in (_TEXTS | _NUMBERS).items()
        ],
        "formats": FORMATS,
        "versions": parcel_versions(jurisdiction, keys) if reader.is_analyst else "",
    }
    return render(request, "valuation/search.html", context)


def _as_found(
    request: HttpRequest, reader: RunReader, parcels: ParcelsWithFigures, search: Search
) -> Rows:
    before = key_before(request, "place")
    stretch = Stretch(PAGE_SIZE + 1, before[0] if before else None)
    keys = search.keys(parcels, stretch, partial(first_keys, reader.jurisdiction))
    found = reader.parcels().filter(pk__in=keys)
    return page_of(request, found.values(*_SHOWN, place=search.place()), "place")


def _sorted(request: HttpRequest, parcels: ParcelsWithFigures, sort: str) -> Rows:
    """A missing number comes last in either direction."""
    name, sign = sort.lstrip("-"), "-" * sort.startswith("-")
    if name in _NUMBERS:
        key = Coalesce(Cast(name, FloatField()), Value(float(f"{sign}1e300")))
    else:
        key = Coalesce(name, Value(""), output_field=TextField())
    listed = parcels.values(*_SHOWN, **{f"by_{name}": key})
    return page_of(request, listed, f"{sign}by_{name}", "account")


def _change(
    request: HttpRequest, reader: RunReader, form: ListForm, parcels: ParcelsWithFigures
) -> HttpResponse:
    from valuation.services.map.areas import export_parcels

    files = []

    def change() -> str | None:
        run = reader.required_run
        if (extension := request.POST.get("format")) not in FORMATS:
            return review_chosen(request, run)
        cleaned(form)
        name, own = (
            f"{run.jurisdiction.slug}-run-{run.pk}-list.{extension}",
            parcels.filter(in_run=True),
        )
        content = export_parcels(run=run, parcels=own, name=name, actor=request.user, of="list")
        files.append(attachment(name, content))
        return None

    back = act(request, change)
    return files[0] if files else back
