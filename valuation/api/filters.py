"""How the parcel list is narrowed and paged."""

from typing import Any

import django_filters
from django import forms
from django.contrib.gis.geos import Point
from django.db.models import Q, QuerySet
from rest_framework.pagination import CursorPagination

from parcels.models import Condition, Parcel

# About a metre: coordinates that were rounded still find a parcel that is a point.
POINT_DEGREES = 1e-5


class PointField(forms.CharField):
    def to_python(self, value: Any) -> Any:
        if not (text := super().to_python(value)):
            return None
        try:
            longitude, latitude = map(float, text.split(","))
            if abs(longitude) <= 180 and abs(latitude) <= 90:
                return longitude, latitude
        except ValueError:
            pass
        raise forms.ValidationError("Write a point as longitude,latitude.")


class PointFilter(django_filters.CharFilter):
    field_class = PointField


class ParcelFilter(django_filters.FilterSet):
    search = django_filters.CharFilter(
        method="by_text", max_length=200, help_text="The start of an id, or part of an address."
    )
    point = PointFilter(
        method="by_point", help_text="longitude,latitude: every parcel at that spot."
    )
    condition = django_filters.ChoiceFilter(choices=Condition.choices)

    class Meta:
        model = Parcel
        fields: list[str] = []

    def by_text(self, parcels: QuerySet[Parcel], name: str, text: str) -> QuerySet[Parcel]:
        return parcels.filter(Q(account__istartswith=text) | Q(address__icontains=text))

    def by_point(
        self, parcels: QuerySet[Parcel], name: str, place: tuple[float, float]
    ) -> QuerySet[Parcel]:
        return parcels.filter(geometry__dwithin=(Point(*place, srid=4326), POINT_DEGREES))


class ParcelPages(CursorPagination):
    ordering = "account"
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000
