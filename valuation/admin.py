from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from parcels.admin.base import ScopedAdmin, TrainedModelAdmin
from parcels.models import Role
from parcels.services.access import permitted_jurisdictions
from valuation.models import DiscountModelRecord, Override, PriceModelRecord, Run
from valuation.services.overrides import put_override, withdraw_overrides
from valuation.services.runs import freeze_run, publish_run

admin.site.register([PriceModelRecord, DiscountModelRecord], TrainedModelAdmin)


@admin.register(Run)
class RunAdmin(ScopedAdmin):
    list_display = ["__str__", "jurisdiction", "valuation_date", "created", "status"]
    exclude = ["detail_zoom", "map_facts"]
    ordering = ["-id"]
    actions = ["publish", "freeze"]

    def has_release_permission(self, request: HttpRequest) -> bool:
        return permitted_jurisdictions(request.user, Role.ADMIN).exists()

    @admin.action(description="Publish the selected run", permissions=["release"])
    def publish(self, request: HttpRequest, runs: QuerySet[Run]) -> None:
        if run := self._only_run(request, runs):
            publish_run(run=run)
            self.log_change(request, run, "Published.")
            self.message_user(request, f"{run} is now what the map, the API and exports show.")

    @admin.action(description="Freeze the selected run for good", permissions=["release"])
    def freeze(self, request: HttpRequest, runs: QuerySet[Run]) -> None:
        if run := self._only_run(request, runs):
            freeze_run(run=run)
            self.log_change(request, run, "Frozen.")
            self.message_user(request, f"{run} is frozen.")

    def _only_run(self, request: HttpRequest, runs: QuerySet[Run]) -> Run | None:
        if len(runs) == 1 and (run := self.within(request, runs, Role.ADMIN).first()):
            return run
        self.message_user(
            request, "Select one run, of a jurisdiction that you administer.", messages.ERROR
        )
        return None


class OverrideForm(forms.ModelForm):
    """Ids repeat across jurisdictions, so both are asked for."""

    account = forms.CharField(label="Parcel id")

    def clean_account(self) -> str:
        account, jurisdiction = self.cleaned_data["account"], self.cleaned_data.get("jurisdiction")
        if jurisdiction:
            parcel = jurisdiction.parcels.filter(account=account).first()
            if parcel is None:
                raise forms.ValidationError(f"{jurisdiction} has no parcel with this id.")
            self.instance.parcel = parcel
        return account


@admin.register(Override)
class OverrideAdmin(ScopedAdmin):
    jurisdiction_path = "parcel__jurisdiction"
    role_to_add = Role.ANALYST
    list_display = ["parcel", "condition", "price", "reason", "author", "created", "withdrawn"]
    search_fields = ["^parcel__account"]
    actions = ["withdraw"]

    def get_fields(self, request: HttpRequest, obj: Override | None = None) -> Any:
        return (
            self.list_display
            if obj
            else ["jurisdiction", "account", "condition", "price", "reason"]
        )

    def get_form(
        self, request: HttpRequest, obj: Override | None = None, change: bool = False, **kwargs: Any
    ) -> Any:
        # A class for each request, since requests of different users share this object.
        permitted = permitted_jurisdictions(request.user, Role.ANALYST)
        choice = {"jurisdiction": forms.ModelChoiceField(permitted, empty_label=None)}
        kwargs["form"] = type("OwnOverrideForm", (OverrideForm,), choice)
        return super().get_form(request, obj, change, **kwargs)

    def save_model(self, request: HttpRequest, obj: Override, form: Any, change: bool) -> None:
        obj.author_id = request.user.pk or 0
        put_override(override=obj)

    @admin.action(description="Withdraw the selected overrides", permissions=["add"])
    def withdraw(self, request: HttpRequest, overrides: QuerySet[Override]) -> None:
        own = self.within(request, overrides, Role.ANALYST).filter(withdrawn=None)
        for override in own:
            self.log_change(request, override, "Withdrawn.")
        self.message_user(request, f"Withdrawn: {withdraw_overrides(overrides=own)}.")
