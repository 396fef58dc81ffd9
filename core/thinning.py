"""Evenly spaced subsets of pixels, for methods whose cost grows faster than their number."""

import numpy as np


def thinned(rows: np.ndarray, limit: int) -> np.ndarray:
    """At most `limit` rows, spread evenly from the first to the last."""
    count = min(len(rows), limit)
    return rows[np.arange(count) * len(rows) // max(count, 1)]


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


def balanced_subset(labels: np.ndarray, limit: int) -> np.ndarray:
    """Ascending indices of at most about `limit` pixels, taken from the largest classes first."""
    quota = max(fair_quota(np.bincount(labels), limit), 1)
    return np.sort(np.concatenate(thinned_members(labels, quota)))
