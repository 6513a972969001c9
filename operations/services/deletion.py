"""Deletes a jurisdiction with all that belongs to it.

The guards on runs and on the audit trail yield only to rows whose jurisdiction is gone. So its own
row goes first, which the database refuses if a run is frozen, and the foreign keys then hold the
transaction to deleting everything else.
"""

import logging
import shutil
from graphlib import TopologicalSorter

from django.apps import apps
from django.core.files.storage import default_storage
from django.db.models import Exists, ForeignKey, Model, OuterRef

from imagery.models import Picture, Vector
from parcels.models import Jurisdiction, Parcel, TrainedModel
from parcels.services.audit import Actor, actor_name
from parcels.services.importing.history import delete_rows
from parcels.services.importing.report import remarks_folder
from parcels.services.jurisdictions import writing
from parcels.services.roll_lock import holding_roll
from parcelsight.database.frames import execute
from parcelsight.database.relations import checking_keys_once, keys_to
from parcelsight.errors import InputError
from parcelsight.progress import stage
from parcelsight.summary import Summary
from valuation.models import Job, StreetMap
from valuation.services.jobs.export import export_file
from valuation.services.jobs.runner import settled

log = logging.getLogger(__name__)


def check_deletable(jurisdiction: Jurisdiction) -> None:
    if frozen := jurisdiction.runs.exclude(frozen=None).first():
        raise InputError(f"{jurisdiction} cannot be deleted, as its run {frozen.pk} is frozen.")
    for job in jurisdiction.jobs.filter(state=Job.State.RUNNING):
        if settled(job).is_running:
            raise InputError(f"{job} of {jurisdiction} is running. Wait for it to end, or stop it.")


def holdings(jurisdiction: Jurisdiction) -> dict[str, int]:
    return {
        "parcels": jurisdiction.parcels.standing().count(),
        "sales": jurisdiction.sales.count(),
        "runs": jurisdiction.runs.count(),
    }


def delete_jurisdiction(*, jurisdiction: Jurisdiction, actor: Actor = None) -> Summary:
    slug = jurisdiction.slug
    # Before the locks too, for which a running job would keep the caller waiting.
    check_deletable(jurisdiction)
    with holding_roll(slug), writing(slug), stage(f"Deleting {jurisdiction}"):
        check_deletable(jurisdiction)
        counts, files = holdings(jurisdiction), _model_files()
        exports = [export_file(job) for job in jurisdiction.jobs.filter(kind=Job.Kind.EXPORT)]
        is_alone = not Parcel.objects.exclude(jurisdiction=jurisdiction).exists()
        with checking_keys_once(Parcel, if_rows=counts["parcels"] if is_alone else 0):
            execute("DELETE FROM parcels_jurisdiction WHERE id = %s", [jurisdiction.pk])
            _delete_orphans()
        files = (files - _model_files()) | _delete_unused_pictures()
    for name in files:
        default_storage.delete(name)
    for folder in (remarks_folder(slug), *(each.parent for each in exports)):
        shutil.rmtree(folder, ignore_errors=True)
    # Its audit trail has gone with it.
    log.warning("%s deleted the jurisdiction %s.", actor_name(actor) or "A command", slug)
    return {"deleted": slug, **counts, "files": len(files)}


def _delete_orphans() -> None:
    """Deletes, from the jurisdiction downwards, each row whose owner is gone."""
    owners: dict[type[Model], list[ForeignKey]] = {}
    waiting: list[type[Model]] = [Jurisdiction]
    while waiting:
        for key in keys_to(waiting.pop()):
            waiting += [key.model] * (key.model not in owners)
            owners.setdefault(key.model, []).append(key)
    order = {
        model: {key.target_field.model for key in keys} - {model} for model, keys in owners.items()
    }
    for model in TopologicalSorter(order).static_order():
        for key in owners.get(model, []):
            owner = key.target_field
            execute(
                f'DELETE FROM {model._meta.db_table} own WHERE own."{key.column}" IS NOT NULL '
                f"AND NOT EXISTS (SELECT FROM {owner.model._meta.db_table} "
                f'WHERE "{owner.column}" = own."{key.column}")'
            )


def _delete_unused_pictures() -> set[str]:
    """Also those that undone imports have left. Returns the names of their files."""
    unused = Picture.objects.all()
    for key in keys_to(Picture):
        if key.model is not Vector:
            naming = key.model._default_manager.filter(**{key.name: OuterRef("pk")})
            unused = unused.filter(~Exists(naming))
    files = {each.path for each in unused.filter(is_kept=True).only("format").iterator()}
    delete_rows(unused)
    return files


def _model_files() -> set[str]:
    """Those of trained models and of street maps."""
    return set(StreetMap.objects.exclude(file="").values_list("file", flat=True)) | {
        name
        for model in apps.get_models()
        if issubclass(model, TrainedModel)
        for row in model._default_manager.values_list("file", "report")
        for name in row
        if name
    }
