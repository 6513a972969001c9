"""Records what an analyst settles about the price model's inputs, for later trainings."""

from collections.abc import Sequence

from django.db import transaction

from parcels.core.roles import attribute_name
from parcels.models import Jurisdiction, Topic
from parcels.services.audit import Actor, record
from parcels.services.frames import attribute_labels, role_columns
from parcelsight.errors import InputError
from valuation.core.price.inputs.choices import DOWN, FREE, UP, InputChoice
from valuation.core.price.inputs.protected import PROTECTED, is_protected

_DIRECTIONS = {UP: "never lowers a price", DOWN: "never raises a price", FREE: "is free"}


@transaction.atomic
def choose_attributes(
    *, jurisdiction: Jurisdiction, use: Sequence[str], ignore: Sequence[str]
) -> None:
    """Overrules the screening of columns, which go by the office's names."""
    labels = attribute_labels(jurisdiction)
    roles = {attribute_name(column) for column in role_columns(jurisdiction).values()}
    for column in (*use, *ignore):
        name = attribute_name(column)
        if name not in labels or name in roles:
            raise InputError(
                f"{column!r} is not an imported attribute. A column that plays a role cannot be "
                "named here."
            )
        choose_input(jurisdiction=jurisdiction, name=name, is_used=column in use, actor=None)
    jurisdiction.refresh_from_db()


@transaction.atomic
def choose_input(
    *,
    jurisdiction: Jurisdiction,
    name: str,
    is_used: bool | None,
    choice: InputChoice | None = None,
    actor: Actor,
) -> None:
    """An `is_used` of None leaves it to the screening. A `choice` replaces the earlier one."""
    label = attribute_labels(jurisdiction).get(name, name.removeprefix("map:").replace("_", " "))
    if is_used and is_protected(label):
        raise InputError(f"{label!r} cannot be used. {PROTECTED}")
    stored = Jurisdiction.objects.select_for_update(no_key=True).get(pk=jurisdiction.pk)
    before = stored.attribute_choices.pop(name, None), stored.input_choices.pop(name, {})
    choice = before[1] if choice is None else choice
    if (is_used, choice) == before:
        return
    stored.attribute_choices |= {} if is_used is None else {name: is_used}
    stored.input_choices |= {name: choice} if choice else {}
    stored.save(update_fields=["attribute_choices", "input_choices"])
    record(stored, actor, Topic.MODEL_SETTINGS, f"The input {label} {_described(is_used, choice)}.")
    stored.revise()


def _described(is_used: bool | None, choice: InputChoice) -> str:
    parts = [
        "" if is_used is None else "is used" if is_used else "is left out",
        _DIRECTIONS[choice["direction"]] if "direction" in choice else "",
        f"runs {' < '.join(choice['order'])}" if "order" in choice else "",
        f"is called “{choice['label']}”" if "label" in choice else "",
        f"is in {choice['unit']}" if "unit" in choice else "",
    ]
    return ", ".join(filter(None, parts)) or "is left to the data"
