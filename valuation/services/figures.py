"""Parcels with a run's figures and the overrides that stand. The map, API and exports share it."""

from typing import Any

from django.db.models import Case, F, FilteredRelation, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Coalesce, NullIf

from parcels.models import Jurisdiction
from valuation.core.fields import ESTIMATE_FIELDS, REASONS
from valuation.models import ConditionSource, Estimate, Run

SHOWN_FIELDS = (*ESTIMATE_FIELDS, "price_source", "model_price", "override_reason", "awaits_rerun")
_REGRADED, _REPRICED = Q(standing__condition__gt=""), Q(standing__price__isnull=False)


def parcels_with_figures(jurisdiction: Jurisdiction, run: Run | None) -> QuerySet[Any]:
    """Empty text is null, and a parcel that the run lacks has the reason in every field's place."""
    stands = Q(overrides__withdrawn__isnull=True)
    if run and run.frozen:
        stands = Q(overrides__created__lte=run.frozen) & (
            stands | Q(overrides__withdrawn__gt=run.frozen)
        )
    parcels = jurisdiction.parcels.alias(
        figures=FilteredRelation("estimates", condition=Q(estimates__run=run.pk if run else 0)),
        standing=FilteredRelation("overrides", condition=stands),
    )
    fields: dict[str, Any] = {
        name: _text(f"figures__{name}")
        if isinstance(Estimate._meta.get_field(name), TextField)
        else F(f"figures__{name}")
        for name in ESTIMATE_FIELDS
    }
    absent = Case(
        When(figures__run__isnull=False, then=None),
        When(
            retirement="",
            then=Value(
                "The parcel is newer than the current run."
                if run
                else "Nothing has been estimated yet."
            ),
        ),
        default=Value("The parcel is retired."),
        output_field=TextField(),
    )
    fields |= {name: Coalesce(fields[name], absent) for name in REASONS}
    score = Case(
        *(When(standing__condition=letter, then=step / 2) for step, letter in enumerate("ABC"))
    )
    overridden: dict[Q, dict[str, Any]] = {
        _REGRADED: {
            "condition": F("standing__condition"),
            "condition_score": score,
            "condition_source": Value(ConditionSource.OVERRIDE.value, TextField()),
            "condition_reason": None,
        },
        _REPRICED: {
            "price": F("standing__price"),
            "price_low": None,
            "price_high": None,
            "price_reason": Value("An analyst set the price, so it has no interval.", TextField()),
        },
    }
    for applies, replacements in overridden.items():
        fields |= {
            name: Case(When(applies, then=value), default=fields[name])
            for name, value in replacements.items()
        }
    source = Case(
        When(_REPRICED, then=Value("override")),
        When(figures__price__isnull=False, then=Value("model")),
    )
    return parcels.annotate(
        **fields,
        price_source=source,
        model_price=F("figures__price"),
        override_reason=F("standing__reason"),
        awaits_rerun=Case(
            When(standing__condition=F("figures__condition"), then=False),
            When(_REGRADED | Q(figures__condition_source="override"), then=True),
            default=False,
        ),
        in_run=Q(figures__run__isnull=False),
    )


def _text(name: str) -> NullIf:
    return NullIf(name, Value(""), output_field=TextField())
