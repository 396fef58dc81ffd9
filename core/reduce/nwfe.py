"""Nonparametric weighted feature extraction, NWFE (Kuo and Landgrebe 2004)."""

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
    """All d directions, best first, and their eigenvalues.

    Scatter is measured from each pixel to its local mean in every class, so pixels near a
    boundary count most, and there can be more features than classes. Classes weigh equally.
    Distances are in within-class standard deviations, so the features' units do not matter.
    """
    statistics = class_statistics(features, labels)
    scale = spreads(statistics)
    standard = Projection.scaling(1 / scale, -statistics.means.mean(axis=0) / scale)
    classes = [standard(pixels) for pixels in thinned_classes(features, labels)]
    within, between = np.zeros((2, len(scale), len(scale)))
    for pixels in classes:
        for others in classes:
            monitor.check()
            total = within if others is pixels else between
            total += _local_scatter(pixels, others) / len(classes)
    variances = np.diag(within)
    within = (within + np.diag(np.where(variances > COINCIDENT**2, variances, 2))) / 2
    sphere = whitening(np.zeros(len(scale)), within)
    axes, eigenvalues = leading_axes(sphere.matrix.T @ between @ sphere.matrix)
    return standard.then(sphere).then(axes), eigenvalues


def _local_scatter(pixels: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Weighted scatter of pixels about their local means among `others`."""
    weights = _inverse_shares(np.sqrt(squared_distances(pixels, others)))
    gaps = pixels - weights @ others
    return (gaps.T * _inverse_shares(np.linalg.norm(gaps, axis=1))) @ gaps


def _inverse_shares(distances: np.ndarray) -> np.ndarray:
    """Weights in proportion to 1 / distance that sum to 1 along the last axis.

    A pixel and its copies get next to none, unless there is nothing else.
    """
    weights = 1 / np.where(distances > COINCIDENT, distances, 1e30)
    return weights / weights.sum(axis=-1, keepdims=True)
