"""Admin pages that show each user their own jurisdictions only."""

from functools import cached_property, reduce
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from parcels.models import Role
from parcels.services.access import permitted_jurisdictions

MAX_LISTED = 10_000


class BoundedPaginator(Paginator):
    """Counting a county's rows takes seconds, so a list ends early, and search finds the rest."""

    @cached_property
    def count(self) -> int:
        return self.object_list.order_by()[:MAX_LISTED].count()  # type: ignore[attr-defined]


class ScopedAdmin(admin.ModelAdmin):
    """Rights come from grants, not from Django's permissions. Nothing is deleted here."""

    jurisdiction_path = "jurisdiction"
    role_to_view = Role.VIEWER
    role_to_add: Role | None = None
    role_to_change: Role | None = None
    paginator = BoundedPaginator
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        permitted = permitted_jurisdictions(request.user, self.role_to_view)
        return super().get_queryset(request).filter(**{f"{self.jurisdiction_path}__in": permitted})

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        return [_jurisdiction_filter(self.jurisdiction_path), *self.list_filter]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return True

    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return self._may(request, self.role_to_view, obj)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self._may(request, self.role_to_add, None)

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return self._may(request, self.role_to_change, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def _may(self, request: HttpRequest, role: Role | None, obj: Model | None) -> bool:
        if role is None:
            return False
        permitted = permitted_jurisdictions(request.user, role)
        if obj is None:
            return getattr(request.user, "is_superuser", False) or permitted.exists()
        owner: Any = reduce(getattr, self.jurisdiction_path.split("__"), obj)
        return permitted.filter(pk=getattr(owner, "pk", owner)).exists()


class ListingAdmin(ScopedAdmin):
    """A list across jurisdictions, whose rows open in the workbench."""

    def page_url(self, obj: Any) -> str:
        raise NotImplementedError

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        obj = self.get_object(request, object_id)
        if obj is None:
            raise Http404
        return redirect(self.page_url(obj))


def _jurisdiction_filter(jurisdiction_path: str) -> type[admin.SimpleListFilter]:
    class JurisdictionFilter(admin.SimpleListFilter):
        """Django's own filter would list the names of all jurisdictions."""

        title = parameter_name = "jurisdiction"

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            return [(each.slug, each.name) for each in permitted_jurisdictions(request.user)]

        def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
            chosen = permitted_jurisdictions(request.user).filter(slug=self.value())
            return (
                queryset.filter(**{f"{jurisdiction_path}__in": chosen})
                if self.value()
                else queryset
            )

    return JurisdictionFilter
