"""Long lists of keys in queries."""

from collections.abc import Iterable

from django.db.models.expressions import RawSQL


def key_list(keys: Iterable[int]) -> RawSQL:
    """For `__in`. Django prepares a list value by value, which takes a second for 100,000."""
    return RawSQL("SELECT unnest(%s::bigint[])", ["{" + ",".join(map(str, keys)) + "}"])
