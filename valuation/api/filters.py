"""How lists of parcels are narrowed."""

from typing import Any

import django_filters
from django import forms
from django.contrib.gis.geos import Point, Polygon
from django.db.models import Q, QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field

from parcels.models import Condition, Parcel

# About a metre: coordinates that were rounded still find a parcel that is a point.
POINT_DEGREES = 1e-5
# PostGIS rounds the boxes that it compares by less than this.
ROUNDING_DEGREES = 1e-4
Parcels = QuerySet[Parcel]


def is_on_earth(longitude: float, latitude: float) -> bool:
    return abs(longitude) <= 180 and abs(latitude) <= 90


def _numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        return []


class PointField(forms.CharField):
    def to_python(self, value: Any) -> Any:
        if not (text := super().to_python(value)):
            return None
        if len(place := _numbers(text)) != 2 or not is_on_earth(*place):
            raise forms.ValidationError("Write a point as longitude,latitude.")
        return tuple(place)


class BoxField(forms.CharField):
    def to_python(self, value: Any) -> Any:
        if not (text := super().to_python(value)):
            return None
        edges = _numbers(text)
        # A box with heights has six numbers.
        edges = [*edges[:2], *edges[3:5]] if len(edges) == 6 else edges
        # A GIS that shows the whole earth asks for a little more.
        if len(edges) != 4 or not (
            all(abs(edge) < 1000 for edge in edges) and edges[1] <= edges[3]
        ):
            raise forms.ValidationError("Write a box as west,south,east,north, in degrees.")
        return tuple(edges)


class ValuesField(forms.MultipleChoiceField):
    """A parameter that may be repeated. Without choices it takes any text."""

    def to_python(self, value: Any) -> Any:
        return [forms.CharField().clean(each) for each in super().to_python(value) if each.strip()]

    def valid_value(self, value: str) -> bool:
        return not self.choices or super().valid_value(value)


class PointFilter(django_filters.CharFilter):
    field_class = PointField


class BoxFilter(django_filters.CharFilter):
    field_class = BoxField


class AnyOfFilter(django_filters.Filter):
    field_class = ValuesField


def _any_of(name: str, help_text: str, choices: Any = ()) -> AnyOfFilter:
    item = {"type": "string"} | ({"enum": [value for value, _ in choices]} if choices else {})
    made = AnyOfFilter(name, "in", choices=choices, help_text=f"{help_text} Repeat it for several.")
    return extend_schema_field({"type": "array", "items": item})(made)


def _price(lookup: str, help_text: str) -> django_filters.NumberFilter:
    made = django_filters.NumberFilter("price", lookup, min_value=0, help_text=help_text)
    return extend_schema_field({"type": "number", "minimum": 0})(made)


@extend_schema_field(OpenApiTypes.BOOL)
class YesOrNoFilter(django_filters.TypedChoiceFilter):
    """The library's own takes any other word as no filter at all."""


class ParcelFilter(django_filters.FilterSet):
    search = django_filters.CharFilter(
        method="by_text",
        max_length=200,
        help_text="The start of an id, or words of an address. The closest come first.",
    )
    point = PointFilter(method="by_point", help_text="longitude,latitude: every parcel there.")
    bbox = BoxFilter(method="by_box", help_text="west,south,east,north: parcels that touch it.")
    condition = _any_of("condition", "The condition shown.", Condition.choices)
    neighborhood = _any_of("neighborhood", "As the roll had it when the run was made.")
    price_min = _price("gte", "The lowest price.")
    price_max = _price("lte", "The highest price.")
    overridden = YesOrNoFilter(
        "override",
        "isnull",
        choices=[(text, text) for text in ("true", "false", "1", "0")],
        coerce=lambda text: text in ("false", "0"),
        help_text="Whether an analyst's override applies.",
    )

    class Meta:
        model = Parcel
        fields: list[str] = []

    def by_text(self, parcels: Parcels, name: str, text: str) -> Parcels:
        """Leaves it to the view, as a search also sets the order."""
        return parcels

    def by_point(self, parcels: Parcels, name: str, place: tuple[float, float]) -> Parcels:
        return parcels.filter(geometry__dwithin=(Point(*place, srid=4326), POINT_DEGREES))

    def by_box(self, parcels: Parcels, name: str, edges: tuple[float, ...]) -> Parcels:
        west, south, east, north = edges
        touching = Q()
        # A box whose west lies east of its east crosses the 180th meridian.
        for left, right in [(west, east)] if west <= east else [(west, 180), (-180, east)]:
            box = Polygon.from_bbox((left, south, right, north))
            box.srid = 4326
            touches = Q(geometry__intersects=box)
            if min(right - left, north - south) > 3 * ROUNDING_DEGREES:
                # Most parcels of a large box lie well inside it, which is far quicker to see.
                inner = box.buffer(-ROUNDING_DEGREES).envelope
                touches = Q(geometry__bboverlaps=box) & (Q(geometry__contained=inner) | touches)
            touching |= touches
        return parcels.filter(touching)


# Python keeps the name for itself.
ParcelFilter.base_filters["class"] = _any_of(
    "property_class", "As the roll had it when the run was made."
)
