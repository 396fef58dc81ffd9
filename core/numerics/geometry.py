"""Scales, distances and axes that do not depend on the unit of the values."""

from __future__ import annotations

import numpy as np

from .projection import Projection
from .statistics import ClassStatistics

# A spread this small beside the values themselves is rounding error.
ROUNDING = 1e-10


def spreads(statistics: ClassStatistics) -> np.ndarray:
    """(d,) a positive scale for each feature.

    It is the first of these that exceeds rounding error: the standard deviation within classes,
    that of the class means, the largest absolute mean, and 1.
    """
    within = np.sqrt(np.diag(statistics.pooled))
    between = statistics.means.std(axis=0)
    size = np.abs(statistics.means).max(axis=0)
    scales = [within, between, size]
    return np.select([scale > ROUNDING * size for scale in scales], scales, 1.0)


def total_spreads(statistics: ClassStatistics) -> np.ndarray:
    """(d,) each feature's standard deviation over all classes together, and never 0."""
    shares = statistics.counts / statistics.counts.sum()
    between = shares @ np.square(statistics.means - shares @ statistics.means)
    return np.sqrt(spreads(statistics) ** 2 + between)


def squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Squared Euclidean distances, (n, m), between (n, d) and (m, d) points.

    |x - y|² = |x|² + |y|² - 2 x'y takes one matrix product. The points are centred first, since
    far from the origin that difference would lose its digits.

    >>> squared_distances(np.array([[0.0, 0.0]]), np.array([[3.0, 4.0], [1.0, 0.0]])).tolist()
    [[25.0, 1.0]]
    """
    centre = second.mean(axis=0)
    first, second = first - centre, second - centre
    distances = first @ (-2 * second.T)
    distances += np.square(first).sum(axis=1)[:, None]
    distances += np.square(second).sum(axis=1)
    return np.maximum(distances, 0, out=distances)


def whitening(centre: np.ndarray, covariance: np.ndarray) -> Projection:
    """The map to zero mean and unit covariance: x to L^-1 (x - centre).

    centre : (d,)
    covariance : (d, d), positive definite. L is its Cholesky factor, so it equals L L'.
    """
    matrix = np.linalg.inv(np.linalg.cholesky(covariance)).T
    return Projection(matrix, -centre @ matrix)


def leading_axes(scatter: np.ndarray) -> tuple[Projection, np.ndarray]:
    """The eigenvectors of a (d, d) scatter matrix, and its (d,) eigenvalues, largest first.

    An eigenvector's sign is arbitrary, so its largest entry is made positive, to be repeatable.
    """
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
    # Dividing by infinity takes a constant feature to 0.
    spread[spread <= ROUNDING * np.abs(features).max(axis=0)] = np.inf
    standard = centred / spread
    axes, variances = leading_axes(standard.T @ standard / len(features))
    rank = np.count_nonzero(variances > ROUNDING)
    matrix = axes.matrix[:, :rank] / np.sqrt(variances[:rank]) / spread[:, None]
    return centred @ matrix, matrix
