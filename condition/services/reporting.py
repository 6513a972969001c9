"""The evidence that goes into a condition model's summary and report."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from condition.core import charts, evidence
from condition.core.grading import Graded
from condition.core.patches.settings import BOX
from condition.core.splitting import without_near_duplicates
from imagery.core.frames import PictureFrame
from imagery.core.pictures import open_rgb, open_within, to_jpeg
from imagery.core.regions import cut_square
from parcels.core.roles import CONDITIONS
from parcelsight.figures import gallery
from parcelsight.summary import Summary

THUMBNAIL_PIXELS = 240


def report_on(
    graded: Graded, shown: PictureFrame, read: Callable[[str], bytes]
) -> tuple[Summary, list[str]]:
    """`shown` has each photo's `account`, `age` and `value`."""
    given = pd.Series(np.array([*CONDITIONS, None])[graded.labels], dtype="str")
    photos = shown.join(graded.readings).assign(given=given)
    gradable = photos[(photos["refusal"] == "") & without_near_duplicates(shown)]
    scored = photos.dropna(subset="given")
    tiers = evidence.by_value_tier(gradable)
    checks: Summary = {"correlation_with_age": evidence.correlation_with_age(gradable)}
    figures = [charts.tier_chart(tiers)] if tiers else []
    if graded.scores:
        table = evidence.calibration(scored)
        checks["calibration_error"] = evidence.calibration_error(table)
        figures[:0] = [
            charts.confusion_chart(graded.scores["confusion"]),
            charts.calibration_chart(table),
        ]
        items = graded.judged.merge(scored[["picture", "given", "account"]], on="picture")
        figures += [
            gallery(title, [_illustrated(item, read) for _, item in rows.iterrows()])
            for title, rows in evidence.galleries(items).items()
        ]
    checks |= {"by_value": tiers, "refused": evidence.refusal_counts(photos)}
    return {"checks": checks, **graded.details}, figures


def _illustrated(item: pd.Series, read: Callable[[str], bytes]) -> tuple[bytes, str]:
    caption = (
        f"{item['account']}: given {item['given']}, read {item['predicted']} ({item['best']:.0%})"
    )
    data, at_least = read(item["picture"]), 2 * THUMBNAIL_PIXELS
    if BOX[0] in item:
        return cut_square(open_rgb(data, at_least), item[BOX].tolist(), THUMBNAIL_PIXELS), caption
    return to_jpeg(open_within(data, THUMBNAIL_PIXELS, at_least)), caption
