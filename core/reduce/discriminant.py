"""Fisher's discriminant analysis, DA: the directions in which class means lie furthest apart."""

from __future__ import annotations

import numpy as np

from ..monitor import Monitor
from ..numerics.geometry import ROUNDING, leading_axes, spreads
from ..numerics.projection import Projection
from ..numerics.statistics import ClassStatistics
from ..options import Options
from ..samples import Samples
from .extraction import Extraction, statistics_of


def extract(samples: Samples, options: Options, monitor: Monitor) -> Extraction:
    covariance = "pooled" if options.covariance == "auto" else options.covariance
    axes = discriminant_features(statistics_of(samples, covariance, monitor))[0]
    return Extraction.of(axes.first(options.n_features or axes.n_outputs), samples)


def discriminant_features(statistics: ClassStatistics) -> tuple[Projection, np.ndarray]:
    """The leading eigenvectors of Sw^-1 Sb, where the c classes weigh the same:

        Sw = sum of S_i / c
        Sb = sum of (m_i - m)(m_i - m)' / c, with m the mean of the class means m_i

    This is MultiSpec's definition with equal class weights. It is solved by whitening Sw and taking
    the principal axes of the whitened means. A singular Sw is pseudo-inverted.

    Returns a (d, k) projection that takes m to 0, and its (k,) eigenvalues: the ratios of variance
    between classes to variance within them. k is c - 1, or the rank of Sw if that is less.
    """
    whiten = _whitener(statistics.covariances.mean(axis=0), spreads(statistics))
    centre = statistics.means.mean(axis=0)
    means = (statistics.means - centre) @ whiten
    axes, ratios = leading_axes(means.T @ means / len(means))
    count = len(means) - 1
    matrix = whiten @ axes.matrix[:, :count]
    return Projection(matrix, -centre @ matrix), ratios[:count]


def _whitener(covariance: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """W, (d, rank), with W W' the pseudo-inverse of the (d, d) covariance.

    scale : (d,) each feature's spread. If nothing varies, W only divides by it.
    """
    variances, axes = np.linalg.eigh(covariance / np.outer(scale, scale))
    kept = variances > ROUNDING
    if not kept.any():
        return np.diag(1 / scale)
    whiten = axes[:, kept] / np.sqrt(variances[kept]) / scale[:, None]
    # Scaling finds the rank whatever the units, but the pseudo-inverse stays in the data's span.
    span = np.linalg.qr(axes[:, kept] * scale[:, None])[0]
    return whiten if kept.all() else span @ (span.T @ whiten)
