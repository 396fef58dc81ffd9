"""Nonparametric weighted feature extraction, NWFE (Kuo and Landgrebe 2004).

Scatter is measured from each pixel to its local mean in every class, so pixels near a boundary
count most, and there can be more features than classes. The steps follow MultiSpec's definition,
except in the unit of distance and in the weight of a copied pixel.
"""

from __future__ import annotations

import numpy as np

from ..monitor import SILENT, Monitor
from ..numerics.geometry import leading_axes, spreads, squared_distances, whitening
from ..numerics.projection import Projection
from ..numerics.statistics import class_statistics
from ..options import Options
from ..samples import Samples, thinned_classes
from .extraction import Extraction, keep_leading

# In standard deviations. Closer pixels are copies of one another.
COINCIDENT = 1e-4


def extract(samples: Samples, options: Options, monitor: Monitor) -> Extraction:
    axes, eigenvalues = nonparametric_features(samples.spectra, samples.labels, monitor)
    return keep_leading(axes, eigenvalues, samples, options)


def nonparametric_features(
    features: np.ndarray, labels: np.ndarray, monitor: Monitor = SILENT
) -> tuple[Projection, np.ndarray]:
    """The eigenvectors of Sw^-1 Sb, from the local scatters T_ij of c equally weighted classes:

        Sb = sum over i != j of T_ij / c
        Sw = sum of T_ii / c, then averaged with its own diagonal

    Distances are in within-class standard deviations, so the features' units do not matter.

    features : (pixels, d)
    labels : (pixels,) class indices.

    Returns a (d, d) projection, best direction first, and its (d,) eigenvalues.
    """
    statistics = class_statistics(features, labels)
    scale = spreads(statistics)
    standard = Projection.scaling(1 / scale, -statistics.means.mean(axis=0) / scale)
    classes = [standard(pixels) for pixels in thinned_classes(features, labels)]
    within, between = np.zeros((2, len(scale), len(scale)))
    for pixels in classes:
        for others in classes:
            monitor.check()
            scatter = _local_scatter(pixels, others) / len(classes)
            if others is pixels:
                within += scatter
            else:
                between += scatter
    variances = np.diag(within)
    # A feature that is constant within classes gets 2, which the averaging halves to 1.
    within = (within + np.diag(np.where(variances > COINCIDENT**2, variances, 2))) / 2
    sphere = whitening(np.zeros(len(scale)), within)
    axes, eigenvalues = leading_axes(sphere.matrix.T @ between @ sphere.matrix)
    return standard.then(sphere).then(axes), eigenvalues


def _local_scatter(pixels: np.ndarray, others: np.ndarray) -> np.ndarray:
    """T_ij, (d, d): the scatter of class i's (n, d) `pixels` about class j's (m, d) `others`.

    M(x) = mean of the others y, weighted by 1 / |x - y|
    T_ij = mean of (x - M(x))(x - M(x))' over the pixels x, weighted by 1 / |x - M(x)|
    """
    weights = _inverse_shares(np.sqrt(squared_distances(pixels, others)))
    gaps = pixels - weights @ others
    return (gaps.T * _inverse_shares(np.linalg.norm(gaps, axis=1))) @ gaps


def _inverse_shares(distances: np.ndarray) -> np.ndarray:
    """Weights in proportion to 1 / distance that sum to 1 along the last axis.

    A pixel and its copies get next to none, unless there is nothing else.
    """
    # A huge distance in place of an infinite one, so that a row of copies still sums to 1.
    weights = 1 / np.where(distances > COINCIDENT, distances, 1e30)
    return weights / weights.sum(axis=-1, keepdims=True)
