"""Writes the audit trail."""

from typing import Any

from parcels.models import AuditEntry, Jurisdiction, Parcel, Topic


def record(
    *, jurisdiction: Jurisdiction, user: Any, topic: Topic, text: str, parcel: Parcel | None = None
) -> None:
    """Call it in the transaction of the change. `user` is None for the command line."""
    AuditEntry.objects.create(
        jurisdiction=jurisdiction, actor=str(user or ""), topic=topic, text=text, parcel=parcel
    )
