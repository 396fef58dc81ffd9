"""The leave-one-out covariance estimate, LOOC (Hoffbeck and Landgrebe 1996)."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..monitor import SILENT, Monitor
from ..samples import thinned
from .geometry import spreads, whitening
from .statistics import ClassStatistics, class_statistics

# Shares of the later anchor. The likelihood changes fastest near a singular anchor.
_ENDS = (0.0, 0.001, 0.003, 0.01, 0.02)
SHARES = (*_ENDS, *(step / 20 for step in range(1, 20)), *(1 - end for end in _ENDS))
# Added to every variance, as a share of the pooled one, so that copied bands do no harm.
RIDGE = 1e-8
SCORED_PIXELS = 1000


class Anchor(NamedTuple):
    """A covariance that becomes `grown - loss v v'` without the pixel at v from its mean."""

    covariance: np.ndarray
    grown: np.ndarray
    loss: float


def leave_one_out_covariances(
    features: np.ndarray, labels: np.ndarray, monitor: Monitor = SILENT
) -> ClassStatistics:
    """Positive definite statistics of (pixels, d) features, for classes of any size.

    Each class takes the point on the path diag(own) - own - pooled - diag(pooled) under which
    its pixels, left out one at a time, are likeliest. Under three pixels there is nothing to
    leave out, and the class takes the pooled covariance, drawn a little towards its diagonal.
    """
    statistics = class_statistics(features, labels)
    scale = spreads(statistics)
    units = np.outer(scale, scale)
    pooled, freedom = statistics.pooled / units, len(labels) - len(statistics.counts)
    covariances = np.empty_like(statistics.covariances)
    for label, count in enumerate(statistics.counts):
        monitor.check()
        if count < 3:
            share = len(scale) / (len(scale) + freedom)
            covariances[label] = (1 - share) * pooled + share * np.eye(len(scale))
            continue
        members = features[thinned(np.flatnonzero(labels == label), SCORED_PIXELS)]
        path = _path(statistics.covariances[label] / units, count, pooled, freedom)
        covariances[label] = _likeliest(path, (members - statistics.means[label]) / scale, count)
    return replace(statistics, covariances=covariances * units)


def _path(own: np.ndarray, count: int, pooled: np.ndarray, freedom: int) -> list[Anchor]:
    """The four anchors, in units of the pooled spread. Diagonals stay as they are."""
    identity = np.eye(len(own))

    def full(covariance: np.ndarray, degrees: int) -> Anchor:
        grown = covariance * degrees / (degrees - 1)
        loss = count / (count - 1) / (degrees - 1)
        return Anchor(covariance + RIDGE * identity, grown + RIDGE * identity, loss)

    variances = np.diag(own)
    diagonal = np.diag(np.where(variances > RIDGE, variances, 1))
    return [
        Anchor(diagonal, diagonal, 0),
        full(own, count - 1),
        full(pooled, freedom),
        Anchor(identity, identity, 0),
    ]


def _likeliest(path: list[Anchor], deviations: np.ndarray, count: int) -> np.ndarray:
    """The best mixture of two neighbouring anchors."""
    costs = np.array([_costs(path[leg], path[leg + 1], deviations, count) for leg in range(3)])
    leg, step = divmod(int(costs.argmin()), len(SHARES))
    return (1 - SHARES[step]) * path[leg].covariance + SHARES[step] * path[leg + 1].covariance


def _costs(start: Anchor, end: Anchor, deviations: np.ndarray, count: int) -> np.ndarray:
    """Mean of -2 ln likelihood of the left-out pixels, for each of `SHARES`.

    One basis makes both anchors diagonal, and with them every mixture; leaving out a pixel
    is then a rank-one change with a closed form.
    """
    shares = np.array(SHARES)
    both = start.grown + end.grown
    whitener = whitening(np.zeros(len(both)), both).matrix
    values, vectors = np.linalg.eigh(whitener.T @ end.grown @ whitener)
    variances = np.outer(1 - values, 1 - shares) + np.outer(values, shares)
    variances = np.maximum(variances, np.finfo(float).eps)
    distances = np.square(deviations @ (whitener @ vectors)) @ (1 / variances)
    left = 1 - ((1 - shares) * start.loss + shares * end.loss) * distances
    left = np.maximum(left, np.finfo(float).eps)
    own = np.log(left) + (count / (count - 1)) ** 2 * distances / left
    return np.linalg.slogdet(both)[1] + np.log(variances).sum(axis=0) + own.mean(axis=0)
