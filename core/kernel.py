"""Kernel discriminant analysis: class indicators regressed on likeness to landmark pixels."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import scipy
from numpy.typing import DTypeLike

from .covariance import unique_variances
from .geometry import leading_axes, spreads, whitening
from .pieces import pieces, product
from .projection import Projection
from .statistics import class_statistics
from .thinning import balanced_subset

# Whitening alone would raise pure noise to the level of the signal. Counting each feature's
# noise this many times over keeps it down.
NOISE_WEIGHT = 30
DIAGONAL_WEIGHT = 0.01
# Classes are never set further apart than this, in variance, which float32 could not resolve.
MOST_CONTRAST = 1e4
MOST_PIXELS = 5000
JITTER = 1e-7


def class_metric(features: np.ndarray, labels: np.ndarray) -> Projection:
    """A map after which plain distances tell classes apart.

    A pixel then lies about 1 from its class's mean, and the axes that vary most come first.
    """
    statistics = class_statistics(features, labels)
    centre = features.mean(axis=0)
    total = np.atleast_2d(np.cov(features.T, bias=True))
    floor = DIAGONAL_WEIGHT * spreads(statistics) ** 2 + total.diagonal() / MOST_CONTRAST**2
    within = statistics.pooled + np.diag(NOISE_WEIGHT * unique_variances(statistics, 1e-4) + floor)
    matrix = whitening(centre, within).matrix
    axes, variances = leading_axes(matrix.T @ total @ matrix)
    matrix = matrix @ axes.matrix
    spread = max(np.trace(matrix.T @ statistics.pooled @ matrix), variances.sum() / MOST_CONTRAST)
    matrix /= np.sqrt(spread or 1)
    return Projection(matrix, -centre @ matrix)


@dataclass(frozen=True)
class KernelFeatures:
    """Features that are linear in a pixel's likeness 1 / (1 + d^2) to each landmark.

    This Cauchy kernel classifies as well as the Gaussian one, and needs no exponential.

    metric : into the space where the distance d is measured.
    landmarks : (landmarks, dimensions) in that space.
    output : from the likenesses to the features.
    """

    metric: Projection
    landmarks: np.ndarray
    output: Projection

    @property
    def n_outputs(self) -> int:
        return self.output.n_outputs

    def then(self, later: Projection) -> KernelFeatures:
        return replace(self, output=self.output.then(later))

    def __call__(self, features: np.ndarray, dtype: DTypeLike = np.float64) -> np.ndarray:
        landmarks = _dual(self.landmarks).astype(dtype)
        extracted = np.empty((len(features), self.n_outputs), dtype)
        for piece in pieces(len(features), len(self.landmarks)):
            points = _lifted(self.metric(features[piece], dtype))
            extracted[piece] = self.output(_likeness(points, landmarks), dtype)
        return extracted


def kernel_regression(
    features: np.ndarray, labels: np.ndarray, width: float, ridge: float, n_landmarks: int
) -> tuple[KernelFeatures, np.ndarray, np.ndarray]:
    """A score for each class; and, for the pixels used, their left-out scores and labels.

    `width` is the squared distance, in the class metric, at which likeness falls to a half.
    Classes weigh equally. Left-out scores come in closed form from the pixels' leverages.
    """
    used = balanced_subset(labels, MOST_PIXELS)
    features, labels = features[used], labels[used]
    metric = class_metric(features, labels)
    metric = Projection(metric.matrix / np.sqrt(width), metric.offset / np.sqrt(width))
    points, marks = metric(features), balanced_subset(labels, n_landmarks)
    likeness = _likeness(_lifted(points), _dual(points[marks]))

    counts = np.bincount(labels)
    roots = np.sqrt(counts.mean() / counts)[labels, None]
    targets = np.eye(len(counts))[labels] - 1 / len(counts)
    design = roots * likeness
    normal = design.T @ design + ridge * likeness[marks] + JITTER * np.eye(len(marks))
    lower = np.linalg.cholesky(normal)
    basis = scipy.linalg.solve_triangular(lower, design.T, lower=True, check_finite=False)
    weights = scipy.linalg.solve_triangular(lower.T, basis @ (roots * targets))

    fitted, leverages = likeness @ weights, np.square(basis).sum(axis=0)[:, None]
    left_out = targets - (targets - fitted) / np.maximum(1 - leverages, 1e-9)
    # Leaving out one of very few pixels says too little about where its class lies.
    left_out += (fitted - left_out) / counts[labels, None]
    return KernelFeatures(metric, points[marks], Projection.linear(weights)), left_out, labels


def _lifted(points: np.ndarray) -> np.ndarray:
    """Rows (x, |x|^2, 1), whose products with `_dual` columns are 1 + d^2."""
    lifted = np.ones((len(points), points.shape[1] + 2), points.dtype)
    lifted[:, :-2], lifted[:, -2] = points, np.einsum("pd,pd->p", points, points)
    return lifted


def _dual(landmarks: np.ndarray) -> np.ndarray:
    squares = np.square(landmarks).sum(axis=1)
    return np.ascontiguousarray(np.vstack([-2 * landmarks.T, np.ones_like(squares), 1 + squares]))


def _likeness(lifted: np.ndarray, dual: np.ndarray) -> np.ndarray:
    distances = product(lifted, dual)
    return np.divide(1, distances, out=distances)
