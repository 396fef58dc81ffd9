"""Parametric projection pursuit (Jimenez and Landgrebe 1994, section III).

Spectra are projected by a (bands, groups) matrix A. Each column weighs one group of adjacent bands
and is 0 elsewhere. An index scores A, and `pursue` finds the weights that score best.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import lazy_scipy as scipy
from ..errors import SingularCovariance
from ..monitor import SILENT, Monitor
from .entropy import negative_entropy
from .grouping import membership

# From a (bands, groups) matrix to a value to maximise and its gradient in the matrix.
Index = Callable[[np.ndarray], "tuple[float, np.ndarray]"]

# Our addition to each distance, so that a hopeless pair of classes cannot claim all the attention.
FLOOR = 0.1

# The index, and the two factors of its gradient: for the (classes, groups) means, and for each
# covariance times the matrix.
Terms = tuple[float, np.ndarray, np.ndarray]


@dataclass(frozen=True)
class BhattacharyyaIndex:
    """The log of a power mean of all pairs' Bhattacharyya distances in the projected space.

    For classes i and j, with g = m_i - m_j, S_i = A' C_i A and S = (S_i + S_j) / 2:

        B = g' A S^-1 A' g / 8 + ln(|S| / sqrt(|S_i| |S_j|)) / 2
        index = ln(mean over pairs of (B + FLOOR) ^ power) / power

    The paper takes the average or the minimum of B. A power mean spans both, and has a gradient.

    means : (classes, bands) the m_i.
    covariances : the C_i, (classes, bands, bands), or (1, bands, bands) if shared. They may be
        singular, since only their projections are inverted.
    power : 1 gives the average; the further below 0, the closer to the minimum.
    """

    means: np.ndarray
    covariances: np.ndarray
    power: float

    @cached_property
    def _pairs(self) -> tuple[np.ndarray, ...]:
        return np.triu_indices(len(self.means), 1)

    def __call__(self, matrix: np.ndarray) -> tuple[float, np.ndarray]:
        """The index of a (bands, groups) matrix, and its gradient, of the same shape."""
        half_projected = self.covariances @ matrix
        own, means = matrix.T @ half_projected, self.means @ matrix
        terms = self._shared_terms if len(own) == 1 else self._own_terms
        value, pulls, factors = terms(means, own)
        return value, self.means.T @ pulls + (half_projected @ factors).sum(axis=0)

    def _summary(self, distances: np.ndarray) -> tuple[float, np.ndarray]:
        """The index of the pairs' distances, and its slope in each of them."""
        logs = self.power * np.log(distances + FLOOR)
        shares = np.exp(logs - logs.max())  # the largest is taken out, against overflow
        value = (logs.max() + np.log(shares.mean())) / self.power
        return float(value), shares / shares.sum() / (distances + FLOOR)

    def _own_terms(self, means: np.ndarray, own: np.ndarray) -> Terms:
        """With v = S^-1 A' g, a pair's distance changes by g v' / 4, and for each of its two
        classes by C A (S^-1 - (A' C A)^-1 - v v' / 4) / 2, where C is the class's covariance.
        """
        first, second = self._pairs
        average, gaps = (own[first] + own[second]) / 2, means[first] - means[second]
        inverse, own_logs = np.linalg.inv(average), np.linalg.slogdet(own)[1]
        solved = (inverse @ gaps[..., None])[..., 0]
        spread = np.linalg.slogdet(average)[1] - (own_logs[first] + own_logs[second]) / 2
        value, slopes = self._summary((gaps * solved).sum(axis=1) / 8 + spread / 2)

        classes = np.arange(len(own))[:, None]
        # (classes, pairs): a pair's slope, signed by the side of it that the class is on.
        signed = slopes * ((classes == first).astype(float) - (classes == second))
        weights = np.abs(signed)
        factors = np.tensordot(weights, inverse, 1) - (weights[:, None] * solved.T) @ solved / 4
        factors -= weights.sum(axis=1)[:, None, None] * np.linalg.inv(own)
        return value, signed @ solved / 4, factors / 2

    def _shared_terms(self, means: np.ndarray, own: np.ndarray) -> Terms:
        """One covariance leaves only the mean terms, which need no arithmetic for each pair."""
        means = means - means.mean(axis=0)
        solved = np.linalg.solve(own[0], means.T).T
        products = means @ solved.T
        squares = products.diagonal()
        value, slopes = self._summary((squares[:, None] + squares - 2 * products)[self._pairs] / 8)
        weights = np.zeros(products.shape)
        weights[self._pairs] = slopes
        weights += weights.T
        pulls = (weights.sum(axis=1)[:, None] * solved - weights @ solved) / 4
        return value, pulls, -(solved.T @ pulls)[None]


@dataclass(frozen=True)
class EntropyIndex:
    """The negative entropy of the projected (pixels, bands) spectra. It uses no labels."""

    spectra: np.ndarray

    def __call__(self, matrix: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = negative_entropy(self.spectra @ matrix)
        return value, self.spectra.T @ gradient


def pursue(
    index: Index,
    edges: tuple[int, ...],
    penalty: float,
    steps: int,
    monitor: Monitor = SILENT,
) -> np.ndarray:
    """The (bands, groups) weights that maximise the index, from a start at the plain averages.

    L-BFGS takes at most `steps` steps from w = 1, over all the bands' weights w at once, to lower

        penalty * (mean over groups of the group's mean of (w - 1)²) - index(A)

    The penalty is our addition to the paper, whose index alone overfits few pixels. Each group's
    absolute weights are then scaled to sum to 1, so features keep the unit of the bands.

    edges : the groups + 1 band indices that bound the groups.
    """
    members = membership(edges)
    stiffness = penalty * members @ (1 / members.sum(axis=0)) / members.shape[1]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        monitor.check()
        try:
            value, gradient = index(members * weights[:, None])
        except np.linalg.LinAlgError as error:  # with fewer pixels than bands, B has no bound
            raise SingularCovariance(
                "Projection pursuit found weights under which a class does not vary, since it has "
                "too few pixels: set COVARIANCE=auto, or lower N_GROUPS."
            ) from error
        pull = stiffness * (weights - 1)
        return pull @ (weights - 1) - value, 2 * pull - (gradient * members).sum(axis=1)

    found = scipy.optimize.minimize(
        loss, np.ones(len(members)), jac=True, method="L-BFGS-B", options={"maxiter": steps}
    )
    matrix = members * found.x[:, None]
    return matrix / np.abs(matrix).sum(axis=0)
