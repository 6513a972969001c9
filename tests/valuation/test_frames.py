"""Each declared frame has the columns that its declaration promises."""

import pandas as pd
import pytest

from imagery.core.frames import PictureFrame
from imagery.services.photos import load_photos
from parcels.core.frames import ListingFrame, ParcelFrame, SaleFrame, columns_of
from parcels.models import Jurisdiction
from parcels.services.frames import load_listings, load_parcels, load_valid_sales
from tests.valuation.pages.conftest import load_elm, roll_table
from valuation.core import frames
from valuation.core.price.training.fitting import train_price_model
from valuation.services.estimation import estimate
from valuation.services.estimation.latest_models import LatestModels
from valuation.services.ratio_study.study import study_run
from valuation.services.runs.reader import RunReader
from valuation.services.training.training_set import load_training_set


@pytest.mark.django_db
def test_frames_have_their_declared_columns(tmp_path, monkeypatch):
    written, write_run = {}, estimate.write_run
    monkeypatch.setattr(
        estimate, "write_run", lambda **run: write_run(**run) or written.update(run)
    )
    load_elm(tmp_path, roll_table())
    elm = Jurisdiction.objects.get(slug="elm")
    models, parcels = LatestModels(elm), load_parcels(elm)
    features = models.as_is(parcels.assign(date=pd.Timestamp("2024-01-01")))
    training_set, _ = load_training_set(models.features, {})
    for declared, frame in [
        (ParcelFrame, parcels),
        (SaleFrame, load_valid_sales(elm)),
        (ListingFrame, load_listings(elm)),
        (PictureFrame, load_photos(elm)),
        (frames.FeatureFrame, features),
        (frames.TrainingSales, training_set.sales),
        (frames.HeldOutSales, train_price_model(training_set, "hedonic", 0).held_out),
        (frames.EstimateFrame, models.appraise(features)[0]),
        (frames.RunFrame, written["rows"]),
        (frames.StudiedSales, study_run(RunReader.open(elm))[1]),
    ]:
        assert len(frame)
        assert set(columns_of(declared)) - set(frame) == set()
