import hashlib

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from imagery.core.networks import tuning
from imagery.models import Vector
from parcels.models import Jurisdiction
from parcels.services.frames import load_parcels
from parcelsight.errors import InputError
from tests.helpers import run
from valuation.services.training.encoder_pairs import PAIR
from valuation.services.training.features import FeatureLoader

pytestmark = pytest.mark.django_db


def digest(data):
    return hashlib.sha256(data).hexdigest()


def test_no_parcel_is_read_by_an_encoder_that_was_tuned_on_it(tmp_path, write, monkeypatch):
    fine_tune, tuned_on = tuning.fine_tune, {}

    def watched(encoder, blocks, pictures, read, *rest):
        files = fine_tune(encoder, blocks, pictures, read, *rest)
        tuned_on[digest(files["model.safetensors"])[:12]] = {digest(read(key)) for key in pictures}
        return files

    monkeypatch.setattr(tuning, "fine_tune", watched)
    rng, ids = np.random.default_rng(0), [f"p{number}" for number in range(260)]
    area = rng.uniform(80, 250, len(ids)).round()
    prices = (2000 * area * rng.lognormal(0, 0.2, len(ids))).round(-2)
    sales = {"id": ids, "living_area": area, "price": prices, "date": "2024-05-01"}
    run("import_data", write(pd.DataFrame(sales)))
    for id in ids:
        blotches = Image.fromarray(rng.integers(0, 255, (4, 4, 3), dtype="uint8"))
        blotches.resize((56, 56)).save(tmp_path / f"{id}.png")
    run("import_tiles", tmp_path)
    trained = run("train_price", "--fine-tune=1", "--encoder=dinov2-small:56px:1layers:exact")
    assert trained["pictures"]["aerial"]["used"] is False
    vectors = Vector.objects.values_list("picture", "encoder_version")
    assert (len(vectors), len(tuned_on), sum(map(len, tuned_on.values()))) == (260, 2, 260)
    assert not any(picture in tuned_on[version[:12]] for picture, version in vectors)
    features = FeatureLoader.latest(Jurisdiction.objects.get())
    pair = {
        "aerial": PAIR.join(f"tuned-encoders/{key}@{key}:56px:1layers at 0 m" for key in tuned_on)
    }
    one = features.vectors(load_parcels(features.jurisdiction).head(1), pair)["aerial"]
    assert (one.shape, np.isnan(one).any(), Vector.objects.count()) == ((1, 768), False, 260)
    with pytest.raises(InputError, match="has seen the sales"):
        run("train_price", "--fine-tune=1", "--compare")
