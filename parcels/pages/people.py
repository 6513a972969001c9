"""Who has which role in a jurisdiction, and its API tokens."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST

from parcels.models import Jurisdiction, Role
from parcels.pages.actions import ChosenForm, act, cleaned
from parcels.pages.guard import page, user_of
from parcels.pages.versions import States, unchanged, versions_field
from parcels.services.grants import add_person, check_name_is_free, revoke_token, set_role


def _role_field(**options: Any) -> forms.Field:
    return forms.TypedChoiceField(
        choices=Role.choices, coerce=lambda value: Role(int(value)), empty_value=None, **options
    )


def _check_needs_a_role(person: User, role: Role | None) -> None:
    if person.is_superuser and role != Role.ADMIN:
        raise forms.ValidationError(
            f"{person} is a superuser, and so an admin of every jurisdiction whatever is set here. "
            "A superuser can change that under Stored records."
        )


class PersonForm(forms.Form):
    username = forms.CharField(label="User name", max_length=150)
    role = _role_field()
    password = forms.CharField(
        label="First password",
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="Only for someone who has no account yet.",
    )

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if self.errors:
            return given
        name = given["username"] = User.normalize_username(given["username"])
        person = User.objects.filter(username=name).first()
        if person and given["password"]:
            raise forms.ValidationError(f"{person} has an account. Leave the password blank.")
        if person is None:
            check_name_is_free(name)
            if not given["password"]:
                raise forms.ValidationError(f"There is no user {name}. Give a first password.")
            User.username_validator(name)
            validate_password(given["password"], User(username=name))
        else:
            _check_needs_a_role(person, given["role"])
        return given | {"person": person}


class RoleForm(forms.Form):
    role = _role_field(required=False)

    def __init__(self, data: Any, jurisdiction: Jurisdiction) -> None:
        super().__init__(data)
        members = User.objects.filter(grants__jurisdiction=jurisdiction)
        self.fields["person"] = forms.ModelChoiceField(members)

    def clean(self) -> dict[str, Any]:
        if not self.errors:
            _check_needs_a_role(**self.cleaned_data)
        return self.cleaned_data


@page(Role.ADMIN)
def people_page(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    form = PersonForm(request.POST or None)

    def add() -> str:
        given = form.cleaned_data
        common = {"jurisdiction": jurisdiction, "user": request.user, "role": given["role"]}
        if given["person"]:
            set_role(person=given["person"], **common)
        else:
            add_person(username=given["username"], password=given["password"], **common)
        return f"{given['username']} now has the role of {given['role'].label.lower()}."

    if form.is_valid():
        return act(request, add)
    context = {
        "form": form,
        "versions": versions_field(_states(jurisdiction)),
        "roles": Role,
        "grants": jurisdiction.grants.select_related("user").order_by("user__username"),
        "tokens": jurisdiction.token_set.order_by("name"),
    }
    return render(request, "parcels/people.html", context)


@page(Role.ADMIN)
@require_POST
def change_role(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    def change() -> str:
        given = cleaned(RoleForm(request.POST, jurisdiction))
        with unchanged(request, "role", lambda: _states(jurisdiction, user=given["person"])):
            set_role(jurisdiction=jurisdiction, user=user_of(request), **given)
        return f"The role of {given['person']} is {'changed' if given['role'] else 'taken away'}."

    is_own = request.POST.get("person") == str(request.user.pk)
    return act(request, change, reverse("home") if is_own else _people_url(jurisdiction))


@page(Role.ADMIN)
@require_POST
def revoke(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    def revoke_chosen() -> str:
        chosen = cleaned(ChosenForm(request.POST))["chosen"]
        for token in jurisdiction.token_set.filter(pk__in=chosen):
            revoke_token(token=token, actor=request.user)
        return "The token no longer works."

    return act(request, revoke_chosen, _people_url(jurisdiction))


def _states(jurisdiction: Jurisdiction, **only: User) -> States:
    return {
        str(grant.user_id): f"{grant.user} now has the role of {Role(grant.role).label.lower()}."
        for grant in jurisdiction.grants.filter(**only).select_related("user")
    }


def _people_url(jurisdiction: Jurisdiction) -> str:
    return reverse("people", args=[jurisdiction.slug])
