"""The leave-one-out covariance estimate, LOOC (Hoffbeck and Landgrebe 1996).

The mixtures follow MultiSpec's definition. The grid of shares is ours, and the common covariance
is pooled by degrees of freedom, so that a tiny class cannot distort the others.
"""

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
# Our cap on the work: the most pixels of a class that are left out in turn.
SCORED_PIXELS = 1000


class Anchor(NamedTuple):
    """A (d, d) covariance that becomes `grown - loss v v'` without the pixel at v from its mean.

    For a covariance S with f degrees of freedom, and a pixel from a class of n,
    grown = S f / (f - 1) and loss = n / ((n - 1)(f - 1)).
    """

    covariance: np.ndarray
    grown: np.ndarray
    loss: float


def leave_one_out_covariances(
    features: np.ndarray, labels: np.ndarray, monitor: Monitor = SILENT
) -> ClassStatistics:
    """Positive definite statistics, for classes of any size.

    Each class takes the mixture (1 - a) P + a Q under which its pixels, left out one at a time,
    are likeliest. P and Q are neighbours on the path diag(own), own, pooled, diag(pooled). Under
    three pixels there is nothing to leave out, and the class takes the pooled covariance, drawn a
    little towards its diagonal.

    features : (pixels, d)
    labels : (pixels,) class indices.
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
    """The four anchors, in units of the pooled spread. The diagonal ones are never re-estimated."""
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
    """(shares,) the mean of -2 ln likelihood of the left-out pixels, less a constant.

    deviations : (pixels, d) the v, from the mean of their class of `count` = n pixels.

    Let G and l be the mixture's `grown` and `loss`, and q = v' G^-1 v. A pixel lies at
    v n / (n - 1) from the mean of the others, and leaving it out is a rank-one change, so it costs

        ln|G| + ln(1 - l q) + (n / (n - 1))² q / (1 - l q)

    One basis makes both anchors diagonal, and with them every mixture, so no G is inverted.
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
