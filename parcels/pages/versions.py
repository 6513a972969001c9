"""Keeps a page that was left open from overwriting what has changed since.

A view describes each record of its form in a sentence. The form carries a digest of each, and a
change goes ahead only while the records still read the same. Otherwise the user is told how they
read now.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from django import forms
from django.http import HttpRequest
from django.utils.html import format_html

from parcelsight.database.locks import exclusive_transaction
from parcelsight.errors import InputError

# By its key, how each record stands.
States = Mapping[str, str]
NAMED_CHANGES = 3


class ChangedMeanwhileError(InputError):
    """A record is no longer as the form showed it."""


def versions_field(states: States, returned: HttpRequest | None = None) -> str:
    """The hidden field, which a template puts into its form as `{{ versions }}`.

    A form that is `returned` with its faults holds the old values still, and so the old digests.
    """
    digests = " ".join(f"{_digest(key)}:{_digest(state)}" for key, state in states.items())
    digests = returned.POST.get("versions", digests) if returned else digests
    return format_html('<input type="hidden" name="versions" value="{}">', digests)


@contextmanager
def unchanged(request: HttpRequest, kind: str, states: Callable[[], States]) -> Iterator[None]:
    """One transaction, in which forms of this `kind` take turns to check and then to write."""
    shown = dict(each.partition(":")[::2] for each in request.POST.get("versions", "").split())
    with exclusive_transaction(f"{kind} forms {vars(request)['jurisdiction'].slug}"):
        changed = [
            state
            for key, state in states().items()
            if shown.get(_digest(key)) not in (None, _digest(state))
        ]
        if changed:
            more = len(changed) - NAMED_CHANGES
            raise ChangedMeanwhileError(
                "Nothing was saved, because of a change since the page was opened. "
                + " ".join(changed[:NAMED_CHANGES])
                + f" {more} more changed." * (more > 0)
            )
        yield


def field_states(form: forms.BaseForm) -> States:
    """For a form whose initial values are the stored ones."""
    return {
        field.name: f"{field.label} is now "
        + ("blank." if field.initial in (None, "") else f"“{field.initial}”.")
        for field in form
    }


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
