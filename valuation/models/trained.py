from parcels.models import TrainedModel


class PriceModelRecord(TrainedModel):
    class Meta(TrainedModel.Meta):
        verbose_name = "price model"


class DiscountModelRecord(TrainedModel):
    class Meta(TrainedModel.Meta):
        verbose_name = "discount model"
