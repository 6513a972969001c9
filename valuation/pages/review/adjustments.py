"""Changes to many parcels at once: factors, and files of overrides."""

import json
import tempfile
from pathlib import Path
from typing import Any

from django import forms
from django.contrib.gis.geos import Polygon
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.utils.text import slugify

from parcels.core import limits
from parcels.models import Role
from parcels.pages.actions import LONGEST_REASON, ChosenForm, cleaned
from parcels.pages.guard import user_of
from parcelsight.errors import InputError
from valuation.api.serializers.areas import AreaSerializer
from valuation.models import Factor, Override, Run
from valuation.models.policy import MAX_FACTOR, MIN_FACTOR
from valuation.pages.lookups import page_of_run
from valuation.pages.review.queue import review_list
from valuation.services.review import override_imports, policy
from valuation.services.review.overrides import awaiting_approval
from valuation.services.runs.columns import column_of
from valuation.services.runs.reader import RunReader

LISTED = 50
_SCOPES = {"property_class": "Class", "neighborhood": "Neighborhood"}


class FactorForm(forms.Form):
    multiplier = forms.FloatField(
        label="Factor", min_value=MIN_FACTOR, max_value=MAX_FACTOR, help_text="0.95 takes 5% off."
    )
    corners = forms.CharField(required=False, widget=forms.HiddenInput)
    reason = forms.CharField(max_length=LONGEST_REASON)

    use_required_attribute = False

    def __init__(self, run: Run, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for name, label in _SCOPES.items():
            choices = [(each, each or "Any") for each in sorted(column_of(run, name).labels)]
            self.fields[name] = forms.ChoiceField(label=label, required=False, choices=choices)
        self.order_fields([*_SCOPES, "multiplier", "reason"])

    def clean_corners(self) -> Polygon | None:
        if not (text := self.cleaned_data["corners"]):
            return None
        try:
            area = AreaSerializer(data={"corners": json.loads(text)})
        except (ValueError, RecursionError):
            area = AreaSerializer(data={})
        if not area.is_valid():
            raise forms.ValidationError("The area cannot be read. Draw it on the map again.")
        return area.validated_data["corners"]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if not self.errors and not any(given[name] for name in (*_SCOPES, "corners")):
            raise forms.ValidationError(
                "Choose a class or a neighborhood, or draw an area on the map."
            )
        return given


@page_of_run(Role.ANALYST, latest=True)
def adjustments(request: HttpRequest, reader: RunReader) -> HttpResponse:
    return review_list(request, reader, "adjustments", _listed, _change)


def _listed(request: HttpRequest, run: Run) -> dict[str, Any]:
    files = run.jurisdiction.override_imports.annotate(
        count=Count("overrides__parcel", distinct=True)
    )
    return {
        "form": FactorForm(run, initial={"corners": request.GET.get("corners", "")}),
        "factors": run.jurisdiction.factors.current(),
        "files": files.order_by("-id")[:LISTED],
    }


def _change(request: HttpRequest, run: Run) -> str:
    place, user, posted = run.jurisdiction, user_of(request), request.POST
    if "withdraw" in posted:
        policy.withdraw_factor(jurisdiction=place, number=_key(posted["withdraw"]), actor=user)
        return "The factor is withdrawn. The next run goes without it."
    if posted.get("action") == "factor":
        given = cleaned(FactorForm(run, posted))
        factor = Factor(jurisdiction=place, area=given.pop("corners"), **given)
        policy.add_factor(factor=factor, actor=user)
        return f"The next run has a factor of {factor}."
    if "undo" in posted:
        number = _key(posted["undo"])
        done = override_imports.undo_override_import(jurisdiction=place, number=number, user=user)
        said = f"Took back {done['taken_back']:,} overrides."
    else:
        said = _import_file(request, run)
    waits = awaiting_approval(place, Override.objects.all()).exists()
    return said + " The published run follows once an admin approves." * waits


def _key(text: object) -> int:
    return cleaned(ChosenForm({"chosen": [text]}))["chosen"][0]


def _import_file(request: HttpRequest, run: Run) -> str:
    if (file := request.FILES.get("file")) is None:
        raise InputError("Choose a file.")
    limits.UPLOAD_BYTES.check(file.size or 0, "The upload")
    given = Path(file.name or "")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{slugify(given.stem)[:100] or 'upload'}.{slugify(given.suffix)[:20]}")
        with path.open("wb") as kept:
            kept.writelines(file.chunks())
        done = override_imports.import_overrides(
            jurisdiction=run.jurisdiction,
            source=str(path),
            user=user_of(request),
            stop_doubtful="confirmed" not in request.POST,
        )
    return "Overrides: {added:,} added, {replaced:,} replaced, {unchanged:,} unchanged.".format(
        **done
    )
