"""Lists a jurisdiction's imports, and takes back the latest that still stands."""

from collections import Counter
from datetime import datetime

from django.apps import apps
from django.db import connection
from django.db.models import Exists, Model, OuterRef, QuerySet
from django.utils import timezone

from parcels.models import Import, Jurisdiction, Parcel, Sale, SaleListing, Topic, TrainedModel
from parcels.services.audit import Actor, record
from parcels.services.importing import history
from parcels.services.jurisdictions import writing
from parcels.services.roll_lock import holding_roll
from parcels.services.sales import reopening_changed_sales
from parcelsight.database.frames import execute, refresh_statistics
from parcelsight.database.prepared import condition_of
from parcelsight.database.relations import checking_keys_once, keys_to
from parcelsight.errors import InputError
from parcelsight.progress import stage
from parcelsight.summary import Summary


def list_imports(jurisdiction: Jurisdiction) -> Summary:
    return {
        "jurisdiction": jurisdiction.slug,
        "imports": [
            {
                "number": each.number,
                "kind": each.kind,
                "source": each.source,
                "when": f"{each.created:%Y-%m-%d %H:%M}",
                "by": each.actor or None,
                **{name: each.summary.get(name) for name in ("added", "updated")},
                "status": each.status,
            }
            for each in jurisdiction.imports.all()
        ],
    }


def import_to_undo(jurisdiction: Jurisdiction, number: int | None = None) -> Import:
    """The latest import that stands, or the one with that `number` if it is undone already."""
    asked = latest = jurisdiction.imports.standing().first()
    if number is not None and not (asked := jurisdiction.imports.filter(number=number).first()):
        raise InputError(f"{jurisdiction} has no import {number}.")
    if asked and asked.undone:
        return asked
    if latest is None:
        raise InputError(f"{jurisdiction} has no import to undo.")
    if asked != latest:
        raise InputError(f"Undo the later imports first, starting with {latest.number}, {latest}.")
    if not latest.has_history:
        raise InputError(
            f"Import {latest.number}, {latest}, cannot be undone, as a release before 0.4 made it "
            "and kept no history. Import a corrected file, or restore a backup."
        )
    return latest


def undo_import(
    *, jurisdiction: Jurisdiction, number: int | None = None, actor: Actor = None
) -> Summary:
    """With a `number`, asking twice does not undo two."""
    with holding_roll(jurisdiction.slug), writing(jurisdiction.slug):
        latest = import_to_undo(jurisdiction, number)
        summary = {
            "jurisdiction": jurisdiction.slug,
            "undone": latest.number,
            "source": latest.source,
        }
        if latest.undone:
            return summary | {"note": "It was undone already."}
        with stage(f"Undoing the import of {latest}"):
            counts = _take_back(latest, actor)
        latest.undone = timezone.now()
        latest.save(update_fields=["undone"])
        topic = Topic.IMPORT if latest.kind == Import.Kind.DATA else Topic.PICTURES
        record(jurisdiction, actor, topic, f"Undid import {latest.number}, {latest}.")
        jurisdiction.refresh_from_db()
        jurisdiction.revise()
    following = jurisdiction.imports.standing().first()
    return summary | counts | {"latest_standing": following and following.number}


def remove_parcels(parcels: QuerySet[Parcel], added: datetime) -> int:
    """Deletes parcels that should never have been. Those that a record names are only retired.

    So are all, if a model has been trained since: its comparable sales name parcels too.
    """
    trained = (
        model._default_manager.filter(
            created__gte=added, jurisdiction__in=parcels.values("jurisdiction")[:1]
        )
        for model in apps.get_models()
        if issubclass(model, TrainedModel)
    )
    deleted = 0
    if not any(each.exists() for each in trained):
        unnamed = parcels
        for key in keys_to(Parcel):
            naming = key.model._default_manager.filter(**{key.name: OuterRef("pk")})
            unnamed = unnamed.filter(~Exists(naming))
        deleted = execute(f"DELETE FROM parcels_parcel WHERE {condition_of(unnamed)}")
    return deleted + parcels.update(retirement=Parcel.Retirement.UNDONE, retired_in=None)


def _take_back(latest: Import, actor: Actor) -> Summary:
    jurisdiction, models = latest.jurisdiction, history.recorded_models()
    parcels = history.added_by(latest, Parcel)
    is_alone = not Parcel.objects.exclude(jurisdiction=jurisdiction).exists()
    # These get back the decision that they had for the price and date that they get back.
    redecided = latest.former_rows.filter(
        table_name=Sale._meta.db_table, before__has_key="decision"
    )
    removed: Counter[type[Model]] = Counter()
    with (
        checking_keys_once(Parcel, if_rows=parcels.count() if is_alone else 0),
        reopening_changed_sales(jurisdiction, actor, list(redecided.values_list("key", flat=True))),
    ):
        for model in models:
            if model not in (Jurisdiction, Parcel, Sale):
                removed[model] = history.delete_rows(history.added_by(latest, model))
        restored = sum(
            restore(latest, model)
            for restore in (history.restore_updated, history.restore_deleted)
            for model in models
        )
        # A sale takes the key of a listing, which may be an old one. It goes with its listings.
        listed = Exists(SaleListing.objects.filter(sale=OuterRef("pk")))
        removed[Sale] = history.delete_rows(jurisdiction.sales.filter(~listed))
        removed[Parcel] = remove_parcels(parcels, latest.created)
    history.delete_rows(latest.former_rows.all())
    # While the planner still knows the tables as large, and so checks keys by their indexes.
    connection.check_constraints()
    refresh_statistics(*models)
    return {
        "removed": {
            str(model._meta.verbose_name_plural).replace(" ", "_"): count
            for model, count in removed.items()
            if count and not model._meta.auto_created and model is not SaleListing
        },
        "records_restored": restored,
    }
