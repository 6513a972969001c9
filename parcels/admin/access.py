from django.contrib import admin
from django.http import HttpRequest

from parcels.models import Grant, Token


@admin.register(Grant)
class GrantAdmin(admin.ModelAdmin):
    list_display = ["user", "jurisdiction", "role"]


@admin.register(Token)
class TokenAdmin(admin.ModelAdmin):
    """Deleting a token revokes it. Only `create_token` makes one."""

    list_display = readonly_fields = ("name", "jurisdiction", "may_upload", "created")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False
