"""The query of parcels with a run's figures and its overrides, which `RunReader` hands out."""

from typing import Any

from django.db.models import (
    BigIntegerField,
    Case,
    F,
    FilteredRelation,
    FloatField,
    Func,
    Q,
    QuerySet,
    TextField,
    Value,
    When,
)
from django.db.models.expressions import Combinable
from django.db.models.functions import Cast, Coalesce, Concat, Least, NullIf
from django.db.models.lookups import Exact

from parcels.models import Condition, Jurisdiction, Parcel
from parcels.models.parcel import ParcelQuerySet
from valuation.core.fields import (
    ESTIMATE_FIELDS,
    FACTS,
    MEASURES,
    METHOD_FIELDS,
    MONEY,
    PROBABILITY,
    REASONS,
    ROLL_PARTS,
    measures,
)
from valuation.models import ConditionSource, Estimate, Run
from valuation.models.override import FIGURES, is_in_force
from valuation.services.runs.cache import in_memory

SHOWN_FIELDS = (
    *ESTIMATE_FIELDS,
    "price_source",
    "model_price",
    "override_reason",
    "awaits_rerun",
    "model_condition",
)
DETAIL_FIELDS = (*FACTS, "adjusted_sale_price", *MEASURES)
# All that one parcel's estimate has.
ESTIMATE_ANSWER = (*SHOWN_FIELDS, *METHOD_FIELDS, PROBABILITY)
# A frozen run's are those of its freeze. The parcel's own fields already have the plain names.
PLACE_FIELDS = {f"run_{name}": name for name in ("address", "longitude", "latitude")}
# What users call the fields that the query must call otherwise.
OUTPUT_NAMES = {"account": "id", **PLACE_FIELDS}
# Parcels annotated with `SHOWN_FIELDS`, the key of the `override` in force and whether `in_run`.
ParcelsWithFigures = QuerySet[Any]
# One of them, by field.
Figures = dict[str, Any]
WITHDRAWN = "The run was made with an override of the condition, which was withdrawn afterwards."
_REGRADED, _REPRICED = Q(shown__condition__gt=""), Q(shown__price__isnull=False)
_SET_APART = ~Q(
    Exact(
        *(
            Coalesce(f"shown__{name}_origin", "shown__id", output_field=BigIntegerField())
            for name in FIGURES
        )
    )
)
_REASONS_OF_OVERRIDE = Case(
    When(
        _REGRADED & _REPRICED & _SET_APART,
        then=Concat(
            Value("Condition: "),
            Coalesce("shown__condition_origin__reason", "shown__reason"),
            Value(" | Price: "),
            Coalesce("shown__price_origin__reason", "shown__reason"),
            output_field=TextField(),
        ),
    ),
    default="shown__reason",
)


@in_memory()
def with_figures(jurisdiction: Jurisdiction, run: Run | None) -> ParcelsWithFigures:
    """Empty text is null, and a parcel that the run lacks has the reason in every field's place."""
    parcels = Parcel.objects.filter(jurisdiction=jurisdiction.pk).alias(
        figures=FilteredRelation("estimates", condition=Q(estimates__run=run.pk if run else 0)),
        shown=FilteredRelation("overrides", condition=is_in_force(run, "overrides__")),
    )
    fields: dict[str, Any] = {name: _stored(name) for name in (*ESTIMATE_FIELDS, PROBABILITY)}
    absent = Case(
        When(figures__run__isnull=False, then=None),
        When(
            ParcelQuerySet.IS_ACTIVE,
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
            When(shown__condition=letter, then=step / 2)
            for step, letter in enumerate(Condition.values)
        )
    )
    overridden: dict[Q, dict[str, Any]] = {
        _REGRADED: {
            "condition": F("shown__condition"),
            "condition_score": score,
            "condition_source": Value(ConditionSource.OVERRIDE.value, TextField()),
            "condition_reason": None,
        },
        _REPRICED: {
            "price": F("shown__price"),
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
        **_split(fields["price"], has_land=bool(run and run.method_model_id)),
        price_source=source,
        model_price=F("figures__price"),
        model_condition=Case(
            When(figures__condition_source="override", then=_stored("condition_before_override")),
            default=_stored("condition"),
        ),
        override=F("shown__id"),
        override_reason=Coalesce(
            _REASONS_OF_OVERRIDE,
            Case(When(figures__condition_source="override", then=Value(WITHDRAWN))),
            output_field=TextField(),
        ),
        awaits_rerun=Case(
            When(shown__condition=F("figures__condition"), then=False),
            When(_REGRADED | Q(figures__condition_source="override"), then=True),
            default=False,
        ),
        in_run=Q(figures__run__isnull=False),
    )


@in_memory()
def with_details(jurisdiction: Jurisdiction, run: Run | None) -> ParcelsWithFigures:
    """Adds the address and place, the run's facts, and the measures that follow from the price."""
    kept = {name: _stored(name) for name in (*FACTS, *ROLL_PARTS, "adjusted_sale_price")}
    amounts = {name: Cast(name, FloatField()) for name in (*kept, *MONEY)}
    # The interval's width is divided by the price.
    derived = measures(
        amounts | {"price_high": Case(When(price__gt=0, then=amounts["price_high"]))}
    )
    parcels = with_figures(jurisdiction, run)
    place: dict[str, F | Case] = {name: F(field) for name, field in PLACE_FIELDS.items()}
    if run and run.frozen:
        is_own = Q(frozen_records__run=run.pk)
        parcels = parcels.alias(frozen=FilteredRelation("frozen_records", condition=is_own))
        place = {
            name: Case(When(frozen__run__isnull=False, then=f"frozen__{field}"), default=field)
            for name, field in PLACE_FIELDS.items()
        }
    return parcels.annotate(**kept, **place, steps=F("figures__steps")).annotate(
        **{name: rounded(measure, 4) for name, measure in derived.items()}
    )


def _split(price: Case, has_land: bool) -> dict[str, Any]:
    """The `METHOD_FIELDS`. An override changes the building, or the land of a bare lot."""
    land = Case(
        When(figures__land_price=F("figures__price"), then=price),
        When(figures__land_price__isnull=False, then=Least("figures__land_price", price)),
        When(_REPRICED & Q(figures__run__isnull=False), then=Value(0) if has_land else None),
        output_field=BigIntegerField(),
    )
    method = Case(When(figures__price__isnull=False, then="figures__price_method"))
    return {"price_method": method, "land_price": land, "building_price": price - land}


def rounded(number: Combinable, digits: int) -> Func:
    """Django's `Round` goes by way of decimals, which is slow and makes text in a tile."""
    template = f"round((%(expressions)s) * 1e{digits}::float8) / 1e{digits}::float8"
    return Func(number, template=template, output_field=FloatField())


def _stored(name: str) -> F | NullIf:
    if isinstance(Estimate._meta.get_field(name), TextField):
        return NullIf(f"figures__{name}", Value(""), output_field=TextField())
    return F(f"figures__{name}")
