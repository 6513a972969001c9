"""The methods of `train_condition`.

Each grader of vectors is one. A method that looks at the photos themselves is one file and one
line here.
"""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
import pandas as pd

from condition.core.graders import GRADERS
from condition.core.grading import Graded
from condition.core.patches.settings import METHOD as PATCH_CONVNET
from condition.models import ConditionModelRecord, Reading
from condition.services.methods.patches import PatchMethod
from condition.services.methods.vectors import VectorMethod
from imagery.core.frames import PictureFrame


class Method(Protocol):
    # The names of its own settings, and how many photos it can learn from at once.
    options: frozenset[str]
    most_photos: int
    starts_from_text: bool

    def train(
        self, record: ConditionModelRecord, shown: PictureFrame, options: dict[str, Any]
    ) -> Graded:
        """Learns from the `shown` photos, and notes in the record's settings how."""

    def read(self, record: ConditionModelRecord, unread: PictureFrame) -> Iterator[pd.DataFrame]:
        """Batches of readings that cover the `unread` photos, given by `parcel` and `picture`."""

    def pull(self, reading: Reading, picture: bytes) -> tuple[np.ndarray, np.ndarray]:
        """Boxes in the photo, and how hard each pulls towards A (down to −1) or C (up to 1)."""


METHODS: dict[str, Method] = {
    **{name: VectorMethod(grader) for name, grader in GRADERS.items()},
    PATCH_CONVNET: PatchMethod(),
}
