"""Tries whether a jurisdiction's aerial chips can grade its buildings."""

from django.db.models import Exists, OuterRef, Q, Subquery

from condition.core.aerial import MAX_PARCELS, TOO_FEW, AerialGrader, try_aerial
from condition.models import ConditionModelRecord
from condition.services.facts import parcel_facts
from condition.services.grading import photo_grades
from imagery.models import Kind, Photo, Tile
from imagery.services.vectors import chosen_encoder, has_pictures, load_pictures, pinned_encoder
from parcels.core.scale import conditions
from parcels.models import Assessment, Jurisdiction
from parcels.models.parcel import ParcelQuerySet
from parcels.services.frames import sample_keys
from parcels.services.grades import stored_scale
from parcels.services.trained import input_digest
from parcelsight.database.frames import read_frame
from parcelsight.summary import Summary

NOT_NEEDED: Summary = {"used": False, "verdict": "Not tried: the roll grades every building."}


def train_aerial(
    record: ConditionModelRecord, only_if_needed: bool
) -> tuple[AerialGrader | None, Summary]:
    """The grader, if it is good enough, and the evidence. The record notes what it learned from."""
    jurisdiction = record.jurisdiction
    if not has_pictures(jurisdiction, Kind.AERIAL):
        return None, {}
    if only_if_needed and not _has_ungraded_buildings(jurisdiction):
        return None, NOT_NEEDED
    if not (keys := _graded_sample(jurisdiction)):
        return None, TOO_FEW
    parcels = parcel_facts(jurisdiction, keys)
    given = photo_grades(jurisdiction, None)["photo_grade"].reindex(parcels.index)
    parcels["known"] = given.fillna(parcels["recorded"])
    encoder = pinned_encoder(jurisdiction, Kind.AERIAL, chosen_encoder(jurisdiction, Kind.AERIAL))
    if (chips := load_pictures(jurisdiction, Kind.AERIAL, encoder, keys)) is None:
        return None, TOO_FEW
    vectors = chips.recent().for_parcels(parcels.index.to_series())
    grader, verdict = try_aerial(parcels, vectors, record.seed)
    if grader:
        record.settings["aerial_encoder"], record.input_digest = encoder, input_digest(parcels)
    return grader, verdict


def _has_ungraded_buildings(jurisdiction: Jurisdiction) -> bool:
    """Whether a chip shows a building whose latest assessment gives it no condition."""
    in_use = _pictured(jurisdiction).active()
    is_built = Q(year_built__isnull=False) | Q(living_area__gt=0) | Q(building_value__gt=0)
    own_latest = Assessment.objects.latest_of(OuterRef("parcel")).values("pk")
    latest = Assessment.objects.filter(is_built, pk=Subquery(own_latest), parcel__in=in_use)
    return latest.exclude(grade__in=_grades_on_scale(jurisdiction)).exists()


def _graded_sample(jurisdiction: Jurisdiction) -> list[int]:
    """Parcels with a chip and a grade."""
    on_roll = Assessment.objects.filter(grade__in=_grades_on_scale(jurisdiction))
    graded = on_roll.values("parcel").union(
        Photo.objects.exclude(grade="").values("parcel"), all=True
    )
    return sample_keys(_pictured(jurisdiction).filter(pk__in=graded), MAX_PARCELS)


def _pictured(jurisdiction: Jurisdiction) -> ParcelQuerySet:
    chips = Tile.objects.current().filter(parcel=OuterRef("pk"))
    return jurisdiction.parcels.filter(Exists(chips))


def _grades_on_scale(jurisdiction: Jurisdiction) -> list[str]:
    """Each spelling on the roll that gives a condition."""
    assessments = Assessment.objects.filter(parcel__jurisdiction=jurisdiction)
    grades = read_frame(assessments.order_by().distinct(), "grade")["grade"]
    return grades[conditions(grades, stored_scale(jurisdiction))["condition"].notna()].tolist()
