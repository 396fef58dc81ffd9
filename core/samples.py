"""The pixels of the user's samples, and evenly spaced subsets of them.

A sample is one drawn polygon, line or point. A feature is always a spectral dimension.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

# Its multiples, modulo 1, spread evenly over a line however many are taken.
GOLDEN_RATIO = (1 + 5**0.5) / 2


@dataclass(frozen=True)
class Samples:
    """Labelled pixels.

    spectra : (pixels, bands) finite values, with scale and offset applied.
    labels : (pixels,) indices into `class_names`.
    sample_ids : (pixels,) the polygon, line or point that each pixel came from.
    group_ids : (pixels,) pixels with one id are held out together. The same as
        `sample_ids` unless the user has grouped the samples.
    positions : (pixels, 2) row and column in the scene, if there is one.
    wavelengths : (bands,) in nanometres, if known.
    stands_for : (classes,) labelled pixels for each one here, where only some were kept.
    """

    spectra: np.ndarray
    labels: np.ndarray
    class_names: tuple[str, ...]
    sample_ids: np.ndarray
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
    def weights(self) -> np.ndarray:
        """(pixels,) summing to 1 in each class. A sample weighs the root of its pixels' number.

        Those pixels are much alike, so a large polygon must not drown the points beside it.
        """
        _, owners, sizes = np.unique(self.sample_ids, return_inverse=True, return_counts=True)
        weights = 1 / np.sqrt(sizes[owners])
        return weights / np.bincount(self.labels, weights)[self.labels]

    @property
    def known_positions(self) -> np.ndarray:
        """The positions, for steps that cannot do without them."""
        if self.positions is None:
            raise ValueError("These samples come from no scene.")
        return self.positions

    def fair_subset(self, limit: int) -> np.ndarray:
        """Ascending indices of at most about `limit` pixels.

        The largest classes give up pixels first, and within a class the largest samples, so a
        point is kept beside any polygon. What a sample keeps is spread all over it.
        """
        if len(self) <= limit:
            return np.arange(len(self))
        scattered = np.arange(len(self)) * GOLDEN_RATIO % 1
        turns = _ranks(self.sample_ids, scattered) + scattered
        return np.flatnonzero(_ranks(self.labels, turns) < max(fair_quota(self.counts, limit), 1))

    def thinned(self, limit: int) -> Samples:
        """The pixels of `fair_subset`. All classes keep their `shares`."""
        return self.standing_for_all(self.fair_subset(limit))

    def standing_for_all(self, chosen: np.ndarray) -> Samples:
        """As `take`, but the classes keep their `shares`."""
        kept = self.take(chosen)
        return replace(kept, stands_for=self.stands_for * self.counts / np.maximum(kept.counts, 1))

    def take(self, chosen: np.ndarray) -> Samples:
        """The pixels picked by an index array or mask. Classes keep their numbers."""
        return replace(
            self,
            spectra=self.spectra[chosen],
            labels=self.labels[chosen],
            sample_ids=self.sample_ids[chosen],
            group_ids=self.group_ids[chosen],
            positions=None if self.positions is None else self.positions[chosen],
        )


def _ranks(owners: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each key's rank, from 0, among those with the same owner."""
    order = np.lexsort((keys, owners))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
    return ranks


def thinned(rows: np.ndarray, limit: int) -> np.ndarray:
    """At most `limit` rows, spread evenly from the first to the last."""
    count = min(len(rows), limit)
    return rows[np.arange(count, dtype=np.int64) * len(rows) // max(count, 1)]


def thinned_members(labels: np.ndarray, limit: int) -> list[np.ndarray]:
    """Indices of at most `limit` pixels of each class."""
    return [thinned(np.flatnonzero(labels == label), limit) for label in range(labels.max() + 1)]


def thinned_classes(features: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
    """Each class's pixels, few enough to compare every pixel with every other."""
    limit = int(np.clip(6000 // (labels.max() + 1), 30, 1000))
    return [features[indices].astype(np.float64) for indices in thinned_members(labels, limit)]


def fair_quota(sizes: np.ndarray, total: int) -> int:
    """The most that each may give, if the small give all and together they keep within `total`."""
    ascending = np.sort(sizes)
    left = total - (np.cumsum(ascending) - ascending)
    return int((left // np.arange(len(sizes), 0, -1)).max())
