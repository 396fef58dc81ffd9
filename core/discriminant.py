"""Fisher's discriminant analysis."""

import numpy as np

from .covariance import SINGULAR
from .projection import Projection
from .statistics import ClassStatistics


def whitener(covariance: np.ndarray) -> np.ndarray:
    """W, (d, rank), with W W' the pseudo-inverse of the covariance."""
    variances, axes = np.linalg.eigh(covariance)
    kept = variances > variances[-1] * SINGULAR
    return axes[:, kept] / np.sqrt(variances[kept])


def discriminant_features(statistics: ClassStatistics) -> tuple[Projection, np.ndarray]:
    """The leading eigenvectors of Sw^-1 Sb, at most classes - 1, and their eigenvalues.

    Classes weigh the same in both scatter matrices. A singular Sw is pseudo-inverted.
    """
    whiten = whitener(statistics.covariances.mean(axis=0))
    centre = statistics.means.mean(axis=0)
    _, spreads, axes = np.linalg.svd((statistics.means - centre) @ whiten, full_matrices=False)
    count = len(statistics.means) - 1
    matrix = whiten @ axes[:count].T
    return Projection(matrix, -centre @ matrix), spreads[:count] ** 2 / len(statistics.means)
