"""What a jurisdiction's photos say about each parcel."""

import pandas as pd

from condition.core.grading import ConditionModel
from condition.models import ConditionModelRecord
from imagery.core.vectors import from_last_visit
from imagery.models import Kind, Photo
from imagery.services.vectors import load_pictures
from parcels.models import Jurisdiction
from parcels.services.trained import open_model
from parcelsight.database.frames import read_frame


def photo_grades(jurisdiction: Jurisdiction, record: ConditionModelRecord | None) -> pd.DataFrame:
    """By parcel with a photo: when last `photographed`, and its given and predicted grades."""
    shown = read_frame(
        Photo.objects.filter(parcel__jurisdiction=jurisdiction), "parcel", "taken", "grade"
    )
    recent = shown[from_last_visit(shown)].sort_values(["taken", "grade"], na_position="first")
    grades = recent.groupby("parcel").agg(
        photographed=("taken", "max"), photo_grade=("grade", "last")
    )
    is_usable = record and record.standing != record.Standing.UNUSED
    photos = (
        load_pictures(jurisdiction, Kind.PHOTO, record.settings["encoder"])
        if record and is_usable
        else None
    )
    if record is None or photos is None:
        return grades.assign(
            predicted_condition=pd.Series(dtype="str"), predicted_score=float("nan")
        )
    return grades.join(open_model(record, ConditionModel).grade_parcels(photos))
