"""Writes the audit trail. It is a record for people: no right and no cache depends on it."""

from django.contrib.auth.models import AnonymousUser, User

from parcels.models import AuditEntry, Jurisdiction, Parcel, Token, Topic

# Who a change is credited to. Text is a name that a job has kept, and None is the command line.
Actor = User | AnonymousUser | Token | str | None


def record(
    jurisdiction: Jurisdiction, actor: Actor, topic: Topic, text: str, parcel: Parcel | None = None
) -> None:
    """Adds an entry. Call it in the transaction of the change."""
    entry(jurisdiction, actor, topic, text, parcel).save()


def entry(
    jurisdiction: Jurisdiction, actor: Actor, topic: Topic, text: str, parcel: Parcel | None
) -> AuditEntry:
    """An entry that is not stored yet, for changes to many parcels at once."""
    name = actor_name(actor)
    return AuditEntry(jurisdiction=jurisdiction, actor=name, topic=topic, text=text, parcel=parcel)


def actor_name(actor: Actor) -> str:
    return f"token {actor}" if isinstance(actor, Token) else str(actor or "")
