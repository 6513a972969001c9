from django.contrib import admin

from condition.models import ConditionModelRecord
from parcels.admin.base import TrainedModelAdmin


@admin.register(ConditionModelRecord)
class ConditionModelAdmin(TrainedModelAdmin):
    list_display = [*TrainedModelAdmin.list_display, "standing"]
