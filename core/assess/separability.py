"""Distances between pairs of Gaussian classes."""

from typing import NamedTuple

import numpy as np

from ..numerics.statistics import ClassStatistics


class Separability(NamedTuple):
    """Four (pairs,) arrays, with an entry for each pair of classes `first[i] < second[i]`."""

    first: np.ndarray
    second: np.ndarray
    mean_term: np.ndarray
    covariance_term: np.ndarray

    @property
    def bhattacharyya(self) -> np.ndarray:
        return self.mean_term + self.covariance_term

    @property
    def jeffries_matusita(self) -> np.ndarray:
        """2 (1 - exp(-B)): the Bhattacharyya distance B on a scale from 0 to 2."""
        return -2 * np.expm1(-self.bhattacharyya)


def separability(statistics: ClassStatistics) -> Separability:
    """The Bhattacharyya distance of every pair (Jimenez and Landgrebe 1998).

        mean term = (m2 - m1)' S^-1 (m2 - m1) / 8, with S = (S1 + S2) / 2
        covariance term = ln(|S| / sqrt(|S1| |S2|)) / 2

    Covariances must be positive definite. For unit variances and means 4 apart:

    >>> statistics = ClassStatistics(np.array([[0.0], [4.0]]), np.ones((2, 1, 1)), np.array([9, 9]))
    >>> separability(statistics).bhattacharyya.tolist()
    [2.0]
    """
    means, covariances = statistics.means, statistics.covariances
    first, second = np.triu_indices(len(means), 1)
    log_determinants = np.linalg.slogdet(covariances)[1]
    mean_term, covariance_term = np.empty((2, len(first)))
    for label in range(len(means) - 1):  # a class at a time bounds the memory
        pairs, later = first == label, slice(label + 1, None)
        average = (covariances[label] + covariances[later]) / 2
        gaps = means[later] - means[label]
        mean_term[pairs] = (gaps * np.linalg.solve(average, gaps[..., None])[..., 0]).sum(1) / 8
        own = (log_determinants[label] + log_determinants[later]) / 2
        covariance_term[pairs] = (np.linalg.slogdet(average)[1] - own) / 2
    return Separability(first, second, mean_term, covariance_term)
