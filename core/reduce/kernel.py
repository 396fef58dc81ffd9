"""Kernel discriminant analysis: class indicators regressed on likeness to landmark pixels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..monitor import Monitor
from ..numerics import lazy_scipy as scipy
from ..numerics.covariance import estimate, unique_variances
from ..numerics.geometry import leading_axes, spreads, whitening
from ..numerics.kernel_features import KernelFeatures, likenesses
from ..numerics.projection import Projection
from ..numerics.statistics import class_statistics
from ..options import Options
from ..samples import Samples, balanced_subset
from .discriminant import discriminant_features
from .extraction import Extraction

# Whitening alone would raise pure noise to the level of the signal. Counting each feature's
# noise this many times over keeps it down.
NOISE_WEIGHT = 30
DIAGONAL_WEIGHT = 0.01
# Classes are never set further apart than this, in variance, which float32 could not resolve.
MOST_CONTRAST = 1e4
MOST_PIXELS = 5000
JITTER = 1e-7


class Kernel(NamedTuple):
    name: str
    width: float
    ridge: float
    n_landmarks: int


# The stiff kernel is nearly linear, and carries over to new ground best.
STIFF = Kernel("stiff", 32.0, 0.1, 256)
SUPPLE = Kernel("supple", 4.0, 0.03, 512)
# Smoothed features have little noise left, so they can be followed closely.
CLOSE = Kernel("close-fitting", 32.0, 0.001, 256)


def extract(
    samples: Samples, options: Options, monitor: Monitor, kernel: Kernel = STIFF
) -> Extraction:
    """DA of the left-out scores, since fitted scores would promise far too much."""
    regression, scores, labels = kernel_regression(
        samples.spectra, samples.labels, kernel.width, kernel.ridge, kernel.n_landmarks
    )
    axes = discriminant_features(estimate(scores, labels, "pooled", samples.class_names))[0]
    axes = axes.first(options.n_features or axes.n_outputs)
    return Extraction(regression.then(axes), axes(scores), labels)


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
    likeness = likenesses(points, points[marks])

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
