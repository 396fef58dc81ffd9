"""The negative-entropy projection index (Huber 1985; Jimenez and Landgrebe 1994, section III)."""

from __future__ import annotations

import numpy as np

from ..numerics.geometry import principal_scores, squared_distances
from ..samples import thinned

DENSITY_PIXELS = 800


def negative_entropy(features: np.ndarray) -> tuple[float, np.ndarray]:
    """How far (pixels, d) features are from normal, and the gradient of that in the features.

    The index is the mean of ln f over the centred and sphered pixels, less its value for a normal
    density. f is a Gaussian kernel estimate from the other pixels, of Silverman's width. No
    invertible linear map of the features changes it.
    """
    sphered, matrix = principal_scores(features)
    if not sphered.size:
        return 0.0, np.zeros(features.shape)
    chosen = thinned(np.arange(len(sphered)), DENSITY_PIXELS)
    gradient = np.zeros_like(sphered)
    index, gradient[chosen] = _mean_log_density(sphered[chosen])
    # Sphering undoes the part of any change that would alter the covariance.
    gradient -= sphered @ (sphered.T @ gradient) / len(sphered)
    return index + sphered.shape[1] * np.log(2 * np.pi * np.e) / 2, gradient @ matrix.T


def _mean_log_density(points: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean leave-one-out log density of (count, size) points, and its gradient."""
    count, size = points.shape
    variance = (4 / (size + 2) / count) ** (2 / (size + 4))
    exponents = squared_distances(points, points) / (-2 * variance)
    np.fill_diagonal(exponents, -np.inf)
    peaks = exponents.max(axis=1, keepdims=True)
    shares = np.exp(exponents - peaks)
    sums = shares.sum(axis=1, keepdims=True)
    shares /= sums
    value = (peaks + np.log(sums / (count - 1))).mean() - size * np.log(2 * np.pi * variance) / 2
    pulls = shares @ points + shares.T @ points - (1 + shares.sum(axis=0))[:, None] * points
    return float(value), pulls / (count * variance)
