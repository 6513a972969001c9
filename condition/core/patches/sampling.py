"""Picks a photo's telling patches: dense SIFT at several sizes, k-means, then contrast."""

import warnings
from math import ceil

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances_argmin

from condition.core.patches.settings import PatchSettings

# Shares of the photo's shorter side. Neighbouring patches overlap by two thirds.
SIZES = (0.3, 0.45, 0.6)
WINDOW, STRIDE = 48, 16
CELLS, DIRECTIONS = 4, 8
LONGEST_ASPECT = 8


def choose_patches(photo: Image.Image, settings: PatchSettings) -> np.ndarray:
    """Left, top, right and bottom as shares of the photo, the strongest contrast first."""
    boxes, descriptors = dense_sift(photo)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        clusters = KMeans(min(settings.clusters, len(boxes)), n_init=1, random_state=0)
        centres = clusters.fit(descriptors).cluster_centers_
    nearest = np.unique(pairwise_distances_argmin(centres, descriptors))
    by_contrast = nearest[np.argsort(-np.linalg.norm(descriptors[nearest], axis=1), kind="stable")]
    return boxes[by_contrast[: ceil(settings.contrast_share * len(nearest))]]


def dense_sift(photo: Image.Image) -> tuple[np.ndarray, np.ndarray]:
    """Boxes and their descriptors, which keep their length, since that measures contrast."""
    grey, boxes, descriptors = photo.convert("L"), [], []
    aspect = (np.array(photo.size) / min(photo.size)).clip(max=LONGEST_ASPECT)
    for size in SIZES:
        # Scaling the photo, not the window, makes lengths comparable between sizes.
        width, height = (aspect * WINDOW / size).round().astype(int)
        scaled = np.asarray(grey.resize((width, height), Image.Resampling.BILINEAR), "float32")
        windows = sliding_window_view(_gradients(scaled / 255), (WINDOW, WINDOW), axis=(1, 2))
        cells = _cell_weights() @ windows[:, ::STRIDE, ::STRIDE] @ _cell_weights().T
        descriptors.append(cells.transpose(1, 2, 3, 4, 0).reshape(-1, CELLS**2 * DIRECTIONS))
        top, left = np.indices(cells.shape[1:3]).reshape(2, -1) * STRIDE
        corners = np.column_stack([left, top, left + WINDOW, top + WINDOW])
        boxes.append(corners / [width, height, width, height])
    return np.vstack(boxes), np.vstack(descriptors)


def _gradients(levels: np.ndarray) -> np.ndarray:
    """Each pixel's gradient, shared between the two nearest of eight directions."""
    down, across = np.gradient(levels)
    turn = np.arctan2(down, across) * (DIRECTIONS / (2 * np.pi))
    directions = np.arange(DIRECTIONS, dtype="float32")[:, None, None]
    distance = np.abs((turn - directions + DIRECTIONS / 2) % DIRECTIONS - DIRECTIONS / 2)
    return np.hypot(down, across) * (1 - distance).clip(0)


def _cell_weights() -> np.ndarray:
    """Along one axis: linear sharing between cells, under SIFT's Gaussian window."""
    place = (np.arange(WINDOW, dtype="float32") + 0.5) / WINDOW
    centres = (np.arange(CELLS, dtype="float32")[:, None] + 0.5) / CELLS
    return (1 - CELLS * np.abs(place - centres)).clip(0) * np.exp(-2 * (place - 0.5) ** 2)
