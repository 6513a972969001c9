"""Gives parcels and sales what models need beyond the roll: a condition, and picture vectors."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from condition.core.ranking import rank_conditions
from condition.models import ConditionModelRecord
from condition.services.grading import photo_grades
from imagery.models import Kind
from imagery.services.vectors import load_pictures
from parcels.models import Jurisdiction
from parcels.services.grades import stored_scale
from parcelsight.database.frames import read_frame
from valuation.models import Override

# A house may have been renovated between a sale and a photo further apart than this.
PHOTO_REACH = pd.Timedelta(days=3 * 365)
_PHOTO_GRADES = ["photo_grade", "predicted_condition", "predicted_score"]


class Subjects:
    def __init__(
        self, jurisdiction: Jurisdiction, condition_model: ConditionModelRecord | None
    ) -> None:
        self.jurisdiction, self.condition_model = jurisdiction, condition_model

    @classmethod
    def latest(cls, jurisdiction: Jurisdiction) -> "Subjects":
        return cls(
            jurisdiction, ConditionModelRecord.objects.filter(jurisdiction=jurisdiction).first()
        )

    def as_standing(self, parcels: pd.DataFrame) -> pd.DataFrame:
        """With the latest photos and with analysts' overrides."""
        standing = Override.objects.filter(parcel__jurisdiction=self.jurisdiction, withdrawn=None)
        overrides = read_frame(standing, "parcel", "condition").set_index("parcel")["condition"]
        described = parcels.join(self._photos, on="parcel").assign(
            override=parcels["parcel"].map(overrides).astype("str")
        )
        described.loc[described["demolished"], "grade"] = np.nan
        is_stale = described["date"] - described["photographed"] > PHOTO_REACH
        return self._ranked(described.assign(photo_is_stale=is_stale), ~described["demolished"])

    def as_sold(self, sales: pd.DataFrame) -> pd.DataFrame:
        """With only the photos that were taken near enough to the sale."""
        described = sales.join(self._photos, on="parcel").assign(override=pd.Series(dtype="str"))
        too_far = (described["photographed"] - described["date"]).abs() > PHOTO_REACH
        return self._ranked(described.assign(photo_is_stale=False), ~too_far)

    def vectors(
        self, described: pd.DataFrame, encoders: Mapping[str, str]
    ) -> dict[str, np.ndarray]:
        """For each kind of picture, a row for each parcel or sale, NaN where it has none."""
        vectors = {}
        for kind, encoder in encoders.items():
            if pictures := load_pictures(self.jurisdiction, kind, encoder):
                vectors[kind] = pictures.recent().for_parcels(described["parcel"])
                if kind == Kind.PHOTO:
                    vectors[kind][~described["photo_applies"]] = np.nan
        return vectors

    @cached_property
    def _photos(self) -> pd.DataFrame:
        return photo_grades(self.jurisdiction, self.condition_model)

    def _ranked(self, described: pd.DataFrame, photo_applies: pd.Series) -> pd.DataFrame:
        shows_another_building = described["photographed"].dt.year < described["year_built"]
        described["photo_applies"] = photo_applies & ~shows_another_building
        described.loc[~described["photo_applies"], _PHOTO_GRADES] = np.nan
        model = self.condition_model
        calibrated = model is not None and model.standing == model.Standing.CALIBRATED
        ranked = rank_conditions(described, stored_scale(self.jurisdiction), calibrated)
        has_photo = described["parcel"].isin(self._photos.index) & described["photo_applies"]
        return (
            described.drop(columns="predicted_condition").join(ranked).assign(has_photo=has_photo)
        )
