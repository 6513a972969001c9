"""Writes the audit trail."""

from typing import Any

from parcels.models import AuditEntry, Jurisdiction, Parcel, Topic


def record(
    *, jurisdiction: Jurisdiction, user: Any, topic: Topic, text: str, parcel: Parcel | None = None
) -> None:
    """Call it in the transaction of the change. `user` is None for the command line."""
    entry(jurisdiction, user, topic, text, parcel).save()


def entry(
    jurisdiction: Jurisdiction, user: Any, topic: Topic, text: str, parcel: Parcel | None
) -> AuditEntry:
    """An entry that is not stored yet, for changes to many parcels at once."""
    return AuditEntry(
        jurisdiction=jurisdiction, actor=str(user or ""), topic=topic, text=text, parcel=parcel
    )
