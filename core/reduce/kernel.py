"""Kernel discriminant analysis: class indicators regressed on likeness to landmark pixels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..monitor import Monitor
from ..numerics.covariance import estimate, unique_variances
from ..numerics.geometry import leading_axes, spreads, whitening
from ..numerics.kernel_features import KernelFeatures, likenesses
from ..numerics.projection import Projection
from ..numerics.statistics import class_statistics
from ..options import Options
from ..samples import Samples
from .discriminant import discriminant_features
from .extraction import Extraction

# Whitening alone would raise pure noise to the level of the signal. Counting each feature's
# noise this many times over keeps it down.
NOISE_WEIGHT = 30
DIAGONAL_WEIGHT = 0.01
# Classes are never set further apart than this, in variance, which float32 could not resolve.
MOST_CONTRAST = 1e4
# The cost grows with the pixels, and more than this gain nothing on a few hundred landmarks.
MOST_PIXELS = 3000
JITTER = 1e-7


class Kernel(NamedTuple):
    """width : the squared distance, in the class metric, at which likeness falls to a half."""

    width: float
    ridge: float
    n_landmarks: int


# Widths from 4 to 32 and ridges from 0.01 to 0.1 score about alike.
SPECTRAL = Kernel(6.0, 0.02, 384)


class Regression(NamedTuple):
    """Class indicators, less their mean, as `step` predicts them.

    left_out : (pixels, classes) each pixel's scores from the fit without it.
    error : the squared error of each group's scores from the fit without it, as a share of that
        of knowing nothing. NaN if no class has two groups.
    """

    step: KernelFeatures
    left_out: np.ndarray
    error: float
    ridge: float


def extract(samples: Samples, options: Options, monitor: Monitor) -> Extraction:
    """DA of the left-out scores, since fitted scores would promise far too much."""
    samples = samples.thinned(MOST_PIXELS)
    step, scores, *_ = kernel_regression(samples, SPECTRAL)
    axes = discriminant_features(estimate(scores, samples.labels, "pooled", ()))[0]
    axes = axes.first(options.n_features or axes.n_outputs)
    return Extraction(step.then(axes), axes(scores), samples.labels)


def class_metric(features: np.ndarray, labels: np.ndarray) -> Projection:
    """A map after which plain distances tell classes apart.

    A pixel then lies about 1 from its class's mean, and the axes that vary most come first.
    """
    statistics = class_statistics(features, labels, shared=True)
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


def kernel_regression(samples: Samples, kernel: Kernel) -> Regression:
    """Ridge regression of the class indicators Y on the likenesses K to landmarks.

    With K_m the landmarks' likenesses to each other and W the pixels' weights, it solves

        (K' W K + ridge K_m) A = K' W Y

    Scores without a pixel or a group follow in closed form from the hat matrix, H = B' B.
    """
    labels, counts = samples.labels, samples.counts
    metric = class_metric(samples.spectra, labels)
    metric = Projection(metric.matrix / kernel.width**0.5, metric.offset / kernel.width**0.5)
    points, marks = metric(samples.spectra), samples.fair_subset(kernel.n_landmarks)
    likeness = likenesses(points, points[marks])

    pixel_weights = samples.weights
    roots = np.sqrt(pixel_weights / pixel_weights.mean())[:, None]
    targets = np.eye(len(counts))[labels] - 1 / len(counts)
    design = roots * likeness
    # numpy's inverse is as quick as scipy's triangular solver, which is slow to import.
    whitener = np.linalg.inv(np.linalg.cholesky(normal_matrix(design, points[marks], kernel.ridge)))
    basis = whitener @ design.T
    weights = whitener.T @ (basis @ (roots * targets))

    fitted, leverages = likeness @ weights, np.square(basis).sum(axis=0)[:, None]
    residuals = (targets - fitted) / np.maximum(1 - leverages, 1e-9)
    # Leaving out one of very few pixels says too little about where its class lies.
    left_out = targets - residuals
    left_out += (fitted - left_out) / counts[labels, None]

    groups = np.unique(samples.group_ids, return_inverse=True)[1]
    for group in np.flatnonzero(np.bincount(groups) > 1):
        own = groups == group
        plain = roots[own] * (targets[own] - fitted[own])
        residuals[own] = _without_group(basis[:, own], plain) / roots[own]
    step = KernelFeatures(metric, points[marks], Projection.linear(weights))
    return Regression(step, left_out, _relative_error(residuals, labels, groups), kernel.ridge)


def normal_matrix(design: np.ndarray, landmarks: np.ndarray, ridge: float) -> np.ndarray:
    """K' W K + ridge K_m, from the (pixels, landmarks) likenesses times the weights' roots."""
    penalty = ridge * likenesses(landmarks, landmarks) + JITTER * np.eye(len(landmarks))
    return design.T @ design + penalty


def _without_group(basis: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """(I - B' B)^-1 r, for a group's (landmarks, pixels) part of B, by the smaller inverse."""
    identity = (1 + JITTER) * np.eye(min(basis.shape))
    if basis.shape[1] <= basis.shape[0]:
        return np.linalg.solve(identity - basis.T @ basis, residuals)
    return residuals + basis.T @ np.linalg.solve(identity - basis @ basis.T, basis @ residuals)


def _relative_error(residuals: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> float:
    """Each group counts once. A class's only group could never be right, and does not count."""
    n_classes = residuals.shape[1]
    n_groups = np.bincount(np.unique(groups * n_classes + labels) % n_classes)
    weights = np.where(n_groups[labels] > 1, 1 / np.bincount(groups)[groups], 0)
    if not weights.any():
        return np.nan
    return float(
        np.average(np.square(residuals).sum(axis=1), weights=weights) / (1 - 1 / n_classes)
    )
