"""The open field checks in walking order, and who is to make them."""

from django.contrib.auth.models import User
from django.contrib.gis.db.models.functions import GeometryDistance
from django.contrib.gis.geos import Point
from django.db import transaction
from django.db.models import F, Func, IntegerField, Q, QuerySet, TextField, Value
from django.db.models.functions import Cast, Coalesce

from parcels.models import AuditEntry, Jurisdiction, Role, Topic
from parcels.services.audit import entry
from valuation.models import Review, Run
from valuation.services.runs.figures import ParcelsWithFigures
from valuation.services.runs.reader import RunReader

WALKING_ORDER = ("area", "street", "house_number", "address", "id")
# About a hundred metres, which allows for a phone's error and a long drive.
NEAR_DEGREES = 1e-3
NEAREST = 4
_SHOWN = (
    *("id", "account", "address", "longitude", "latitude", "property_class", "year_built"),
    *("living_area", "condition", "recorded_condition", "price", "roll_value"),
)


def visits(run: Run) -> ParcelsWithFigures:
    """Each parcel of the run as a list of visits shows it, and with the `WALKING_ORDER`."""
    number = Func("address", Value(r"^\d{1,9}"), function="substring", output_field=TextField())
    street = Func(
        *("address", Value(r"^\d\S*\s+|[\s,]+(#|(unit|apt|ste)\M).*"), Value(""), Value("gi")),
        function="regexp_replace",
        output_field=TextField(),
    )
    return (
        RunReader.of(run)
        .parcels()
        .values(
            *_SHOWN,
            parcel_id=F("id"),
            area=Coalesce("neighborhood", Value(""), output_field=TextField()),
            street=street,
            house_number=Coalesce(Cast(number, IntegerField()), 0),
            note=F("review__note"),
            assignee=F("review__assignee__username"),
            in_photo=F("predicted_condition"),
            likelihood=F("predicted_probability"),
        )
    )


def open_checks(run: Run, assignee: User | None = None) -> ParcelsWithFigures:
    found = visits(run).filter(review__outcome=Review.Outcome.FIELD_CHECK)
    return found.filter(review__assignee=assignee) if assignee else found


def visits_near(run: Run, longitude: float, latitude: float) -> ParcelsWithFigures:
    here = Point(longitude, latitude, srid=4326)
    near = visits(run).filter(in_run=True, geometry__dwithin=(here, NEAR_DEGREES))
    return near.order_by(GeometryDistance("geometry", here), "account")[:NEAREST]


def inspectors(jurisdiction: Jurisdiction) -> QuerySet[User]:
    """Those who may record a finding."""
    granted = jurisdiction.grants.filter(role__gte=Role.ANALYST).values("user")
    able = User.objects.filter(Q(pk__in=granted) | Q(is_superuser=True), is_active=True)
    return able.order_by("username")


@transaction.atomic
def assign_checks(
    *, jurisdiction: Jurisdiction, user: User, parcels: list[int], assignee: User | None
) -> int:
    """Returns how many of the parcels have an open check."""
    checks = Review.objects.open_checks().filter(parcel__in=parcels, run__jurisdiction=jurisdiction)
    text = f"Assigned the field check to {assignee or 'nobody'}."
    AuditEntry.objects.bulk_create(
        entry(jurisdiction, user, Topic.REVIEW, text, check.parcel)
        for check in checks.select_related("parcel").defer("parcel__geometry")
    )
    return checks.update(assignee=assignee)
