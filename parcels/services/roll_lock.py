"""Keeps imports and long readers of a roll from overlapping."""

from contextlib import AbstractContextManager

from parcelsight.database.locks import session_lock


def holding_roll(slug: str) -> AbstractContextManager[None]:
    """No import changes the jurisdiction meanwhile. Analysts and their photos are not held up."""
    return session_lock(f"roll {slug}")
