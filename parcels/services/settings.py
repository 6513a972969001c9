"""Changes a jurisdiction's settings."""

from typing import Any

from django.db import transaction

from parcels.models import Jurisdiction, Topic
from parcels.services.audit import Actor, record

_SHIFT_FIGURES = ("condition_scale", "building_share", "valuation_date", "sales_from", "sales_to")


@transaction.atomic
def change_settings(*, jurisdiction: Jurisdiction, actor: Actor, values: dict[str, Any]) -> None:
    stored = Jurisdiction.objects.filter(pk=jurisdiction.pk)
    before = stored.values(*values).get()
    changed = {name: value for name, value in values.items() if value != before[name]}
    for name, value in changed.items():
        old, new = ("" if each is None else each for each in (before[name], value))
        text = f"Changed the {name.replace('_', ' ')} from “{old}” to “{new}”."
        topic = Topic.MODEL_SETTINGS if name in _SHIFT_FIGURES else Topic.SETTINGS
        record(jurisdiction, actor, topic, text)
    if "condition_scale" in changed:
        origin = Jurisdiction.ScaleOrigin.STATED if changed["condition_scale"] else ""
        changed["condition_scale_origin"] = origin
    stored.update(**changed)
    if changed.keys() & _SHIFT_FIGURES:
        jurisdiction.revise()
