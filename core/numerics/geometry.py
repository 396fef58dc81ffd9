"""Scales, distances and axes that do not depend on the unit of the values."""

from __future__ import annotations

import numpy as np

from .projection import Projection
from .statistics import ClassStatistics

# A spread this small beside the values themselves is rounding error.
ROUNDING = 1e-10


def spreads(statistics: ClassStatistics) -> np.ndarray:
    """A positive scale for each feature: its standard deviation within classes, if it has one."""
    within = np.sqrt(np.diag(statistics.pooled))
    between = statistics.means.std(axis=0)
    size = np.abs(statistics.means).max(axis=0)
    scales = [within, between, size]
    return np.select([scale > ROUNDING * size for scale in scales], scales, 1.0)


def squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Squared Euclidean distances, (len(first), len(second)), by one matrix product."""
    centre = second.mean(axis=0)
    first, second = first - centre, second - centre
    distances = first @ (-2 * second.T)
    distances += np.square(first).sum(axis=1)[:, None]
    distances += np.square(second).sum(axis=1)
    return np.maximum(distances, 0, out=distances)


def whitening(centre: np.ndarray, covariance: np.ndarray) -> Projection:
    """The map to zero mean and unit covariance. `covariance` must be positive definite."""
    matrix = np.linalg.inv(np.linalg.cholesky(covariance)).T
    return Projection(matrix, -centre @ matrix)


def leading_axes(scatter: np.ndarray) -> tuple[Projection, np.ndarray]:
    """Eigenvectors and eigenvalues of a scatter matrix, largest first, with repeatable signs."""
    values, vectors = np.linalg.eigh(scatter)
    vectors = vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(values))])
    return Projection.linear(vectors[:, ::-1]), np.maximum(values[::-1], 0)


def principal_scores(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sphered principal components of the standardised (pixels, d) features, largest first.

    Returns the scores (pixels, rank) and the matrix (d, rank) that gives them from the
    centred features. Directions in which nothing varies are left out.
    """
    centred = features - features.mean(axis=0, dtype=np.float64)
    spread = centred.std(axis=0)
    spread[spread <= ROUNDING * np.abs(features).max(axis=0)] = np.inf
    standard = centred / spread
    axes, variances = leading_axes(standard.T @ standard / len(features))
    rank = np.count_nonzero(variances > ROUNDING)
    matrix = axes.matrix[:, :rank] / np.sqrt(variances[:rank]) / spread[:, None]
    return centred @ matrix, matrix
