"""Django's pages for users, with each change of rights noted wherever the user has a role."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse

from parcels.admin.access import OneByOneAdmin
from parcels.services.grants import check_name_is_free, delete_person, note_of_account

admin.site.unregister(User)
# What is noted when each is switched off, and on.
_SWITCHES = {
    "is_superuser": ("Took the rights of a superuser from {}.", "Made {} a superuser."),
    "is_active": ("Deactivated the user {}.", "Activated the user {}."),
    "is_staff": ("Barred {} from logging in.", "Let {} log in."),
}


class RenamingForm(UserChangeForm):
    def clean_username(self) -> str:
        if "username" in self.changed_data:
            check_name_is_free(self.cleaned_data["username"], self.instance)
        return self.cleaned_data["username"]


@admin.register(User)
class AuditedUserAdmin(OneByOneAdmin, UserAdmin):
    form = RenamingForm

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        changed = form.changed_data if change else []
        texts = [
            _SWITCHES[name][getattr(obj, name)].format(obj) for name in _SWITCHES if name in changed
        ]
        if "username" in changed:
            texts.append(f"Renamed the user {form.initial['username']} to {obj}.")
        for text in texts:
            everywhere = "is_superuser" in changed
            note_of_account(person=obj, actor=request.user, text=text, everywhere=everywhere)

    @transaction.atomic
    def user_change_password(
        self, request: HttpRequest, id: str, form_url: str = ""
    ) -> HttpResponse:
        before = self.get_object(request, id)
        response = super().user_change_password(request, id, form_url)
        if before and not User.objects.filter(pk=before.pk, password=before.password).exists():
            text = f"Reset the password of {before}."
            note_of_account(person=before, actor=request.user, text=text)
        return response

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        delete_person(person=obj, actor=request.user)
