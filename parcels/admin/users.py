"""Django's pages for users, with a deletion noted wherever the user had a role."""

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import User
from django.http import HttpRequest

from parcels.admin.access import OneByOneAdmin
from parcels.services.grants import delete_person

admin.site.unregister(User)


@admin.register(User)
class AuditedUserAdmin(OneByOneAdmin, UserAdmin):
    def delete_model(self, request: HttpRequest, obj: User) -> None:
        delete_person(person=obj, actor=request.user)
