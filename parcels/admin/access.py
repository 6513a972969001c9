"""Superusers' view of every grant and token. Changes go through the same services as elsewhere."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from parcels.models import Grant, Role, Token
from parcels.pages.guard import user_of
from parcels.services.grants import revoke_token, set_role


class OneByOneAdmin(admin.ModelAdmin):
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for obj in queryset:
            self.delete_model(request, obj)


@admin.register(Grant)
class GrantAdmin(OneByOneAdmin):
    list_display = ["user", "jurisdiction", "role"]

    def get_readonly_fields(self, request: HttpRequest, obj: Grant | None = None) -> list[str]:
        return ["user", "jurisdiction"] if obj else []

    def save_model(self, request: HttpRequest, obj: Grant, form: Any, change: bool) -> None:
        role = Role(obj.role)
        set_role(jurisdiction=obj.jurisdiction, user=user_of(request), person=obj.user, role=role)
        obj.pk = obj.jurisdiction.grants.get(user=obj.user).pk

    def delete_model(self, request: HttpRequest, obj: Grant) -> None:
        set_role(jurisdiction=obj.jurisdiction, user=user_of(request), person=obj.user, role=None)


@admin.register(Token)
class TokenAdmin(OneByOneAdmin):
    """Deleting a token revokes it. Only `create_token` makes one."""

    list_display = readonly_fields = ("name", "jurisdiction", "may_upload", "created")
    list_select_related = ["jurisdiction"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def delete_model(self, request: HttpRequest, obj: Token) -> None:
        revoke_token(token=obj, actor=request.user)
