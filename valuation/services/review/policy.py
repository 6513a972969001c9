"""Records an office's factors, its choices of method and its way of assessing."""

from django.utils import timezone

from parcels.models import Jurisdiction, Topic
from parcels.services.audit import Actor, record
from parcelsight.errors import InputError
from valuation.models import Factor, RollPolicy
from valuation.services.review.overrides import releasing


def add_factor(*, factor: Factor, actor: Actor) -> None:
    """It multiplies prices from the next run on, beside any other factor on the same parcels."""
    jurisdiction = factor.jurisdiction
    with releasing(jurisdiction):
        names = ("property_class", "neighborhood")
        twins = jurisdiction.factors.current().filter(**{n: getattr(factor, n) for n in names})
        if twin := next((each for each in twins if each.area == factor.area), None):
            raise InputError(f"These parcels have a factor of {twin}. Withdraw it first.")
        factor.actor = str(actor)
        factor.save()
        record(
            jurisdiction, actor, Topic.MODEL_SETTINGS, f"Set a factor of {factor}. {factor.reason}"
        )
        jurisdiction.revise()


def withdraw_factor(*, jurisdiction: Jurisdiction, number: int, actor: Actor) -> None:
    with releasing(jurisdiction):
        if factor := jurisdiction.factors.current().filter(pk=number).first():
            factor.withdrawn = timezone.now()
            factor.save()
            record(jurisdiction, actor, Topic.MODEL_SETTINGS, f"Withdrew the factor of {factor}.")
            jurisdiction.revise()


def choose_method(
    *, jurisdiction: Jurisdiction, group: str, label: str, method: str, actor: Actor
) -> None:
    """A blank `method` leaves the group's to the evidence again."""
    with releasing(jurisdiction):
        policy = RollPolicy.of(jurisdiction)
        if policy.method_choices.pop(group, "") != method:
            policy.method_choices |= {group: method} if method else {}
            policy.save()
            text = (
                f"{label}: chose the method {method}."
                if method
                else f"{label}: left the method to the evidence."
            )
            record(jurisdiction, actor, Topic.MODEL_SETTINGS, text)
            jurisdiction.revise()


def change_policy(*, jurisdiction: Jurisdiction, actor: Actor, values: dict[str, object]) -> None:
    with releasing(jurisdiction):
        policy = RollPolicy.of(jurisdiction)
        for name, value in values.items():
            if (before := getattr(policy, name)) != value:
                setattr(policy, name, value)
                text = f"Changed the {name.replace('_', ' ')} from “{before}” to “{value}”."
                record(jurisdiction, actor, Topic.SETTINGS, text)
        policy.save()
