import numpy as np
import pytest
import safetensors.torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from condition.core.patches.classifier import fine_tune
from condition.core.patches.relevance import CLASSES, RelevanceFilter
from condition.core.patches.sampling import choose_patches, dense_sift
from condition.core.patches.settings import PatchSettings
from condition.core.patches.voting import vote
from imagery.core.pictures import to_jpeg
from operations.core.town.facades import draw_facade
from parcelsight.errors import InputError

PUBLISHED = PatchSettings()


def house(seed, condition="B"):
    return draw_facade(condition, 2, 200, np.random.default_rng(seed))


def test_descriptors_keep_their_length():
    _, full = dense_sift(house(0))
    _, faint = dense_sift(house(0).point(lambda level: level // 2))
    assert full.shape[1] == 128
    assert np.linalg.norm(faint) / np.linalg.norm(full) == pytest.approx(0.5, abs=0.02)


def test_a_descriptor_counts_gradients_by_direction():
    ramp = Image.fromarray(np.tile(np.arange(250, dtype="uint8"), (250, 1)))
    directions = dense_sift(ramp)[1].reshape(-1, 8).sum(axis=0)
    assert directions[0] > 0.99 * directions.sum()


def test_the_patches_with_most_contrast_are_kept():
    photo = Image.fromarray(np.random.default_rng(0).integers(120, 130, (300, 600), dtype="uint8"))
    for x in range(400, 600, 20):
        ImageDraw.Draw(photo).rectangle((x, 0, x + 9, 300), 255)
    boxes = choose_patches(photo, PUBLISHED)
    assert len(boxes) == 11
    assert (boxes[:, 2] > 400 / 600).all()


@given(st.integers(16, 500), st.integers(16, 500))
def test_a_photo_of_any_shape_has_patches_inside_it(width, height):
    boxes, _ = dense_sift(Image.new("L", (width, height)))
    assert (boxes.min(), boxes.max() <= 1, len(boxes) >= 3) == (0, True, True)


@pytest.mark.parametrize(
    ("probabilities", "majority", "mean"),
    [
        ([[0.6, 0.3, 0.1], [0.6, 0.3, 0.1], [0, 1, 0]], "A", "B"),
        ([[0.5, 0.4, 0.1], [0.5, 0.4, 0.1], [0.1, 0.2, 0.7]], "C", "C"),
        ([[0.7, 0.2, 0.1], [0, 0.1, 0.9]], "C", "C"),
        ([[0.3, 0.4, 0.3]], "B", "B"),
    ],
    ids=["the votes differ", "unsure patches abstain", "a tie", "no patch is sure"],
)
def test_votes(probabilities, majority, mean):
    supports = (
        vote(np.array(probabilities), PUBLISHED.voting_by(v))[0] for v in ("majority", "likelihood")
    )
    assert ["ABC"[support.argmax()] for support in supports] == [majority, mean]


def test_the_relevance_filter_learns_from_a_folder(tmp_path):
    crops = {"Building": (130, 130, 250, 240), "sky": (0, 0, 60, 40)}
    for name, box in crops.items():
        (tmp_path / name).mkdir()
        for seed in range(10):
            house(seed).crop(box).save(tmp_path / name / f"{seed}.png")
    unseen = [to_jpeg(house(99).crop(box)) for box in crops.values()]
    assert RelevanceFilter.from_folder(tmp_path).shows_building(unseen).tolist() == [True, False]
    assert len(CLASSES) == 13
    with pytest.raises(InputError, match="named building"):
        RelevanceFilter.from_folder(tmp_path / "sky")


def test_resumed_training_equals_an_undisturbed_one_and_moves_every_layer(tmp_path):
    patches, labels = [to_jpeg(house(n, "AC"[n % 2])) for n in range(8)], np.arange(8) % 2 * 2

    def train(epochs, name):
        settings = PatchSettings(epochs=epochs, patch_pixels=32)
        return fine_tune(patches, labels, settings, 0, tmp_path / name)

    first = safetensors.torch.load(train(1, "resumed"))
    resumed = train(2, "resumed")
    assert resumed == train(2, "undisturbed")
    second = safetensors.torch.load(resumed)
    assert not any(first[name].equal(second[name]) for name in first if "conv" in name)
