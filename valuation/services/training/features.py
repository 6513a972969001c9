"""Loads the features of parcels and sales."""

from collections.abc import Mapping
from functools import cached_property, partial

import numpy as np
import pandas as pd

from condition.core.ranking import rank_conditions
from condition.core.readings import SUPPORT
from condition.core.weighing import chances_by_roll
from condition.models import ConditionModelRecord
from condition.services.grading import aerial_grades, latest_model, photo_grades
from imagery.models import Kind
from imagery.services.vectors import load_pictures
from parcels.core.frames import ParcelFrame, SaleFrame
from parcels.core.scale import conditions
from parcels.models import Jurisdiction
from parcels.services.grades import stored_scale
from parcelsight.database.frames import read_frame
from valuation.core.buildings import is_bare
from valuation.core.frames import FeatureFrame
from valuation.models import Override
from valuation.services.training.encoder_pairs import PAIR, paired_vectors
from valuation.services.training.map_facts import MapFacts

# A house may have been renovated between a sale and a photo further apart than this.
PHOTO_REACH = pd.Timedelta(days=3 * 365)
_PHOTO_GRADES = ["photo_grade", "predicted_condition", *SUPPORT]


class FeatureLoader:
    """Adds to the roll's facts what models need besides: a condition, and picture vectors."""

    def __init__(
        self, jurisdiction: Jurisdiction, condition_model: ConditionModelRecord | None
    ) -> None:
        self.jurisdiction, self.condition_model = jurisdiction, condition_model
        # The map gives only those of its facts that a price model reads.
        self.map, self.map_facts = MapFacts(jurisdiction), list[str]()

    @classmethod
    def latest(cls, jurisdiction: Jurisdiction) -> "FeatureLoader":
        return cls(jurisdiction, latest_model(jurisdiction))

    def as_is(self, parcels: ParcelFrame) -> FeatureFrame:
        """Describes parcels as they are now: with the latest photos and analysts' overrides."""
        described = parcels.join(self.photos, on="parcel").assign(
            override=parcels["parcel"].map(self.overrides).astype("str")
        )
        described.loc[described["demolished"], "grade"] = np.nan
        is_stale = described["date"] - described["photographed"] > PHOTO_REACH
        return self._ranked(described.assign(photo_is_stale=is_stale), ~described["demolished"])

    def as_sold(self, sales: SaleFrame) -> FeatureFrame:
        """Describes parcels as they were sold: with only the photos from around that time."""
        described = sales.join(self.photos, on="parcel").assign(override=pd.Series(dtype="str"))
        too_far = (described["photographed"] - described["date"]).abs() > PHOTO_REACH
        return self._ranked(described.assign(photo_is_stale=False), ~too_far)

    def rank(self, described: FeatureFrame) -> pd.DataFrame:
        model, scale = self.condition_model, stored_scale(self.jurisdiction)
        chances = (model and model.settings.get("chances")) or chances_by_roll()
        return rank_conditions(described, scale, chances, bool(model and model.is_calibrated))

    def vectors(
        self, described: FeatureFrame, encoders: Mapping[str, str]
    ) -> dict[str, np.ndarray]:
        """For each kind of picture, a row for each parcel or sale, NaN where it has none."""
        vectors = {}
        for kind, encoder in encoders.items():
            load = partial(self._vectors, described["parcel"], kind)
            found = (
                paired_vectors(self.jurisdiction, described["parcel"], encoder, load)
                if PAIR in encoder
                else load(encoder, described["parcel"].dropna().unique().tolist())
            )
            if found is not None:
                vectors[kind] = found
                if kind == Kind.PHOTO:
                    found[~described["photo_applies"]] = np.nan
        return vectors

    def _vectors(
        self, parcels: pd.Series, kind: str, encoder: str, only: list[int]
    ) -> np.ndarray | None:
        if (pictures := load_pictures(self.jurisdiction, kind, encoder, only)) is None:
            return None
        if kind == Kind.PHOTO:
            # A later visit whose photos were all refused does not displace the graded one.
            latest = self.photos["photographed"].reindex(pictures.shown["parcel"]).to_numpy()
            pictures = pictures.where(~(pictures.shown["taken"] > latest))
        return pictures.recent().for_parcels(parcels)

    @cached_property
    def photos(self) -> pd.DataFrame:
        return photo_grades(self.jurisdiction, self.condition_model)

    @cached_property
    def overrides(self) -> pd.Series:
        current = Override.objects.within(self.jurisdiction).current()
        return read_frame(current, "parcel", "condition").set_index("parcel")["condition"].dropna()

    def _ranked(self, described: FeatureFrame, photo_applies: pd.Series) -> FeatureFrame:
        described = self.map.added_to(described, self.map_facts)
        shows_another_building = described["photographed"].dt.year < described["year_built"]
        described["photo_applies"] = photo_applies & ~shows_another_building
        described.loc[~described["photo_applies"], _PHOTO_GRADES] = np.nan
        # A house in the photo of an empty lot is the neighbour's, or one that the roll lacks.
        has_zero = (described["living_area"] == 0) | (described["building_value"] == 0)
        is_lot = is_bare(described) & has_zero
        described.loc[is_lot, ["predicted_condition", *SUPPORT]] = np.nan
        described.loc[is_lot, "photo_refusal"] = "The roll shows no building."
        model = self.condition_model
        scale = stored_scale(self.jurisdiction)
        # A chip cannot grade a building that is not there, and is asked only when nothing else is.
        is_ungraded = conditions(described["grade"], scale)["condition"].isna()
        described = described.join(
            aerial_grades(model, described[is_ungraded & ~is_bare(described)])
        )
        ranked = self.rank(described)
        has_photo = described["parcel"].isin(self.photos.index) & described["photo_applies"]
        return (
            described.drop(columns="predicted_condition").join(ranked).assign(has_photo=has_photo)
        )
