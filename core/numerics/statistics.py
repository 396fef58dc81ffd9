"""Means and covariances of classes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..monitor import SILENT, Monitor
from .projection import Projection


@dataclass(frozen=True)
class ClassStatistics:
    """means (classes, d), covariances (classes, d, d) and counts (classes,)."""

    means: np.ndarray
    covariances: np.ndarray
    counts: np.ndarray

    @property
    def pooled(self) -> np.ndarray:
        """The common covariance, with classes weighed by their degrees of freedom."""
        freedom = np.maximum(self.counts - 1, 0)
        return np.tensordot(freedom / max(freedom.sum(), 1), self.covariances, 1)

    def projected(self, projection: Projection) -> ClassStatistics:
        """The statistics that the projected pixels have."""
        matrix = projection.matrix
        return ClassStatistics(
            projection(self.means), matrix.T @ self.covariances @ matrix, self.counts
        )


def class_statistics(
    features: np.ndarray, labels: np.ndarray, monitor: Monitor = SILENT
) -> ClassStatistics:
    """Sample statistics of (pixels, d) features, for labels 0, 1, ... that all occur.

    Covariances are unbiased; that of a single pixel is zero.
    """
    counts = np.bincount(labels)
    means = np.empty((len(counts), features.shape[1]))
    covariances = np.empty((*means.shape, features.shape[1]))
    for label, count in enumerate(counts):
        monitor.check()
        members = features[labels == label].astype(np.float64)
        means[label] = members.mean(axis=0)
        members -= means[label]
        covariances[label] = members.T @ members / max(count - 1, 1)
    return ClassStatistics(means, covariances, counts)
