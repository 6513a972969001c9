"""The charts and pictures of a price model's report."""

import numpy as np
import pandas as pd

from imagery.core.pictures import open_within, to_jpeg
from imagery.models import VIEWS, Kind
from imagery.services.storing import read_file
from parcelsight.figures import gallery
from valuation.core import charts
from valuation.core.price.training.fitting import Trained

SHOWN_CORRECTIONS = 6
THUMBNAIL_PIXELS = 240


def report_figures(trained: Trained) -> list[str]:
    held_out, model = trained.held_out, trained.model
    figures = [
        charts.estimates_against_prices(held_out),
        charts.ratios_by_decile(held_out["estimate"], held_out["price"]),
    ]
    if model.schema.origin:
        figures.append(charts.residual_map(held_out))
    if model.schema.years:
        figures.append(charts.price_index(model.index))
    if trained.importance:
        figures.append(
            charts.driver_sizes(pd.Series(trained.importance).rename(model.schema.title))
        )
    for kind in model.pictures:
        without = held_out["estimate"] / np.exp(held_out[kind])
        mended = (
            np.log(without / held_out["price"]).abs()
            - np.log(held_out["estimate"] / held_out["price"]).abs()
        )
        sales = held_out.assign(without=without, mended=mended)[mended > 0].drop_duplicates(
            "parcel"
        )
        for direction, moved in (("up", sales[kind] > 0), ("down", sales[kind] < 0)):
            best = sales[moved].nlargest(SHOWN_CORRECTIONS, "mended")
            title = (
                f"Most corrected {direction}wards by "
                f"{'a photo' if kind == Kind.PHOTO else 'an aerial chip'}"
            )
            if shown := [each for _, sale in best.iterrows() if (each := _illustrated(kind, sale))]:
                figures.append(gallery(title, shown))
    return figures


def _illustrated(kind: str, sale: pd.Series) -> tuple[bytes, str] | None:
    views = VIEWS[kind].objects.showable().filter(parcel=sale["parcel"])
    view = views.select_related("picture").latest_first().first()
    if view is None:
        return None
    image = open_within(read_file(view.picture), THUMBNAIL_PIXELS, THUMBNAIL_PIXELS)
    caption = (
        f"{sale['id']}: {sale['without']:,.0f} to {sale['estimate']:,.0f}, sold for "
        f"{sale['price']:,.0f}"
    )
    return to_jpeg(image), caption
