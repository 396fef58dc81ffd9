"""Refining class statistics with unlabelled pixels (Shahshahani and Landgrebe 1994).

The weights follow MultiSpec's definition. The fixed number of passes and the restraint are ours.
"""

from __future__ import annotations

import numpy as np

from .. import lazy_scipy as scipy
from ..monitor import SILENT, Monitor
from ..numerics.statistics import ClassStatistics
from ..samples import thinned, thinned_classes
from .gaussian import Gaussians

ITERATIONS = 10
# MultiSpec's hard threshold: a pixel in this tail of a class's chi-square gives it nothing.
FOREIGN = 1e-6
# Our cap on the multiplications in a pass over unlabelled pixels, and the fewest worth a pass.
PASS_BUDGET = 8e8
FEWEST_PIXELS = 500


def enhance(
    statistics: ClassStatistics,
    features: np.ndarray,
    labels: np.ndarray,
    unlabelled: np.ndarray,
    monitor: Monitor = SILENT,
) -> ClassStatistics:
    """Expectation-maximisation over the training pixels, whose labels stay, and unlabelled ones.

    A scene holds covers that are in no class, so pixels beyond a class's farthest training pixel
    count less, and a class moves only as far as its training pixels make plausible.

    statistics : positive definite. They stand for the training pixels throughout, so their
        regularisation is kept.
    features, labels : (n, d) and (n,), the training pixels.
    unlabelled : (pixels, d)
    """
    n_classes, size = statistics.means.shape
    limit = max(int(PASS_BUDGET / (n_classes * size**2)), FEWEST_PIXELS)
    unlabelled = thinned(unlabelled, limit).astype(np.float64)
    reach = _reach(statistics, thinned_classes(features, labels))
    current, priors = statistics, np.full(n_classes, 1 / n_classes)
    for _ in range(ITERATIONS):
        monitor.check()
        shares, trust = _memberships(
            Gaussians(current.means, current.covariances, priors), unlabelled, reach
        )
        current = _updated(statistics, unlabelled, shares, trust)
        # One more pixel for each class keeps its prior above 0.
        priors = (shares.sum(axis=0) + 1) / (shares.sum() + n_classes)
    return _restrained(statistics, current)


def _reach(statistics: ClassStatistics, classes: list[np.ndarray]) -> np.ndarray:
    """(classes,) r²: the squared Mahalanobis distance of each class's farthest training pixel.

    It is at least d, which is the mean for the pixels of a normal class.
    """
    farthest = [
        Gaussians(mean[None], covariance[None], np.ones(1)).distances(pixels).max()
        for mean, covariance, pixels in zip(statistics.means, statistics.covariances, classes)
    ]
    return np.maximum(farthest, statistics.means.shape[1])


def _memberships(
    gaussians: Gaussians, pixels: np.ndarray, reach: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The E step, for (pixels, d) values at a Mahalanobis distance D from each class.

    Returns the posterior probabilities p, and the weights against outliers w = min(1, r / D).
    Both are (pixels, classes).
    """
    distances = gaussians.distances(pixels)
    shares = scipy.special.softmax(gaussians.log_weights - distances / 2, axis=1)
    shares[distances > scipy.special.chdtri(pixels.shape[1], FOREIGN)] = 0
    return shares, np.sqrt(reach / np.maximum(distances, reach))


def _updated(
    training: ClassStatistics, pixels: np.ndarray, shares: np.ndarray, trust: np.ndarray
) -> ClassStatistics:
    """The M step. For a class of n training pixels with mean m and covariance S:

        mean = (n m + sum of p w x) / (n + sum of p w)
        covariance = (n (S + e e') + sum of p w² (x - mean)(x - mean)') / (n + sum of p w²)

    The sums are over the (pixels, d) unlabelled x, p is `shares`, w is `trust`, and e = m - mean.
    """
    means, covariances = np.empty_like(training.means), np.empty_like(training.covariances)
    for label, count in enumerate(training.counts):
        near = shares[:, label] > 1e-6
        members, weights = pixels[near], (shares[near, label] * trust[near, label])
        means[label] = (count * training.means[label] + weights @ members) / (count + weights.sum())
        gaps, shift = members - means[label], training.means[label] - means[label]
        weights *= trust[near, label]
        scatter = count * (training.covariances[label] + np.outer(shift, shift))
        covariances[label] = (scatter + (gaps.T * weights) @ gaps) / (count + weights.sum())
    return ClassStatistics(means, covariances, training.counts)


def _restrained(training: ClassStatistics, moved: ClassStatistics) -> ClassStatistics:
    """Go part of the way from `training` (m, S) to `moved` (m + e, C).

    The cost of the move is twice the log likelihood that a class's n training pixels lose by it:

        cost = n (e' C^-1 e + trace(C^-1 S) - ln|C^-1 S| - d)

    Sampling error alone would cost about 1 for each of the d (d + 3) / 2 parameters. A move that
    costs k times as much comes from foreign pixels, and 1 / k² of it is kept.
    """
    size = training.means.shape[1]
    shifts, changes = moved.means - training.means, moved.covariances - training.covariances
    precisions = np.linalg.inv(moved.covariances)
    relative = precisions @ training.covariances
    cost = training.counts * (
        np.einsum("ci,cij,cj->c", shifts, precisions, shifts)
        + np.einsum("cii->c", relative)
        - np.linalg.slogdet(relative)[1]
        - size
    )
    kept = np.maximum(cost / (size * (size + 3) / 2), 1) ** -2
    return ClassStatistics(
        training.means + kept[:, None] * shifts,
        training.covariances + kept[:, None, None] * changes,
        training.counts,
    )
