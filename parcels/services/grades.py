"""Keeps a jurisdiction's condition scale in step with the grades it has stored."""

import pandas as pd
from django.db.models import Count

from parcels.core.scale import EXAMPLE, Scale, conditions, format_scale, named_scale, parse_scale
from parcels.core.text import listing
from parcels.models import Assessment, Jurisdiction
from parcels.services.frames import load_valid_sales
from parcelsight.database.frames import read_frame
from parcelsight.summary import Summary

Origin = Jurisdiction.ScaleOrigin


def stored_scale(jurisdiction: Jurisdiction) -> Scale:
    return parse_scale(jurisdiction.condition_scale) if jurisdiction.condition_scale else {}


def settle_scale(*, jurisdiction: Jurisdiction, stated: Scale | None) -> Summary | None:
    """Stores the stated scale, or works one out unless the office has stated one before."""
    graded = Assessment.objects.filter(parcel__jurisdiction=jurisdiction).exclude(grade="")
    counts = read_frame(
        graded.values("grade").annotate(records=Count("id")).order_by("grade"), "grade", "records"
    )
    grades = counts["grade"].repeat(counts["records"]).reset_index(drop=True)
    if stated:
        _store(jurisdiction, stated, Origin.STATED)
    elif grades.empty:
        return None
    elif (
        jurisdiction.condition_scale_origin != Origin.STATED
        and _unmapped(grades, jurisdiction).size
    ):
        named = named_scale(grades.unique())
        if conditions(grades, named)["condition"].notna().mean() >= 0.5:
            _store(jurisdiction, named, Origin.NAMED)
        elif inferred := _inferred(grades, jurisdiction):
            _store(jurisdiction, inferred, Origin.INFERRED)

    summary: Summary = {
        "scale": jurisdiction.condition_scale or None,
        "origin": jurisdiction.get_condition_scale_origin_display().lower() or None,
    }
    if len(unmapped := _unmapped(grades, jurisdiction)):
        why = (
            "are not on the scale"
            if summary["scale"]
            else "do not say which is best, nor do the prices"
        )
        summary["note"] = (
            f"The grades {listing(sorted(unmapped.unique()))} ({len(unmapped):,} records) {why}, "
            "so "
            f"they give no condition. State the scale, as in --condition-scale {EXAMPLE}."
        )
    return summary


def _inferred(grades: pd.Series, jurisdiction: Jurisdiction) -> Scale:
    from parcels.core.scale_direction import infer_scale

    return infer_scale(grades, load_valid_sales(jurisdiction))


def _unmapped(grades: pd.Series, jurisdiction: Jurisdiction) -> pd.Series:
    return grades[conditions(grades, stored_scale(jurisdiction))["condition"].isna()]


def _store(jurisdiction: Jurisdiction, scale: Scale, origin: str) -> None:
    jurisdiction.condition_scale, jurisdiction.condition_scale_origin = format_scale(scale), origin
    jurisdiction.save(update_fields=["condition_scale", "condition_scale_origin"])
