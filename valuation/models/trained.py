from parcels.models import TrainedModel


class PriceModelRecord(TrainedModel):
    class Meta(TrainedModel.Meta):
        verbose_name = "price model"


class DiscountModelRecord(TrainedModel):
    class Meta(TrainedModel.Meta):
        verbose_name = "discount model"


class MethodModelRecord(TrainedModel):
    """Land values, and each class's method, for one price model and one discount model."""

    class Meta(TrainedModel.Meta):
        verbose_name = "method model"
