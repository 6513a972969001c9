import io
from dataclasses import dataclass

import msgspec
import numpy as np
import pytest

from parcelsight.model_file import dump_model, load_model


@dataclass
class Sample:
    name: str
    weights: np.ndarray
    level: float


def test_a_model_comes_back_as_it_went_in():
    loaded = load_model(
        dump_model(Sample("a", np.eye(2, dtype="float32"), np.float64(0.5))), Sample
    )
    assert (loaded.name, loaded.level, loaded.weights.dtype) == ("a", 0.5, "float32")
    assert loaded.weights.tolist() == [[1, 0], [0, 1]]


def test_a_pickle_inside_a_model_is_refused():
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}], dtype=object))
    data = msgspec.msgpack.encode({"name": "a", "weights": pickled.getvalue(), "level": 1})
    with pytest.raises(ValueError, match="allow_pickle"):
        load_model(data, Sample)
