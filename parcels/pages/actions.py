"""What the pages' buttons share: a list of chosen rows, and the way back with a message."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from parcelsight.errors import InputError, ParcelsightError

LONGEST_REASON = 1000
MAX_CHOSEN = 500


class KeysField(forms.Field):
    """The database keys of the rows that are ticked."""

    widget = forms.MultipleHiddenInput
    default_error_messages = {"required": "Tick at least one row."}

    def to_python(self, value: Any) -> list[int]:
        if len(value or []) > MAX_CHOSEN:
            raise forms.ValidationError(f"Choose at most {MAX_CHOSEN} rows at a time.")
        return [forms.IntegerField(min_value=0, max_value=2**63 - 1).clean(k) for k in value or []]


class ChosenForm(forms.Form):
    chosen = KeysField()


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    """For forms that a page does not show again, whose first fault becomes its message."""
    for errors in form.errors.values():
        raise InputError(errors[0])
    return form.cleaned_data


def submit(
    request: HttpRequest, form: forms.BaseForm, action: Callable[[dict[str, Any]], str]
) -> HttpResponse | None:
    """As `act`, but a refusal joins the form's faults, so that what was typed is shown again."""
    if not form.is_valid():
        return None
    try:
        messages.success(request, action(form.cleaned_data))
    except ParcelsightError as error:
        form.add_error(None, str(error))
        return None
    return redirect(request.get_full_path())


def act(request: HttpRequest, action: Callable[[], str | None], then: str = "") -> HttpResponse:
    """Runs the action, and shows what it says or its error on the same page, or on `then`."""
    try:
        if said := action():
            messages.success(request, said)
    except ParcelsightError as error:
        messages.error(request, str(error))
    return redirect(then or request.get_full_path())
