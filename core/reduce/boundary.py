"""Decision-boundary feature extraction, DBFE (Lee and Landgrebe 1993)."""

from __future__ import annotations

from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..monitor import SILENT, Monitor
from ..numerics import lazy_scipy as scipy
from ..numerics.covariance import estimate
from ..numerics.geometry import leading_axes, squared_distances, whitening
from ..numerics.projection import Projection
from ..numerics.statistics import ClassStatistics
from ..options import Options
from ..samples import Samples, thinned_classes
from .extraction import Extraction, keep_leading

OUTLIER_SHARE = 0.05
FEWEST_PIXELS = 5


class _Class(NamedTuple):
    pixels: np.ndarray
    mean: np.ndarray
    precision: np.ndarray
    log_determinant: float


class _Side(NamedTuple):
    """Pixels on their own side of a boundary h = 0, where h is own minus rival -2 ln density.

    heights : h, which is negative.
    slopes : the gradient of h.
    to_rival : squared Mahalanobis distances to the rival class.
    """

    pixels: np.ndarray
    heights: np.ndarray
    slopes: np.ndarray
    to_rival: np.ndarray


def extract(samples: Samples, options: Options, monitor: Monitor) -> Extraction:
    features, labels = samples.spectra, samples.labels
    statistics = estimate(features, labels, options.covariance, samples.class_names, monitor)
    axes, eigenvalues = decision_boundary_features(features, labels, statistics, monitor)
    return keep_leading(axes, eigenvalues, samples, options)


def decision_boundary_features(
    features: np.ndarray, labels: np.ndarray, statistics: ClassStatistics, monitor: Monitor = SILENT
) -> tuple[Projection, np.ndarray]:
    """All d directions, best first, and their eigenvalues, which sum to 1 at most.

    They are the principal axes of the unit normals to the Gaussian boundaries between pairs of
    classes. Lengths and angles are measured after whitening by the mean covariance, so that no
    feature counts for more because of its unit. Covariances must be positive definite.
    """
    sphere = whitening(statistics.means.mean(axis=0), statistics.covariances.mean(axis=0))
    white = statistics.projected(sphere)
    classes = [
        _Class(sphere(pixels), mean, np.linalg.inv(covariance), np.linalg.slogdet(covariance)[1])
        for pixels, mean, covariance in zip(
            thinned_classes(features, labels), white.means, white.covariances
        )
    ]
    cut = scipy.special.chdtri(sphere.n_inputs, OUTLIER_SHARE)
    pairs = list(combinations(classes, 2))
    scatter = np.zeros_like(sphere.matrix)
    for first, second in pairs:
        monitor.check()
        one, other = _side(first, second, cut), _side(second, first, cut)
        if len(one.pixels) and len(other.pixels):
            normals = np.vstack([_normals(one, other, cut), _normals(other, one, cut)])
            scatter += normals.T @ normals / len(normals) / len(pairs)
    axes, eigenvalues = leading_axes(scatter)
    return sphere.then(axes), eigenvalues


def _side(own: _Class, rival: _Class, cut: float) -> _Side:
    """The typical pixels of a class that the two-class rule gets right."""
    own_gaps, rival_gaps = own.pixels - own.mean, own.pixels - rival.mean
    own_pull, rival_pull = own_gaps @ own.precision, rival_gaps @ rival.precision
    to_own, to_rival = (own_gaps * own_pull).sum(axis=1), (rival_gaps * rival_pull).sum(axis=1)
    heights = to_own - to_rival + own.log_determinant - rival.log_determinant
    right = np.flatnonzero(heights < -1e-9)  # identical classes differ by rounding alone
    kept = right[_within(to_own[right], cut)]
    return _Side(own.pixels[kept], heights[kept], 2 * (own_pull - rival_pull)[kept], to_rival[kept])


def _within(distances: np.ndarray, cut: float) -> np.ndarray:
    """Indices of the distances under the cut, or of the few smallest if there are too few."""
    count = max(np.count_nonzero(distances < cut), FEWEST_PIXELS)
    return np.argsort(distances, kind="stable")[:count]


def _normals(start: _Side, end: _Side, cut: float) -> np.ndarray:
    """Unit normals where the line from each pixel to its nearest partner meets the boundary."""
    partners = _within(end.to_rival, cut)
    nearest = partners[squared_distances(start.pixels, end.pixels[partners]).argmin(axis=1)]
    # Along the line h = height + slope t + curve t^2, with one root between 0 and 1.
    slope = (start.slopes * (end.pixels[nearest] - start.pixels)).sum(axis=1)
    curve = -end.heights[nearest] - start.heights - slope
    root = np.sqrt(np.maximum(slope**2 - 4 * curve * start.heights, 0))
    t = (-2 * start.heights / (slope + root))[:, None]
    normals = (1 - t) * start.slopes - t * end.slopes[nearest]
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)
