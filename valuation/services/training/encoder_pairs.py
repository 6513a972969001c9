"""Two tuned encoders, each reading the half of the parcels that it was not tuned on."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from parcels.core.folds import random_share
from parcels.models import Jurisdiction
from parcelsight.database.frames import read_frame
from parcelsight.database.keys import key_list

# Joins the two names.
PAIR = " | "


def halves_of(jurisdiction: Jurisdiction, parcels: pd.Series) -> np.ndarray:
    named = read_frame(
        jurisdiction.parcels.filter(pk__in=key_list(parcels.dropna().astype(int))), "id", "account"
    )
    halves = pd.Series(random_share(named["account"], seed=1) < 0.5, named["id"].to_numpy())
    return halves.reindex(parcels, fill_value=False).to_numpy(int)


def paired_vectors(
    jurisdiction: Jurisdiction,
    parcels: pd.Series,
    pair: str,
    load: Callable[[str, list[int]], np.ndarray | None],
) -> np.ndarray | None:
    """`load` gives a row for each of `parcels`, from one encoder's vectors of some of them."""
    halves, vectors = halves_of(jurisdiction, parcels), None
    for half, name in enumerate(pair.split(PAIR)):
        own = parcels[halves == half].dropna().unique().tolist()
        if own and (found := load(name, own)) is not None:
            # A row is NaN in the half that it does not belong to.
            vectors = found if vectors is None else np.fmax(vectors, found)
    return vectors
