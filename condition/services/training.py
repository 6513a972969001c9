"""Trains and stores a jurisdiction's condition model."""

from typing import Any

from condition.core.grading import FROM_PHOTOS, Graded
from condition.core.model import ConditionModel
from condition.core.scores import beats_guessing, is_no_better_than_guessing
from condition.core.splitting import sample_buildings
from condition.core.weighing import chances_by_roll
from condition.models import ConditionModelRecord
from condition.services.aerial_training import train_aerial
from condition.services.facts import with_facts
from condition.services.methods import METHODS
from condition.services.reading import read_new_photos, store_readings
from condition.services.reporting import report_on
from imagery.models import Kind
from imagery.services.photos import load_photos, photo_reader
from imagery.services.setting_aside import set_aside_untelling
from imagery.services.vectors import has_pictures
from parcels.core.roles import CONDITIONS
from parcels.models import Jurisdiction
from parcels.services.jurisdictions import writing
from parcels.services.trained import input_digest, store_model
from parcelsight.errors import InputError, NotEnoughDataError
from parcelsight.summary import Summary

Status = ConditionModelRecord.Status
NO_PHOTOS = "There are no photos to grade. Add them with import_photos."


def train_condition(
    *,
    jurisdiction: Jurisdiction,
    method: str = "default",
    options: dict[str, Any] | None = None,
    seed: int = 0,
    chips_only_if_needed: bool = False,
) -> Summary:
    """`options` are the method's own settings."""
    _check_method(method, options or {})
    record = ConditionModelRecord(
        jurisdiction=jurisdiction, method=method, seed=seed, settings={}, scores={}
    )
    set_aside_untelling(jurisdiction)
    if has_pictures(jurisdiction, Kind.PHOTO):
        return _train_on_photos(record, options or {}, chips_only_if_needed)
    aerial, verdict = train_aerial(record, chips_only_if_needed)
    if aerial is None:
        chips = f" Aerial chips: {verdict['verdict']}" if verdict else ""
        raise NotEnoughDataError(NO_PHOTOS + chips)
    record.status = Status.UNCALIBRATED
    return store_model(record, ConditionModel(method, aerial=aerial), {"aerial": verdict})


def _check_method(name: str, options: dict[str, Any]) -> None:
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. Choose one of {', '.join(METHODS)}.")
    if strays := sorted(options.keys() - METHODS[name].options):
        takers = " or ".join(other for other in METHODS if strays[0] in METHODS[other].options)
        raise InputError(f"--{strays[0].replace('_', '-')} is for --method {takers}.")


def _train_on_photos(
    record: ConditionModelRecord, options: dict[str, Any], chips_only_if_needed: bool
) -> Summary:
    jurisdiction, method = record.jurisdiction, METHODS[record.method]
    photos = load_photos(jurisdiction)
    shown = with_facts(jurisdiction, sample_buildings(photos, method.most_photos, record.seed))
    graded = method.train(record, shown, options)
    graded.model.aerial, verdict = train_aerial(record, chips_only_if_needed)
    record.settings["labels"], record.scores = graded.learned_from, graded.scores or {}
    record.input_digest = input_digest(shown)
    checked = shown.dropna(subset=["grade", "recorded"]).drop_duplicates("parcel")
    chances = chances_by_roll(graded.model.shares(graded.labels), checked)
    scored = {row["given"] for row in record.scores.get("confusion", [])}
    unlearned = [grade for grade in CONDITIONS if grade not in scored]
    record.status = _status(graded, unlearned, method.starts_from_text)
    checks, figures = report_on(graded, shown, photo_reader(jurisdiction, shown))
    sampled = {"sample": f"{len(shown):,} of {len(photos):,} photos"}
    agreeing = (checked["grade"] == checked["recorded"]).sum()
    summary = {
        "method": record.method,
        **record.settings,
        **(sampled if len(shown) < len(photos) else {}),
        "standing": record.status.label,
        "calibrated": record.is_calibrated,
        "too_rare_to_learn": unlearned,
        "held_out": graded.scores,
        "roll_agrees_with_graded_photos": f"{agreeing:,} of {len(checked):,}"
        if len(checked)
        else None,
        **checks,
        "aerial": verdict,
    }
    record.settings["chances"] = chances
    readings = shown[["parcel", "picture"]].join(graded.readings)
    # A model that is kept must have the readings on which it was scored.
    with writing(jurisdiction.slug):
        stored = store_model(record, graded.model, summary, figures)
        if record.grades_photos:
            store_readings(record=record, readings=readings)
    if record.grades_photos:
        read_new_photos(record=record)
    return stored


def _status(graded: Graded, unlearned: list[str], starts_from_text: bool) -> Status:
    scores = graded.scores
    if scores and beats_guessing(scores):
        # A model that copies the roll, or was never checked on a C, must not overrule the roll.
        is_checked = graded.learned_from == FROM_PHOTOS and not unlearned
        return Status.CALIBRATED if is_checked else Status.UNCALIBRATED
    # A few labels that prove nothing either way do not silence the prompts.
    if starts_from_text and not (scores and is_no_better_than_guessing(scores)):
        return Status.UNCALIBRATED
    return Status.UNUSED
