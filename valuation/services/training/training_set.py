"""Gathers what a model is trained on."""

from collections.abc import Mapping
from datetime import date

import numpy as np
import pandas as pd

from imagery.core.encoders import settle_encoder
from imagery.models import Kind
from imagery.services.vectors import chosen_encoder, has_pictures, pinned_encoder
from parcels.core.frames import ParcelFrame, SaleFrame
from parcels.core.roles import ATTRIBUTE, attribute_name
from parcels.core.text import squash
from parcels.core.units import AREAS, units_of
from parcels.models import Jurisdiction
from parcels.services.frames import (
    attribute_labels,
    load_parcels,
    load_valid_sales,
    remembered_mappings,
    role_columns,
    sample_keys,
)
from parcels.services.roll_lock import holding_roll
from parcelsight.errors import InputError, NotEnoughDataError
from parcelsight.progress import stage
from parcelsight.summary import Summary
from valuation.core.price.inputs.choices import InputChoice
from valuation.core.price.inputs.numbers import as_numbers
from valuation.core.price.inputs.protected import PROTECTED
from valuation.core.price.inputs.schema_fitting import levels_of
from valuation.core.price.inputs.screening import screen_attributes
from valuation.core.price.inputs.titles import SHORT_UNITS
from valuation.core.price.inputs.window import MIN_SALES, Window, training_sales
from valuation.core.price.training.training_set import TrainingSet
from valuation.services.training.features import FeatureLoader

# A larger roll is sampled: to compare sold with unsold parcels, or to learn its own values.
MAX_COMPARED, MAX_ROLL_VALUES = 100_000, 300_000
ROLL_VALUES = ("total_value", "building_value", "land_value", "replacement_cost")
IGNORED = "It was named with --ignore, or left out on the Model page."
_NEVER_INPUTS = "It is the office's own figure, which may have been set from the sale."


def picture_encoders(jurisdiction: Jurisdiction, encoder: str | None = None) -> dict[str, str]:
    """Aerial chips first, as the published networks read the first kind."""
    if encoder:
        encoder = settle_encoder(encoder)
    kinds = [kind.value for kind in (Kind.AERIAL, Kind.PHOTO) if has_pictures(jurisdiction, kind)]
    return {
        kind: pinned_encoder(jurisdiction, kind, encoder or chosen_encoder(jurisdiction, kind))
        for kind in kinds
    }


def load_training_set(
    features: FeatureLoader,
    encoders: Mapping[str, str],
    valuation_date: date | None = None,
    target: str | None = None,
) -> tuple[TrainingSet, Summary]:
    """Returns the training set, and a report of its sales and of the columns left out."""
    jurisdiction = features.jurisdiction
    with holding_roll(jurisdiction.slug), stage("Loading sales"):
        active = jurisdiction.parcels.active()
        keys = sample_keys(active, MAX_ROLL_VALUES if target else MAX_COMPARED)
        parcels, labels = load_parcels(jurisdiction, keys), attribute_labels(jurisdiction)
        sales = (
            _roll_as_sales(jurisdiction, parcels, target)
            if target
            else load_valid_sales(jurisdiction)
        )
    window = Window(
        jurisdiction.sales_from,
        jurisdiction.sales_to,
        valuation_date or jurisdiction.valuation_date,
    )
    sales, account = training_sales(sales, window)
    sales = features.as_sold(sales)
    left_out = screen_attributes(sales, parcels, labels)
    chosen = {
        name: is_used for name, is_used in jurisdiction.attribute_choices.items() if name in sales
    }
    left_out = {
        name: why for name, why in left_out.items() if why == PROTECTED or not chosen.get(name)
    }
    left_out |= {
        name: left_out[name] if left_out.get(name) == PROTECTED else IGNORED
        for name, is_used in chosen.items()
        if not is_used
    }
    # The report speaks also of a kind of picture that no sale has.
    none = {kind: np.full((len(sales), 1), np.nan, "float32") for kind in encoders}
    training_set = TrainingSet(
        sales,
        none | features.vectors(sales, encoders),
        encoders,
        left_out,
        labels,
        _input_choices(jurisdiction),
        levels_of(parcels),
    )
    recorded = [name for name in (*ROLL_VALUES, "percent_good") if sales[name].count()]
    names = role_columns(jurisdiction)
    columns = [{"column": names.get(name, name), "reason": _NEVER_INPUTS} for name in recorded]
    columns += [
        {"column": labels.get(name, name), "reason": reason} for name, reason in left_out.items()
    ]
    return training_set, {"sales": account, "left_out": columns}


def _input_choices(jurisdiction: Jurisdiction) -> dict[str, InputChoice]:
    """The analysts', and the units that the areas are stored in."""
    choices, mappings = dict(jurisdiction.input_choices), remembered_mappings(jurisdiction.slug)
    for role in AREAS:
        stored = (units_of(mapping, role)[1] for mapping in mappings if mapping.columns.get(role))
        if unit := next(filter(None, stored), None):
            choices[role] = {"unit": SHORT_UNITS[unit]} | choices.get(role, {})
    return choices


def _roll_as_sales(jurisdiction: Jurisdiction, parcels: ParcelFrame, target: str) -> SaleFrame:
    spellings = {
        squash(column): role
        for role, column in role_columns(jurisdiction).items()
        if role in ROLL_VALUES
    }
    spellings |= {squash(role): role for role in ROLL_VALUES}
    name = spellings.get(squash(target), attribute_name(target))
    if name not in parcels:
        raise InputError(
            f"The roll has no column {target!r}. Name one of {', '.join(ROLL_VALUES)}, or an "
            "imported column."
        )
    values = parcels.assign(price=as_numbers(parcels[name]), date=pd.Series(dtype="datetime64[s]"))
    values = values[values["price"] > 0]
    if len(values) < MIN_SALES:
        raise NotEnoughDataError(
            f"Only {len(values)} parcels have a {target} above zero, and {MIN_SALES} are needed."
        )
    return values.drop(columns=name) if name.startswith(ATTRIBUTE) else values
