"""The Model page: each input's rates in money, and what an analyst settles about it."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from parcels.core.roles import ATTRIBUTE
from parcels.models import Jurisdiction
from parcels.pages.actions import act, cleaned
from parcelsight.errors import InputError
from parcelsight.summary import Summary
from valuation.core.explanations.results import Rate, RatedInput
from valuation.core.price.inputs.choices import DOWN, FREE, UP, InputChoice
from valuation.models import Run
from valuation.pages.lookups import page_of_run
from valuation.pages.values import written
from valuation.services.runs.reader import RunReader

DIRECTIONS = {UP: "More is never worth less", DOWN: "More is never worth more", FREE: "Either way"}
# The other facts say which parcels the sales can speak for.
_OPTIONAL_FACTS = ("lot_area", "year_built")
_FIXED = ("location", "condition")
CURVE_WIDTH, CURVE_HEIGHT = 300, 70
OPEN_RATES = 16


class InputForm(forms.Form):
    name = forms.CharField()
    use = forms.TypedChoiceField(
        required=False,
        choices=[("yes", "yes"), ("no", "no")],
        coerce="yes".__eq__,
        empty_value=None,
    )
    direction = forms.TypedChoiceField(
        required=False, choices=DIRECTIONS.items(), coerce=int, empty_value=None
    )
    order = forms.CharField(required=False, max_length=5000)
    label = forms.CharField(required=False, max_length=60)
    unit = forms.CharField(required=False, max_length=20)

    def clean_order(self) -> list[str]:
        levels = [line.strip() for line in self.cleaned_data["order"].splitlines() if line.strip()]
        if len(levels) == 1 or len({level.casefold() for level in levels}) < len(levels):
            raise forms.ValidationError(
                "An order has two levels or more, each once on its own line."
            )
        return levels


@page_of_run()
def model_page(request: HttpRequest, reader: RunReader) -> HttpResponse:
    from valuation.services.explanations.rate_table import classes_of, rates_of

    run, jurisdiction = reader.required_run, reader.jurisdiction
    if run.price_model is None:
        return render(request, "valuation/runs/model.html", {"run": run})
    classes = classes_of(run)
    asked = request.GET.get("class", "").casefold()
    chosen = next((name for name in classes if name.casefold() == asked), next(iter(classes), None))
    table = rates_of(run, chosen)
    if request.method == "POST":
        return act(request, lambda: _choose(request, run, table["inputs"]))
    context = {
        "run": run,
        "classes": classes,
        "chosen": chosen,
        "table": table,
        "time": _laid_out(table["dates"], "date", is_curve=False) if table["dates"] else None,
        "inputs": [_card(each, jurisdiction) for each in table["inputs"] if each["rates"]],
        "left_out": [
            each | {"use": jurisdiction.attribute_choices.get(each["name"])}
            for each in run.price_model.settings.get("left_out", [])
        ],
        "directions": DIRECTIONS,
    }
    return render(request, "valuation/runs/model.html", context)


def _choose(request: HttpRequest, run: Run, inputs: list[RatedInput]) -> str:
    from valuation.services.training.input_choices import choose_input

    given = cleaned(InputForm(request.POST))
    name, is_used = given.pop("name"), given.pop("use")
    rated = next((each for each in inputs if each["name"] == name and name not in _FIXED), None)
    left_out = run.price_model.settings.get("left_out", []) if run.price_model else []
    if not rated and not any(each["name"] == name and each["may_be_used"] for each in left_out):
        raise InputError("The run’s model has no such input that can be changed.")
    if is_used is False and not _is_optional(name):
        raise InputError("This input cannot be left out.")
    choice: Any = {key: value for key, value in given.items() if value not in (None, "", [])}
    if rated and rated["is_number"] and "order" in choice:
        raise InputError("A number has its own order. Give it a direction.")
    if (
        rated
        and choice.get("direction")
        and not (rated["is_number"] or rated["order"] or given["order"])
    ):
        raise InputError(
            "Give the levels an order, from worst to best, for them to have a direction."
        )
    choose_input(
        jurisdiction=run.jurisdiction,
        name=name,
        is_used=is_used,
        choice=choice if rated else None,
        actor=request.user,
    )
    return "Saved. It takes effect when you revalue."


def _is_optional(name: str) -> bool:
    return name.startswith((ATTRIBUTE, "map:")) or name in _OPTIONAL_FACTS


def _card(rated: RatedInput, jurisdiction: Jurisdiction) -> Summary:
    name = rated["name"]
    choice: InputChoice = jurisdiction.input_choices.get(name, {})
    levels = rated["order"] or [str(rate["value"]) for rate in rated["rates"]]
    return {
        **rated,
        **_laid_out(rated["rates"], rated["label"], rated["is_number"]),
        "typical": written(rated["typical"], rated["label"]),
        "rule": DIRECTIONS[rated["direction"]] if rated["direction"] and name not in _FIXED else "",
        "is_fixed": name in _FIXED,
        "is_optional": _is_optional(name),
        "use": jurisdiction.attribute_choices.get(name),
        "choice": choice,
        "levels": "\n".join(levels),
    }


def _laid_out(rates: list[Rate], label: str, is_curve: bool) -> Summary:
    """Each rate with its bar, in per cent of the column, and a number's curve."""
    changes = [0, *(rate["change"] for rate in rates)]
    low, span = min(changes), max(changes) - min(changes) or 1
    rows = [
        {
            **rate,
            "text": written(rate["value"], label),
            "x": f"{100 * (min(rate['change'], 0) - low) / span:.1f}%",
            "width": f"{100 * abs(rate['change']) / span:.1f}%",
        }
        for rate in rates
    ]
    laid_out = {
        "rows": rows,
        "zero": f"{-100 * low / span:.1f}%",
        "has_sales": rates[0]["sales"] is not None,
        "is_long": len(rows) > OPEN_RATES,
    }
    if not is_curve or len(rates) < 3:
        return laid_out
    values = [float(rate["value"] or 0) for rate in rates]
    points = (
        (
            CURVE_WIDTH * (value - values[0]) / (values[-1] - values[0]),
            CURVE_HEIGHT * (1 - (rate["change"] - low) / span),
        )
        for value, rate in zip(values, rates, strict=True)
    )
    curve = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return laid_out | {"curve": curve, "base": f"{CURVE_HEIGHT * (1 + low / span):.1f}"}
