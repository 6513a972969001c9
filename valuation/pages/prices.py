"""The base of forms that set a parcel's price."""

from typing import Any

from django import forms

from parcels.models import Parcel
from valuation.models import Run
from valuation.services.review.doubts import doubtful_prices


class PriceForm(forms.Form):
    """Takes a doubtful `price` only once that very amount has been ticked as right."""

    def __init__(self, data: Any, run: Run | None, parcel: Parcel, **options: Any) -> None:
        super().__init__(data, **options)
        self.run, self.parcel = run, parcel

    def clean(self) -> dict[str, Any]:
        price = self.cleaned_data.get("price")
        if price is not None and self.data.get("confirmed") != str(price):
            for doubt in doubtful_prices(self.run, {self.parcel.pk: price}):
                self.doubted = str(price)
                raise forms.ValidationError(f"{doubt} Correct the price, or confirm it below.")
        return self.cleaned_data
