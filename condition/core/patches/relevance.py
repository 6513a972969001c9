"""Tells patches of a building from twelve other things, by a layer on a frozen ResNet18."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from imagery.core.encoders import IMAGENET, Encoder, find_encoder, settle_encoder
from imagery.core.encoding import encode_all
from imagery.core.pictures import SUFFIXES
from imagery.core.texts import mean_text_vectors, similarities
from imagery.core.weights import RESNET_18
from parcelsight.errors import InputError

BACKBONE = Encoder(RESNET_18, 128, IMAGENET)
TEACHER = "siglip-base"
BUILDING = "building"
MAX_TAUGHT = 1200
CLASSES = {
    BUILDING: [
        "a part of a building",
        "the wall of a house",
        "a window in a facade",
        "the roof of a house",
        "a door of a house",
    ],
    "car": ["a parked car", "a part of a car", "a truck"],
    "tree": ["a tree", "branches and leaves", "bushes"],
    "person": ["a person", "people walking"],
    "asphalt": ["asphalt", "a road", "a pavement"],
    "pole": ["a utility pole", "a street lamp", "power lines"],
    "sky": ["the sky", "clouds"],
    "ground": ["a lawn", "bare soil", "snow on the ground"],
    "fence": ["a fence", "a gate"],
    "sign": ["a traffic sign", "printed text", "a map"],
    "water": ["a swimming pool", "water"],
    "furniture": ["furniture in a room", "kitchen cabinets", "garden furniture"],
    "bicycle": ["a bicycle", "a motorcycle"],
}


@dataclass
class RelevanceFilter:
    classes: list[str]
    weights: np.ndarray
    offsets: np.ndarray

    @classmethod
    def from_folder(cls, folder: Path) -> "RelevanceFilter":
        """Each subfolder holds patches of the class that it is named for."""
        files = sorted(p for p in folder.glob("*/*") if p.suffix.lower() in SUFFIXES)
        labels = [file.parent.name.lower() for file in files]
        if BUILDING not in labels or len(set(labels)) < 2:
            raise InputError(
                f"{folder} needs a folder of patches named {BUILDING}, and at least one other."
            )
        return cls._fit([file.read_bytes() for file in files], np.array(labels))

    @classmethod
    def self_taught(cls, patches: Sequence[bytes], seed: int) -> "RelevanceFilter":
        """From some of the office's own patches, model-labelled by their likeness to texts."""
        chosen = np.random.default_rng(seed).permutation(len(patches))[:MAX_TAUGHT]
        taught = [patches[number] for number in chosen]
        teacher = find_encoder(settle_encoder(TEACHER))
        likeness = similarities(encode_all(teacher, taught), mean_text_vectors(CLASSES.values()))
        return cls._fit(taught, np.array(list(CLASSES))[likeness.argmax(axis=1)])

    def shows_building(self, patches: Sequence[bytes]) -> np.ndarray:
        best = (encode_all(BACKBONE, patches) @ self.weights + self.offsets).argmax(axis=1)
        return np.array(self.classes)[best] == BUILDING

    @classmethod
    def _fit(cls, patches: Sequence[bytes], labels: np.ndarray) -> "RelevanceFilter":
        vectors, classes = encode_all(BACKBONE, patches), sorted(set(labels.tolist()))
        weights, offsets = np.zeros((vectors.shape[1], len(classes))), np.zeros(len(classes))
        if len(classes) > 1:
            fitted = LogisticRegression(C=0.1, max_iter=1000).fit(vectors, labels)
            # With two classes there is one row of weights, for the second.
            learned = slice(-len(fitted.coef_), None)
            weights[:, learned], offsets[learned] = fitted.coef_.T, fitted.intercept_
        return cls(classes, weights, offsets)
