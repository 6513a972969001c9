"""What a jurisdiction's pictures say about each parcel."""

import pandas as pd
from django.db.models import FilteredRelation, Q, QuerySet

from condition.core.model import ConditionModel
from condition.core.readings import MARKED, REFUSALS, SUPPORT, combine, letters
from condition.models import ConditionModelRecord
from condition.services.reading import read_new_photos
from imagery.models import Kind, Photo
from imagery.services.vectors import load_pictures
from parcels.models import Jurisdiction, Parcel
from parcels.services.trained import open_model
from parcelsight.database.frames import read_frame


def latest_model(jurisdiction: Jurisdiction) -> ConditionModelRecord | None:
    return ConditionModelRecord.objects.filter(jurisdiction=jurisdiction).first()


def photo_grades(jurisdiction: Jurisdiction, record: ConditionModelRecord | None) -> pd.DataFrame:
    """By parcel with a photo: when last `photographed`, and its given and predicted grades."""
    if record and record.grades_photos:
        read_new_photos(record=record)
    return combine(
        _with_readings(Photo.objects.current().filter(parcel__jurisdiction=jurisdiction), record)
    )


def aerial_grades(record: ConditionModelRecord | None, parcels: pd.DataFrame) -> pd.DataFrame:
    """`aerial_condition` and `aerial_score` for rows that have a `parcel` and a `year_built`."""
    if record and (encoder := record.settings.get("aerial_encoder")) and len(parcels):
        grader = open_model(record, ConditionModel).aerial
        keys = parcels["parcel"].dropna().unique().tolist()
        if grader and (chips := load_pictures(record.jurisdiction, Kind.AERIAL, encoder, keys)):
            return grader.grade(
                chips.recent().for_parcels(parcels["parcel"]), parcels["year_built"]
            )
    blanks = {"aerial_condition": pd.Series(dtype="str"), "aerial_score": pd.Series(dtype=float)}
    return pd.DataFrame(blanks, parcels.index)


def photo_verdicts(
    parcel: Parcel, record: ConditionModelRecord | None
) -> dict[int, dict[str, str]]:
    """By photo: the `grade` that the model read in it, or the `reason` why there is none."""
    photos = _with_readings(parcel.photos.all(), record)
    reasons = photos["refusal"].map(REFUSALS).astype("str")
    reasons[reasons.isna() & photos["score"].isna()] = "No model has read the photo yet."
    verdicts = {"grade": letters(photos.fillna(dict.fromkeys(SUPPORT, 0))).where(reasons.isna())}
    return (
        pd.DataFrame(verdicts | {"reason": reasons})
        .set_index(photos["id"])
        .fillna("")
        .to_dict("index")
    )


def _with_readings(photos: QuerySet[Photo], record: ConditionModelRecord | None) -> pd.DataFrame:
    key = record.pk if record and record.grades_photos else 0
    read = photos.annotate(own=FilteredRelation("readings", condition=Q(readings__model=key)))
    fields = [f"own__{name}" for name in (*SUPPORT, "score", "refusal")]
    shown = read_frame(
        read, "id", "parcel", "taken", "grade", "is_finding", "dismissal__author", *fields
    )
    shown.columns = shown.columns.str.removeprefix("own__")
    is_dismissed = shown.pop("dismissal__author").notna() & shown["grade"].isna()
    # A field check reaches the parcel as an override, and ends when that is withdrawn.
    shown["grade"] = shown["grade"].mask(shown.pop("is_finding").astype(bool))
    return shown.assign(refusal=shown["refusal"].mask(is_dismissed, MARKED))
