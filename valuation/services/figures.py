"""Parcels with a run's figures and the overrides that stand. The map, API and exports share it."""

from typing import Any

from django.db.models import (
    Case,
    Exists,
    F,
    FilteredRelation,
    FloatField,
    Func,
    OuterRef,
    Q,
    QuerySet,
    TextField,
    Value,
    When,
)
from django.db.models.functions import Cast, Coalesce, NullIf

from parcels.models import Condition, Jurisdiction, Parcel
from valuation.core.fields import ESTIMATE_FIELDS, FACTS, MEASURES, MONEY, REASONS, measures
from valuation.models import ConditionSource, Estimate, Run
from valuation.services.per_run import per_run

SHOWN_FIELDS = (
    *ESTIMATE_FIELDS,
    "price_source",
    "model_price",
    "override_reason",
    "awaits_rerun",
    "model_condition",
)
DETAIL_FIELDS = (*FACTS, "adjusted_sale_price", *MEASURES)
WITHDRAWN = "The run was made with an override of the condition, which was withdrawn afterwards."
_REGRADED, _REPRICED = Q(standing__condition__gt=""), Q(standing__price__isnull=False)


def parcels_with_figures(jurisdiction: Jurisdiction, run: Run | None) -> QuerySet[Any]:
    """Empty text is null, and a parcel that the run lacks has the reason in every field's place."""
    return _with_figures(jurisdiction, run).all()


def detailed_figures(jurisdiction: Jurisdiction, run: Run | None) -> QuerySet[Any]:
    """Also the run's facts, and the measures that follow from them and from the price shown."""
    return _with_details(jurisdiction, run).all()


@per_run
def _with_figures(jurisdiction: Jurisdiction, run: Run | None) -> QuerySet[Any]:
    stands = standing_at(run, "overrides__")
    parcels = Parcel.objects.filter(jurisdiction=jurisdiction.pk).alias(
        figures=FilteredRelation("estimates", condition=Q(estimates__run=run.pk if run else 0)),
        standing=FilteredRelation("overrides", condition=stands),
    )
    fields: dict[str, Any] = {name: _stored(name) for name in ESTIMATE_FIELDS}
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
        *(
            When(standing__condition=letter, then=step / 2)
            for step, letter in enumerate(Condition.values)
        )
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
        model_condition=Case(
            When(figures__condition_source="override", then=_stored("condition_before_override")),
            default=_stored("condition"),
        ),
        override=F("standing__id"),
        override_reason=Coalesce(
            "standing__reason",
            Case(When(figures__condition_source="override", then=Value(WITHDRAWN))),
            output_field=TextField(),
        ),
        awaits_rerun=Case(
            When(standing__condition=F("figures__condition"), then=False),
            When(_REGRADED | Q(figures__condition_source="override"), then=True),
            default=False,
        ),
        in_run=Q(figures__run__isnull=False),
    )


@per_run
def _with_details(jurisdiction: Jurisdiction, run: Run | None) -> QuerySet[Any]:
    kept = {name: _stored(name) for name in (*FACTS, "adjusted_sale_price")}
    amounts = {name: Cast(name, FloatField()) for name in (*kept, *MONEY)}
    # The interval's width is divided by the price.
    derived = measures(
        amounts | {"price_high": Case(When(price__gt=0, then=amounts["price_high"]))}
    )
    return (
        _with_figures(jurisdiction, run)
        .annotate(**kept)
        .annotate(**{name: rounded(measure, 4) for name, measure in derived.items()})
    )


def rounded(number: Any, digits: int) -> Func:
    """Django's `Round` goes by way of decimals, which is slow and makes text in a tile."""
    template = f"round((%(expressions)s) * 1e{digits}::float8) / 1e{digits}::float8"
    return Func(number, template=template, output_field=FloatField())


def parcel_figures(*, parcel: Parcel, run: Run | None) -> dict[str, Any]:
    """With the key of the `override` that applies, if any, and whether the parcel is `in_run`."""
    parcels = detailed_figures(parcel.jurisdiction, run)
    return parcels.values(*SHOWN_FIELDS, *DETAIL_FIELDS, "override", "in_run").get(pk=parcel.pk)


def is_listed(run: Run | None) -> Q:
    """Today's parcels and the run's. Only for a retired one is its estimate looked up."""
    estimate = Estimate.objects.filter(run=run.pk if run else 0, parcel=OuterRef("pk"))
    return Q(retirement="") | Q(Exists(estimate))


def standing_at(run: Run | None, prefix: str = "") -> Q:
    """The overrides that stood at the run's freeze, or else stand now."""
    stands = Q(**{f"{prefix}withdrawn__isnull": True})
    if moment := run and run.frozen:
        later = Q(**{f"{prefix}withdrawn__gt": moment})
        return Q(**{f"{prefix}created__lte": moment}) & (stands | later)
    return stands


def _stored(name: str) -> Any:
    if isinstance(Estimate._meta.get_field(name), TextField):
        return NullIf(f"figures__{name}", Value(""), output_field=TextField())
    return F(f"figures__{name}")
