"""The report's checks on a grader, beyond its accuracy."""

import numpy as np
import pandas as pd

from condition.core.readings import REFUSALS, letters
from parcels.core.roles import CONDITIONS
from parcelsight.summary import Summary

BANDS = [0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 1]
TIERS = ["cheapest fifth", "second", "middle", "fourth", "dearest fifth"]
MIN_FOR_A_CHECK = 25
GALLERY_SIZE, SURE, CONFIDENT = 9, 0.99, 0.5


def calibration(photos: pd.DataFrame) -> pd.DataFrame:
    """How often a grade was the given one, among photos with a like likelihood of it."""
    known = photos.dropna(subset="given")
    said = known.melt("given", list(CONDITIONS), "grade", "likelihood")
    said["found"] = said["grade"] == said["given"]
    bands = pd.cut(said["likelihood"], BANDS, include_lowest=True).rename("band")
    table = said.groupby(["grade", bands]).agg(
        photos=("found", "size"), likelihood=("likelihood", "mean"), found=("found", "mean")
    )
    return table.reset_index().drop(columns="band")


def calibration_error(table: pd.DataFrame) -> float:
    gaps = (table["likelihood"] - table["found"]).abs()
    return round(float(np.average(gaps, weights=table["photos"])), 4)


def correlation_with_age(photos: pd.DataFrame) -> float | None:
    known = photos[["age", "score"]].dropna()
    if len(known) < MIN_FOR_A_CHECK or known.nunique().min() < 2:
        return None
    return round(float(known["age"].corr(known["score"])), 3)


def by_value_tier(photos: pd.DataFrame) -> list[Summary]:
    """If more of the cheap homes are wrongly called C, modest is being taken for neglected."""
    valued = photos.dropna(subset=["value", "score"])
    if len(valued) < MIN_FOR_A_CHECK:
        return []
    valued = valued.assign(predicted=letters(valued))
    rows = []
    for tier, own in valued.groupby(pd.qcut(valued["value"].rank(method="first"), 5, TIERS)):
        sound = own[own["given"].isin(["A", "B"])]
        shares = {f"share_{g}": round(float((own["predicted"] == g).mean()), 3) for g in CONDITIONS}
        wrongly = round(float((sound["predicted"] == "C").mean()), 3) if len(sound) else None
        rows.append(
            {"tier": tier, "photos": len(own), **shares}
            | {"given_A_or_B": len(sound), "of_them_called_C": wrongly}
        )
    return rows


def refusal_counts(photos: pd.DataFrame) -> list[Summary]:
    counts = photos["refusal"].map(REFUSALS).value_counts()
    return [{"reason": reason, "photos": count} for reason, count in counts.items()]


def galleries(items: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The paper's three. `items` have a `given` grade, and a column of shares for each letter."""
    ordered = np.sort(items[list(CONDITIONS)].to_numpy(float), axis=1)
    items = items.assign(
        predicted=items[list(CONDITIONS)].idxmax(axis="columns"),
        best=ordered[:, -1],
        lead=ordered[:, -1] - ordered[:, -2],
    ).sort_values("best", ascending=False, kind="stable")
    right = items[items["predicted"] == items["given"]].drop_duplicates("picture")
    sure = right[right["best"] > SURE]
    title = f"Right, with more than {SURE:.0%}" if len(sure) else "Right, and surest"
    is_opposite = (items["predicted"] + items["given"]).isin(["AC", "CA"])
    chosen = {
        title: (sure if len(sure) else right).groupby("given").head(GALLERY_SIZE // 3),
        "Most ambiguous": items.sort_values("lead", kind="stable"),
        "A and C confused with confidence": items[is_opposite & (items["best"] > CONFIDENT)],
    }
    return {
        name: rows.drop_duplicates("picture").head(GALLERY_SIZE) for name, rows in chosen.items()
    }
