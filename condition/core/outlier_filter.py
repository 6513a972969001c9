"""Turns away photos that show no gradable building, and says what they show instead."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from condition.core import prompts
from imagery.core.texts import similarities, text_vectors

SHARPNESS = 60
# A photo is refused when the other things together are half as likely as a building.
BAR = -0.68
GRADED_SHARE_REFUSED, EASING, MAX_EASING = 0.025, 0.1, 1.5


@dataclass
class OutlierFilter:
    # A vector for each prompt. Its kind is "" for a building, and else the reason to refuse.
    texts: np.ndarray
    kinds: list[str]
    easing: dict[str, float]

    @classmethod
    def from_text(cls) -> "OutlierFilter":
        groups = {"": prompts.GRADABLE, **prompts.UNGRADABLE}
        vectors = text_vectors([text for texts in groups.values() for text in texts])
        kinds = [kind for kind, texts in groups.items() for _ in texts]
        return cls(vectors, kinds, dict.fromkeys(prompts.UNGRADABLE, 0.0))

    def eased_for(self, graded: np.ndarray) -> "OutlierFilter":
        """Gives way where it would refuse the kind of photo that people have graded.

        Only so far, since some offices put a parcel's grade on its interiors too.
        """
        odds, easing = self._log_odds(graded), np.zeros(len(self.easing))
        odds = odds[logsumexp(odds, axis=1) < BAR + MAX_EASING]
        while (refused := logsumexp(odds - easing, axis=1) > BAR).sum() > max(
            GRADED_SHARE_REFUSED * len(odds), 1
        ):
            blame = np.exp(odds - easing)[refused].sum(axis=0) * (easing < MAX_EASING)
            easing[blame.argmax()] += EASING
        total = (easing + list(self.easing.values())).tolist()
        return OutlierFilter(self.texts, self.kinds, dict(zip(self.easing, total, strict=True)))

    def excess(self, vectors: np.ndarray) -> np.ndarray:
        """Above zero for a photo that is refused."""
        return logsumexp(self._log_odds(vectors), axis=1) - BAR

    def refusals(self, vectors: np.ndarray) -> np.ndarray:
        reasons = np.array(list(self.easing))[self._log_odds(vectors).argmax(axis=1)]
        return np.where(self.excess(vectors) > 0, reasons, "")

    def _log_odds(self, vectors: np.ndarray) -> np.ndarray:
        odds, kinds = np.exp(SHARPNESS * similarities(vectors, self.texts)), np.array(self.kinds)
        sums = np.log(odds @ (kinds[:, None] == ["", *self.easing]))
        return sums[:, 1:] - sums[:, :1] - list(self.easing.values())
