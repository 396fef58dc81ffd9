"""The negative-entropy projection index (Huber 1985; Jimenez and Landgrebe 1994, section III)."""

from __future__ import annotations

import numpy as np

from ..numerics.geometry import principal_scores, squared_distances
from ..samples import thinned

# Our cap on the work: the density compares every pixel with every other.
DENSITY_PIXELS = 800


def negative_entropy(features: np.ndarray) -> tuple[float, np.ndarray]:
    """How far (pixels, d) features are from normal, and the (pixels, d) gradient of that.

        index = mean of ln f(z) + r ln(2 pi e) / 2

    z are the centred and sphered pixels, r is their rank, and f is their estimated density. The
    last term is the entropy of a standard normal, so normal features score about 0. No invertible
    linear map of the features changes the index.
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
    """The mean leave-one-out log density of (n, r) points, and its (n, r) gradient.

        f(z_i) = mean over j != i of the normal density N(z_i; z_j, h² I)
        h = (4 / ((r + 2) n)) ^ (1 / (r + 4)), which is Silverman's width for unit variance

    With s_ij the share of f(z_i) that z_j gives, the gradient at z_i is the sum over j of
    (s_ij + s_ji)(z_j - z_i) / (n h²).
    """
    count, size = points.shape
    variance = (4 / (size + 2) / count) ** (2 / (size + 4))
    exponents = squared_distances(points, points) / (-2 * variance)
    np.fill_diagonal(exponents, -np.inf)
    peaks = exponents.max(axis=1, keepdims=True)  # taken out, or a lone point's sum would be 0
    shares = np.exp(exponents - peaks)
    sums = shares.sum(axis=1, keepdims=True)
    shares /= sums
    value = (peaks + np.log(sums / (count - 1))).mean() - size * np.log(2 * np.pi * variance) / 2
    pulls = shares @ points + shares.T @ points - (1 + shares.sum(axis=0))[:, None] * points
    return float(value), pulls / (count * variance)
