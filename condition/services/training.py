"""Trains and stores a jurisdiction's condition model."""

import hashlib
from dataclasses import asdict, replace
from pathlib import Path

import pandas as pd
from django.conf import settings as site

from condition.core.aerial import AerialGrader, try_aerial
from condition.core.graders import GRADERS
from condition.core.grading import FROM_PHOTOS, Graded, train_grader
from condition.core.model import ConditionModel
from condition.core.patches.settings import METHOD as PATCH_CONVNET
from condition.core.patches.settings import PatchSettings
from condition.core.scores import beats_guessing, is_no_better_than_guessing
from condition.models import ConditionModelRecord
from condition.services.facts import parcel_facts, with_facts
from condition.services.grading import photo_grades
from condition.services.reading import read_new_photos, store_readings
from condition.services.reporting import report_on
from imagery.core.encoders import DEFAULT_ENCODERS, find_encoder, settle_encoder
from imagery.core.scenes import find_scenes
from imagery.models import Kind, Photo
from imagery.services.storing import add_fingerprints, file_reader
from imagery.services.vectors import chosen_encoder, has_pictures, load_pictures, pinned_encoder
from parcels.core.roles import CONDITIONS
from parcels.models import Jurisdiction
from parcels.services.trained import input_digest, store_model
from parcelsight.database.frames import read_frame
from parcelsight.errors import InputError, NotEnoughDataError
from parcelsight.summary import Summary

Standing = ConditionModelRecord.Standing
METHODS = [*GRADERS, PATCH_CONVNET]
NO_PHOTOS = "There are no photos to grade. Add them with import_photos."


def train_condition(
    *,
    jurisdiction: Jurisdiction,
    method: str = "default",
    patch_settings: PatchSettings | None = None,
    relevance_patches: Path | None = None,
    seed: int = 0,
) -> Summary:
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose one of {', '.join(METHODS)}.")
    if method != PATCH_CONVNET and (patch_settings or relevance_patches):
        raise InputError(f"The settings of patches are for --method {PATCH_CONVNET}.")
    if not any(has_pictures(jurisdiction, kind) for kind in Kind.values):
        raise NotEnoughDataError(NO_PHOTOS)
    parcels = parcel_facts(jurisdiction)
    record = ConditionModelRecord(
        jurisdiction=jurisdiction, method=method, seed=seed, settings={}, scores={}
    )
    aerial, verdict = _train_aerial(record, parcels)
    if not has_pictures(jurisdiction, Kind.PHOTO):
        if aerial is None:
            raise NotEnoughDataError(f"{NO_PHOTOS} Aerial chips: {verdict['verdict']}")
        record.standing, record.input_digest = Standing.UNCALIBRATED, input_digest(parcels)
        return store_model(record, ConditionModel(method, aerial=aerial), {"aerial": verdict})

    if method == PATCH_CONVNET:
        shown = with_facts(_photos(jurisdiction), parcels)
        graded, patches, extra = _train_patches(
            record, shown, patch_settings or PatchSettings(), relevance_patches
        )
    else:
        (graded, shown), patches, extra = _train_on_vectors(record, parcels), None, {}
    graded.model.aerial = aerial
    record.settings["labels"], record.scores = graded.learned_from, graded.scores or {}
    record.input_digest = input_digest(shown)
    scored = {row["given"] for row in record.scores.get("confusion", [])}
    unlearned = [grade for grade in CONDITIONS if grade not in scored]
    record.standing = _standing(graded, unlearned)
    read = file_reader(Photo.objects.filter(parcel__jurisdiction=jurisdiction))
    checks, figures = report_on(graded, shown, patches, read)
    summary = {
        "method": method,
        **record.settings,
        "standing": record.standing.label,
        "calibrated": record.is_calibrated,
        "too_rare_to_learn": unlearned,
        "held_out": graded.scores,
    }
    stored = store_model(
        record, graded.model, summary | extra | checks | {"aerial": verdict}, figures
    )
    if record.grades_photos:
        store_readings(record=record, readings=shown[["parcel", "picture"]].join(graded.readings))
        read_new_photos(record=record)
    return stored


