"""Evenly spaced subsets of pixels, for methods whose cost grows faster than their number."""

import numpy as np


def thinned(rows: np.ndarray, limit: int) -> np.ndarray:
    """At most `limit` rows, spread evenly from the first to the last."""
    count = min(len(rows), limit)
    return rows[np.arange(count) * len(rows) // max(count, 1)]


def thinned_classes(features: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
    """Each class's pixels, few enough to compare every pixel with every other."""
    n_classes = labels.max() + 1
    limit = int(np.clip(6000 // n_classes, 30, 1000))
    chosen = (thinned(np.flatnonzero(labels == label), limit) for label in range(n_classes))
    return [features[indices].astype(np.float64) for indices in chosen]


def balanced_subset(labels: np.ndarray, limit: int) -> np.ndarray:
    """Ascending indices of at most about `limit` pixels, taken from the largest classes first."""
    counts = np.sort(np.bincount(labels))
    below = np.cumsum(counts) - counts
    quota = max(((limit - below) // np.arange(len(counts), 0, -1)).max(), 1)
    kept = [thinned(np.flatnonzero(labels == label), quota) for label in range(len(counts))]
    return np.sort(np.concatenate(kept))
