"""Trains and stores a jurisdiction's condition model."""

from condition.core.grading import learnable_grades, train_grader
from condition.core.scores import beats_guessing
from condition.models import ConditionModelRecord
from imagery.core.vectors import Pictures, from_last_visit
from imagery.models import Kind
from imagery.services.vectors import chosen_encoder, load_pictures
from parcels.core.roles import CONDITIONS
from parcels.core.scale import conditions
from parcels.models import Jurisdiction
from parcels.services.frames import load_parcels
from parcels.services.grades import stored_scale
from parcels.services.trained import input_digest, store_model
from parcelsight.errors import NotEnoughDataError
from parcelsight.summary import Summary

Standing = ConditionModelRecord.Standing


def train_condition(
    *, jurisdiction: Jurisdiction, method: str = "linear", seed: int = 0
) -> Summary:
    encoder = chosen_encoder(jurisdiction, Kind.PHOTO)
    photos = load_pictures(jurisdiction, Kind.PHOTO, encoder)
    if photos is None:
        raise NotEnoughDataError("There are no photos to grade. Add them with import_photos.")
    from_roll = len(learnable_grades(photos.shown)) < 2
    if from_roll:
        photos = _with_roll_grades(jurisdiction, photos)
    model, scores = train_grader(photos, method, seed)

    unlearned = [grade for grade in CONDITIONS if grade not in learnable_grades(photos.shown)]
    if not beats_guessing(scores):
        standing = Standing.UNUSED
    else:
        # A model that copies the roll, or cannot say C, must not overrule the roll.
        standing = Standing.UNCALIBRATED if from_roll or unlearned else Standing.CALIBRATED
    settings = {
        "encoder": encoder,
        "labels": "the roll's grades" if from_roll else "the photos' grades",
    }
    record = ConditionModelRecord(
        jurisdiction=jurisdiction,
        method=method,
        settings=settings,
        seed=seed,
        input_digest=input_digest(photos.shown),
        scores=scores,
        standing=standing,
    )
    summary = {
        "method": method,
        **settings,
        "standing": standing.label,
        "too_rare_to_learn": unlearned,
        "held_out": scores,
    }
    return store_model(record, model, summary)


def _with_roll_grades(jurisdiction: Jurisdiction, photos: Pictures) -> Pictures:
    grades = load_parcels(jurisdiction).set_index("parcel")["grade"]
    recorded = photos.shown["parcel"].map(
        conditions(grades, stored_scale(jurisdiction))["condition"]
    )
    labels = photos.shown["grade"].fillna(
        recorded.where(from_last_visit(photos.shown)).astype("str")
    )
    return Pictures(photos.shown.assign(grade=labels), photos.vectors)
