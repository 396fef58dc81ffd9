"""Decision-boundary feature extraction, DBFE (Lee and Landgrebe 1993).

A direction helps to classify only if it crosses a boundary between classes, so the features are
the directions that the boundaries face. The steps follow MultiSpec's definition, except that
lengths are measured after whitening, and that no pair's matrix is trimmed.
"""

from __future__ import annotations

from itertools import combinations
from typing import NamedTuple

import numpy as np

from .. import lazy_scipy as scipy
from ..monitor import SILENT, Monitor
from ..numerics.covariance import estimate
from ..numerics.geometry import leading_axes, squared_distances, whitening
from ..numerics.projection import Projection
from ..numerics.statistics import ClassStatistics
from ..options import Options
from ..samples import Samples, thinned_classes
from .extraction import Extraction, keep_leading

# Both are MultiSpec's defaults. A pixel in this tail of a class's chi-square is an outlier to it,
# but so many of the nearest pixels are always kept.
OUTLIER_SHARE = 0.05
FEWEST_PIXELS = 5


class _Class(NamedTuple):
    """A whitened class: pixels (n, d), mean (d,), S^-1 (d, d) and ln|S|.

    pulls, distances : (n, d) S^-1 (x - m), and (n,) D², of its own pixels.
    """

    pixels: np.ndarray
    mean: np.ndarray
    precision: np.ndarray
    log_determinant: float
    pulls: np.ndarray
    distances: np.ndarray

    @classmethod
    def of(cls, pixels: np.ndarray, mean: np.ndarray, covariance: np.ndarray) -> _Class:
        precision, log_determinant = np.linalg.inv(covariance), np.linalg.slogdet(covariance)[1]
        return cls(pixels, mean, precision, log_determinant, *_pulls(pixels, mean, precision))


class _Side(NamedTuple):
    """The n pixels of a class that lie on their own side of its boundary with another class.

    The boundary is h = 0, where h(x) = D_own² + ln|S_own| - D_other² - ln|S_other|, and D² is the
    squared Mahalanobis distance.

    pixels : (n, d)
    heights : (n,) h, which is negative.
    slopes : (n, d) the gradient of h, 2 S_own^-1 (x - m_own) - 2 S_other^-1 (x - m_other).
    to_other : (n,) D_other².
    """

    pixels: np.ndarray
    heights: np.ndarray
    slopes: np.ndarray
    to_other: np.ndarray


def extract(samples: Samples, options: Options, monitor: Monitor) -> Extraction:
    features, labels = samples.spectra, samples.labels
    statistics = estimate(features, labels, options.covariance, samples.class_names, monitor)
    axes, eigenvalues = decision_boundary_features(features, labels, statistics, monitor)
    return keep_leading(axes, eigenvalues, samples, options)


def decision_boundary_features(
    features: np.ndarray, labels: np.ndarray, statistics: ClassStatistics, monitor: Monitor = SILENT
) -> tuple[Projection, np.ndarray]:
    """The eigenvectors of the decision-boundary feature matrix.

        M = mean over pairs of classes of (mean over the pair's boundary points of N N')

    N is the unit normal to the pair's Gaussian boundary. Lengths and angles are measured after
    whitening by the mean covariance, so that no feature counts for more because of its unit.

    features : (pixels, d)
    labels : (pixels,) class indices.
    statistics : of those pixels. Covariances must be positive definite.

    Returns a (d, d) projection, best direction first, and its (d,) eigenvalues. They sum to 1,
    less the share of pairs in which a class has no pixel on its own side.
    """
    sphere = whitening(statistics.means.mean(axis=0), statistics.covariances.mean(axis=0))
    white = statistics.projected(sphere)
    classes = [
        _Class.of(sphere(pixels), mean, covariance)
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


def _side(own: _Class, other: _Class, cut: float) -> _Side:
    """The typical pixels of a class that the two-class rule gets right."""
    pulls, to_other = _pulls(own.pixels, other.mean, other.precision)
    heights = own.distances - to_other + own.log_determinant - other.log_determinant
    right = np.flatnonzero(heights < -1e-9)  # identical classes differ by rounding alone
    kept = right[_within(own.distances[right], cut)]
    return _Side(own.pixels[kept], heights[kept], 2 * (own.pulls - pulls)[kept], to_other[kept])


def _pulls(
    pixels: np.ndarray, mean: np.ndarray, precision: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """S^-1 (x - m) for each pixel, and its squared Mahalanobis distance."""
    gaps = pixels - mean
    pulls = gaps @ precision
    return pulls, np.einsum("pd,pd->p", gaps, pulls)


def _within(distances: np.ndarray, cut: float) -> np.ndarray:
    """Indices of the distances under the cut, or of the few smallest if there are too few."""
    count = max(np.count_nonzero(distances < cut), FEWEST_PIXELS)
    return np.argsort(distances, kind="stable")[:count]


def _normals(start: _Side, end: _Side, cut: float) -> np.ndarray:
    """(n, d) unit normals to the boundary, one for each of the n pixels of `start`.

    Each pixel x is joined to the nearest pixel y of `end` that is not far from x's class. Along
    x + t (y - x), h is height + slope t + curve t², which has one root between 0 and 1. The
    gradient of h is linear in x, so at the root it is a mix of the gradients at x and y.
    """
    partners = _within(end.to_other, cut)
    nearest = partners[squared_distances(start.pixels, end.pixels[partners]).argmin(axis=1)]
    # `end` measures h from its own side, so its heights and slopes change sign here.
    slope = (start.slopes * (end.pixels[nearest] - start.pixels)).sum(axis=1)
    curve = -end.heights[nearest] - start.heights - slope
    root = np.sqrt(np.maximum(slope**2 - 4 * curve * start.heights, 0))
    # This form of the quadratic formula holds for a flat boundary too, where curve is 0.
    t = (-2 * start.heights / (slope + root))[:, None]
    normals = (1 - t) * start.slopes - t * end.slopes[nearest]
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)