def text_encoder(jurisdiction: Jurisdiction) -> str:
    """The jurisdiction's encoder of photos if it reads text, and else the default one."""
    chosen = chosen_encoder(jurisdiction, Kind.PHOTO)
    return (
        chosen if find_encoder(chosen).reads_text else settle_encoder(DEFAULT_ENCODERS[Kind.PHOTO])
    )


def _standing(graded: Graded, unlearned: list[str]) -> Standing:
    scores, grader = graded.scores, GRADERS.get(graded.model.method)
    if scores and beats_guessing(scores):
        # A model that copies the roll, or was never checked on a C, must not overrule the roll.
        is_checked = graded.learned_from == FROM_PHOTOS and not unlearned
        return Standing.CALIBRATED if is_checked else Standing.UNCALIBRATED
    # A few labels that prove nothing either way do not silence the prompts.
    if grader and grader.starts_from_text and not (scores and is_no_better_than_guessing(scores)):
        return Standing.UNCALIBRATED
    return Standing.UNUSED


def _train_on_vectors(
    record: ConditionModelRecord, parcels: pd.DataFrame
) -> tuple[Graded, pd.DataFrame]:
    jurisdiction = record.jurisdiction
    encoder = record.settings["encoder"] = (
        text_encoder(jurisdiction)
        if GRADERS[record.method].starts_from_text
        else chosen_encoder(jurisdiction, Kind.PHOTO)
    )
    if (photos := load_pictures(jurisdiction, Kind.PHOTO, encoder)) is None:
        raise NotEnoughDataError(NO_PHOTOS)
    photos = replace(photos, shown=with_facts(photos.shown, parcels))
    reads_text = find_encoder(encoder).reads_text
    return train_grader(photos, record.method, reads_text, record.seed), photos.shown


def _train_patches(
    record: ConditionModelRecord,
    shown: pd.DataFrame,
    settings: PatchSettings,
    relevance_patches: Path | None,
) -> tuple[Graded, pd.DataFrame, Summary]:
    from condition.core.patches.training import train_patch_convnet

    record.settings |= asdict(settings)
    # More epochs or another vote go on from the same checkpoint.
    training = replace(settings, epochs=1, vote=PatchSettings.vote, least_margin=0)
    key = (
        input_digest(shown[["picture", "grade", "recorded"]]),
        training,
        relevance_patches,
        record.seed,
    )
    name = hashlib.sha256(repr(key).encode()).hexdigest()[:20]
    checkpoint = site.HOME / "checkpoints" / record.jurisdiction.slug / f"{name}.safetensors"
    read = file_reader(Photo.objects.filter(parcel__jurisdiction=record.jurisdiction))
    trained = train_patch_convnet(shown, read, settings, relevance_patches, record.seed, checkpoint)
    for outdated in set(checkpoint.parent.glob("*")) - {checkpoint}:
        outdated.unlink()
    return trained


def _photos(jurisdiction: Jurisdiction) -> pd.DataFrame:
    add_fingerprints(jurisdiction=jurisdiction)
    photos = Photo.objects.filter(parcel__jurisdiction=jurisdiction)
    fields = ["parcel", "picture", "taken", "grade", "picture__fingerprint"]
    shown = read_frame(photos.order_by("parcel__account", "picture"), *fields)
    shown["scene"] = find_scenes(shown["picture"], shown.pop("picture__fingerprint"))
    return shown


def _train_aerial(
    record: ConditionModelRecord, parcels: pd.DataFrame
) -> tuple[AerialGrader | None, Summary]:
    jurisdiction = record.jurisdiction
    if not has_pictures(jurisdiction, Kind.AERIAL):
        return None, {}
    known = photo_grades(jurisdiction, None)["photo_grade"].reindex(parcels.index)
    parcels = parcels.assign(known=known.fillna(parcels["recorded"]))
    encoder = pinned_encoder(jurisdiction, Kind.AERIAL, chosen_encoder(jurisdiction, Kind.AERIAL))
    if (chips := load_pictures(jurisdiction, Kind.AERIAL, encoder)) is None:
        return None, {}
    vectors = chips.recent().for_parcels(parcels.index.to_series())
    grader, verdict = try_aerial(parcels, vectors, record.seed)
    if grader:
        record.settings["aerial_encoder"] = encoder
    return grader, verdict
