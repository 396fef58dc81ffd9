"""Labelled pixels, with what validation needs to know about where they came from."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .thinning import balanced_subset

FEW, FEW_PER_CLASS = 800, 30


@dataclass(frozen=True)
class Samples:
    """Labelled pixels.

    spectra : (pixels, bands) finite values, with scale and offset applied.
    labels : (pixels,) indices into `class_names`.
    feature_ids : (pixels,) the polygon, line or point that each pixel came from.
    group_ids : (pixels,) pixels with one id are held out together. The same as
        `feature_ids` unless the user has grouped the features.
    positions : (pixels, 2) row and column in the scene, if there is one.
    wavelengths : (bands,) in nanometres, if known.
    stands_for : (classes,) labelled pixels for each one here, where only a sample was kept.
    """

    spectra: np.ndarray
    labels: np.ndarray
    class_names: tuple[str, ...]
    feature_ids: np.ndarray
    group_ids: np.ndarray
    positions: np.ndarray | None = None
    wavelengths: np.ndarray | None = None
    stands_for: np.ndarray | float = 1.0

    @classmethod
    def from_arrays(cls, spectra: np.ndarray, labels: np.ndarray) -> Samples:
        """Independent pixels with any sortable labels; classes are numbered in sorted order."""
        values, indices = np.unique(labels, return_inverse=True)
        each_its_own = np.arange(len(indices))
        return cls(spectra, indices, tuple(map(str, values)), each_its_own, each_its_own)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def n_classes(self) -> int:
        return len(self.class_names)

    @property
    def counts(self) -> np.ndarray:
        """Pixels in each class."""
        return np.bincount(self.labels, minlength=self.n_classes)

    @property
    def shares(self) -> np.ndarray:
        """Each class's share of all the labelled pixels."""
        totals = self.counts * self.stands_for
        return totals / totals.sum()

    @property
    def is_balanced(self) -> bool:
        """Whether most classes have about as many pixels as the largest, as a quota gives."""
        return bool(np.median(self.shares) > 0.8 * self.shares.max())

    @property
    def pixels_per_feature(self) -> float:
        return float(np.sum(self.counts * self.stands_for) / len(np.unique(self.feature_ids)))

    @property
    def places(self) -> np.ndarray:
        """The positions, for steps that cannot do without them."""
        if self.positions is None:
            raise ValueError("These samples come from no scene.")
        return self.positions

    def thinned(self, limit: int) -> Samples:
        """At most about `limit` pixels, from the largest classes first. All keep their `shares`."""
        kept = self.take(balanced_subset(self.labels, limit))
        return replace(kept, stands_for=self.stands_for * self.counts / np.maximum(kept.counts, 1))

    def few(self) -> Samples:
        """Enough pixels for a fair model, and few enough to fit it dozens of times."""
        return self.thinned(max(FEW, FEW_PER_CLASS * self.n_classes))

    def take(self, chosen: np.ndarray) -> Samples:
        """The pixels picked by an index array or mask. Classes keep their numbers."""
        return replace(
            self,
            spectra=self.spectra[chosen],
            labels=self.labels[chosen],
            feature_ids=self.feature_ids[chosen],
            group_ids=self.group_ids[chosen],
            positions=None if self.positions is None else self.positions[chosen],
        )
