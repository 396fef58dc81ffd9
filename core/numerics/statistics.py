"""Means and covariances of classes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..monitor import SILENT, Monitor
from .projection import Projection


@dataclass(frozen=True)
class ClassStatistics:
    """means (classes, d), counts (classes,), covariances (classes, d, d) or a shared (1, d, d)."""

    means: np.ndarray
    covariances: np.ndarray
    counts: np.ndarray

    @property
    def pooled(self) -> np.ndarray:
        """The common covariance, (d, d): the sum of (n_i - 1) S_i over the sum of (n_i - 1)."""
        if len(self.covariances) == 1:
            return self.covariances[0]
        freedom = np.maximum(self.counts - 1, 0)
        return np.einsum("c,cij->ij", freedom / max(freedom.sum(), 1), self.covariances)

    def first(self, count: int) -> ClassStatistics:
        """The statistics of the leading features alone."""
        covariances = self.covariances[:, :count, :count]
        return ClassStatistics(self.means[:, :count], covariances, self.counts)

    def rescaled(self, centre: np.ndarray, scale: np.ndarray) -> ClassStatistics:
        """The statistics of (pixels - centre) / scale, for (d,) values of each."""
        covariances = self.covariances / np.outer(scale, scale)
        return ClassStatistics((self.means - centre) / scale, covariances, self.counts)

    def projected(self, projection: Projection) -> ClassStatistics:
        """The statistics of the pixels x A + b: means m A + b, and covariances A' S A."""
        matrix = projection.matrix
        return ClassStatistics(
            projection(self.means), matrix.T @ self.covariances @ matrix, self.counts
        )


def class_statistics(
    features: np.ndarray, labels: np.ndarray, monitor: Monitor = SILENT, shared: bool = False
) -> ClassStatistics:
    """The mean m and the unbiased covariance S of each class's n pixels.

        S = sum of (x - m)(x - m)' / (n - 1), or 0 for a single pixel

    features : (pixels, d)
    labels : (pixels,) class indices 0, 1, ... that all occur.
    shared : keep only the pooled covariance. Hundreds of classes' own take time and memory.

    >>> found = class_statistics(np.array([[1.0], [3.0], [7.0]]), np.array([0, 0, 1]))
    >>> found.means.tolist(), found.covariances.tolist()
    ([[2.0], [7.0]], [[[2.0]], [[0.0]]])
    """
    counts = np.bincount(labels)
    means = np.empty((len(counts), features.shape[1]))
    covariances = np.zeros((1 if shared else len(counts), features.shape[1], features.shape[1]))
    for label, count in enumerate(counts):
        monitor.check()
        members = features[labels == label].astype(np.float64)
        means[label] = members.mean(axis=0)
        members -= means[label]
        own, freedom = (0, len(labels) - len(counts)) if shared else (label, count - 1)
        covariances[own] += members.T @ members / max(freedom, 1)
    return ClassStatistics(means, covariances, counts)
