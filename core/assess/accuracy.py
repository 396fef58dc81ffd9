"""The confusion matrix, and the figures that follow from its plain counts."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Confusion:
    """Pixels by mapped class (rows) and reference class (columns).

    counts : (classes + 1, classes). The last row is "unclassified", which is always wrong.

    Figures for each class are (classes,). A figure that has no pixels to stand on is NaN.

    >>> confusion = Confusion.of(np.array([0, 0, 1, 1]), np.array([0, 1, 1, 1]), 2)
    >>> confusion.overall_accuracy, confusion.producers_accuracy.tolist(), confusion.kappa
    (0.75, [0.5, 1.0], 0.5)
    """

    counts: np.ndarray

    @classmethod
    def of(cls, reference: np.ndarray, mapped: np.ndarray, n_classes: int) -> Confusion:
        """Count two (pixels,) arrays of class indices. A negative `mapped` one is unclassified."""
        rows = np.where(mapped < 0, n_classes, mapped).astype(np.int64)
        counts = np.bincount(rows * n_classes + reference, minlength=(n_classes + 1) * n_classes)
        return cls(counts.reshape(n_classes + 1, n_classes))

    @property
    def n_classes(self) -> int:
        return self.counts.shape[1]

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    @property
    def correct(self) -> np.ndarray:
        return np.diagonal(self.counts)

    @property
    def unclassified(self) -> np.ndarray:
        """Each reference class's pixels that the map left unclassified."""
        return self.counts[-1]

    @property
    def mapped_totals(self) -> np.ndarray:
        return self.counts[:-1].sum(axis=1)

    @property
    def reference_totals(self) -> np.ndarray:
        return self.counts.sum(axis=0)

    @property
    def overall_accuracy(self) -> float:
        return float(ratio(self.correct.sum(), self.counts.sum()))

    @property
    def users_accuracy(self) -> np.ndarray:
        """Of the pixels mapped as each class, the share that are that class."""
        return ratio(self.correct, self.mapped_totals)

    @property
    def producers_accuracy(self) -> np.ndarray:
        """Of each class's reference pixels, the share that the map found."""
        return ratio(self.correct, self.reference_totals)

    @property
    def f1(self) -> np.ndarray:
        """The harmonic mean of user's and producer's accuracy."""
        return ratio(2 * self.correct, self.mapped_totals + self.reference_totals)

    @property
    def kappa(self) -> float:
        """Cohen's kappa, (accuracy - chance) / (1 - chance).

        Chance is the sum over classes of the mapped share times the reference share.
        """
        total = self.counts.sum()  # which is 1 where the counts are shares
        chance = ratio(self.mapped_totals, total) @ ratio(self.reference_totals, total)
        return float(ratio(self.overall_accuracy - chance, 1 - chance))


def ratio(part: np.ndarray | float, whole: np.ndarray | float) -> np.ndarray:
    """`part / whole`, and NaN where `whole` is 0."""
    return np.asarray(part / np.where(whole == 0, np.nan, whole))
