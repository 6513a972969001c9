"""What storing did to each row of a file."""

from dataclasses import dataclass, field

import pandas as pd

from parcelsight.summary import Summary

# A row that touches several records counts as the greatest of what it did to them.
UNCHANGED, UPDATED, ADDED = 0, 1, 2


@dataclass
class Stored:
    """What storing a file did, and what there is to say about it."""

    # Whether the user has stated its coordinates, which may then correct the stored ones.
    may_move: bool = False
    outcome: pd.Series = field(default_factory=lambda: pd.Series(dtype="int64"))
    # By row: the `place`, `price` and `reason` of each of its sales that is not valid.
    set_aside: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame(columns=["place", "price", "reason"])
    )
    changes: Summary | None = None
    # How many parcels a table of details has no row for.
    omitted: int | None = None
    # Why the file looks like a mistake.
    stops: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def outcomes(keys: pd.Series, added: pd.Series, updated: pd.Series) -> pd.Series:
    """By row, what happened to the record whose key the row holds."""
    return (
        pd.Series(UNCHANGED, keys.index)
        .mask(keys.isin(updated), UPDATED)
        .mask(keys.isin(added), ADDED)
    )
