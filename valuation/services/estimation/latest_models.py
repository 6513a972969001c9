"""Applies a jurisdiction's latest models."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from parcels.core.frames import ParcelFrame
from parcels.models import Jurisdiction
from parcels.services.trained import open_model
from valuation.core.appraisal import Appraiser
from valuation.core.discount.model import DiscountModel
from valuation.core.explanations.caveats import blanks_of, caveats
from valuation.core.frames import EstimateFrame, FeatureFrame, RunFrame
from valuation.core.methods.finishing import Factor
from valuation.core.price.model import Inputs, PriceModel
from valuation.models import DiscountModelRecord, PriceModelRecord, RollPolicy
from valuation.services.training.features import FeatureLoader
from valuation.services.training.methods import methods_for


class LatestModels:
    def __init__(
        self, jurisdiction: Jurisdiction, skipped: Mapping[str, str] | None = None
    ) -> None:
        """`skipped` says, by command, why a model could not be trained."""
        self.features = FeatureLoader.latest(jurisdiction)
        self.price = PriceModelRecord.objects.filter(jurisdiction=jurisdiction).first()
        self.features.map_facts = self.price.settings.get("map_facts", []) if self.price else []
        self.discount = DiscountModelRecord.objects.filter(jurisdiction=jurisdiction).first()

        def why_none(kind: str) -> str:
            return (skipped or {}).get(
                f"train_{kind}", f"No {kind} model has been trained. Run revalue."
            )

        grader = self.features.condition_model
        if grader is None:
            why_ungraded = why_none("condition")
        elif grader.status == grader.Status.UNUSED:
            why_ungraded = "The photo is not graded, as grading did not beat guessing."
        else:
            why_ungraded = "The condition model was trained without photos. Run revalue."
        plain = Appraiser(
            open_model(self.price, PriceModel) if self.price else why_none("price"),
            open_model(self.discount, DiscountModel) if self.discount else why_none("discount"),
            why_ungraded,
        )
        policy = RollPolicy.of(jurisdiction)
        self.methods = methods_for(
            self.features, plain, self.price, self.discount, policy.assessment_level
        )
        factors = [
            Factor(
                each.multiplier,
                each.property_class,
                each.neighborhood,
                bytes(each.area.wkb) if each.area else b"",
            )
            for each in jurisdiction.factors.current()
        ]
        self.appraiser = replace(
            plain, methods=self.methods.model, choices=policy.method_choices, factors=factors
        )

    def as_is(self, parcels: ParcelFrame) -> FeatureFrame:
        parcels = self.features.as_is(parcels)
        is_mended = (parcels["override"] == "A") & (parcels["recorded_condition"] != "A")
        parcels.loc[is_mended, ["wear", "given_wear"]] = self.appraiser.wear_of("A")
        return parcels

    def appraise(self, described: FeatureFrame) -> tuple[EstimateFrame, Inputs | None]:
        encoders = self.price.settings["encoders"] if self.price else {}
        return self.appraiser.appraise(described, self.features.vectors(described, encoders))

    def conditions_before_overrides(self, described: FeatureFrame) -> pd.Series:
        """For parcels whose condition is an analyst's, the one that they would have had."""
        regraded = described[described["override"].notna()].assign(override=None)
        return self.features.rank(regraded)["condition"]

    def blanks(self, described: FeatureFrame) -> pd.Series:
        model = self.appraiser.price
        return (
            pd.Series("", described.index)
            if isinstance(model, str)
            else blanks_of(model, described)
        )

    def notes(self, parcels: RunFrame, least_share: float) -> list[str]:
        """What a reader of these parcels' prices should know. Rarer blanks go unmentioned."""
        model = self.appraiser.price
        if self.price is None or isinstance(model, str):
            return []
        target = self.price.settings["target"]
        imitation = [
            f"Prices imitate the roll's {target}, not sales. train_price learns from sales again."
        ]
        return imitation * bool(target) + caveats(model, parcels, least_share)
