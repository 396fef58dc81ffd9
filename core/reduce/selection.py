"""Choosing a subset of features by the average Bhattacharyya distance between classes.

Jimenez and Landgrebe (1994, section IV) take this step after each of their reductions. The
constants are our own.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb

import numpy as np

from ..monitor import SILENT, Monitor
from ..numerics.blas import pieces
from ..numerics.geometry import spreads
from ..numerics.projection import Projection
from ..numerics.statistics import ClassStatistics
from ..options import Options
from ..samples import Samples
from .extraction import Extraction, statistics_of

# Added to every variance, as a share of the pooled one, so that a copied band adds nothing.
RIDGE = 1e-7
# With no count given: the most features, and the share of the distance that may be forgone.
MOST_FEATURES = 30
FORGONE_SHARE = 0.05
# The search is exhaustive while it stays within both limits: on the calls of `best_addition`,
# and on the covariance values that they read in all.
EXHAUSTIVE_STEPS = 2000
EXHAUSTIVE_VALUES = 2e7
# Past this size, taking features back out costs much and changes little.
FLOATING_SIZE = 40


def extract(samples: Samples, options: Options, monitor: Monitor) -> Extraction:
    statistics = statistics_of(samples, options.covariance, monitor)
    selected = select_features(statistics, options.n_features, monitor)
    step = Projection.linear(np.eye(samples.spectra.shape[1])[:, selected])
    return Extraction.of(step, samples, selected)


def select_features(
    statistics: ClassStatistics, count: int, monitor: Monitor = SILENT
) -> tuple[int, ...]:
    """The `count` features that separate the classes best, in ascending order.

    The search is exhaustive where that is cheap, else floating (Pudil et al. 1994). A count of
    0 stops where more features add little. Only covariances of subsets are inverted; a class
    with too few pixels even for those is given the pooled covariance.
    """
    size = statistics.means.shape[1]
    if count >= size:
        return tuple(range(size))
    index = _AverageDistance(statistics, count or min(size, MOST_FEATURES), monitor)
    count = count or _useful_count(index, float(np.median(statistics.counts)))
    steps = comb(size - 1, count - 1)
    cheap = steps <= min(EXHAUSTIVE_STEPS, EXHAUSTIVE_VALUES / (index.n_terms * count * size))
    return tuple(sorted(_exhaustive(index, count) if cheap else _floating(index, count)[count]))


def best_subsets(statistics: ClassStatistics, most: int, monitor: Monitor) -> dict[int, list[int]]:
    """By size, the best subset that one floating search finds on its way to `most` features."""
    size = statistics.means.shape[1]
    found = _floating(_AverageDistance(statistics, most, monitor), min(most, size - 1))
    return {**found, size: list(range(size))}


class _AverageDistance:
    """The index, and what it becomes with each feature added or removed.

    For classes i and j, with g = m_i - m_j and S = (S_i + S_j) / 2 on the subset's features, let

        T_ij = g' S^-1 g / 8 + ln|S| / 2

    Their Bhattacharyya distance is T_ij - (T_ii + T_jj) / 2. So its mean over the pairs of c
    classes is one weighted sum of terms: 2 / (c (c - 1)) for each i < j, and -1 / c for each i = j.

    largest : the size of subset for which a class's own covariance must be invertible.

    In the subscripts of `einsum`, t is a term, k and j are chosen features, and d is any feature.
    """

    def __init__(self, statistics: ClassStatistics, largest: int, monitor: Monitor) -> None:
        scale = spreads(statistics)
        n_classes, self.size = statistics.means.shape
        enough = (statistics.counts > largest + 1)[:, None, None]
        covariances = np.where(enough, statistics.covariances, statistics.pooled)
        self._halves = (covariances / np.outer(scale, scale) + RIDGE * np.eye(self.size)) / 2
        self._means = statistics.means / scale
        self._first, self._second = np.triu_indices(n_classes)
        self._weights = np.where(self._first == self._second, -1, 2 / (n_classes - 1)) / n_classes
        self._monitor = monitor
        self.n_terms = len(self._weights)

    def best_addition(self, subset: Sequence[int]) -> tuple[float, list[int]]:
        """The index of the best subset with one more feature, and that subset.

        Regress a new feature on the chosen ones. If v is the variance and u the gap that this
        leaves unexplained, T grows by u² / (8 v) + ln(v) / 2. One inverse so serves all candidates.
        """
        totals, chosen = np.zeros(self.size), list(subset)
        for weights, gaps, rows, variances in self._terms(chosen):
            slopes = np.linalg.inv(rows[..., chosen]) @ rows
            left = np.maximum(variances - np.einsum("tkd,tkd->td", rows, slopes), RIDGE)
            unexplained = gaps - np.einsum("tk,tkd->td", gaps[:, chosen], slopes)
            totals += weights @ _distance(gaps[:, chosen], rows[..., chosen])
            totals += weights @ (unexplained**2 / left / 8 + np.log(left) / 2)
        totals[chosen] = -np.inf
        best = _first_best(totals)
        return totals[best], [*chosen, best]

    def best_removal(self, subset: list[int]) -> tuple[float, list[int]]:
        """The index of the best subset with one feature fewer, and that subset.

        With P = S^-1, T falls by (P g)_k² / (8 P_kk) - ln(P_kk) / 2 when feature k is taken out.
        """
        totals = np.zeros(len(subset))
        for weights, gaps, rows, _ in self._terms(subset):
            inverses = np.linalg.inv(rows[..., subset])
            pulls = np.einsum("tk,tkj->tj", gaps[:, subset], inverses)
            precisions = np.einsum("tkk->tk", inverses)
            totals += weights @ _distance(gaps[:, subset], rows[..., subset])
            totals -= weights @ (pulls**2 / precisions / 8 - np.log(precisions) / 2)
        best = _first_best(totals)
        return totals[best], subset[:best] + subset[best + 1 :]

    def _terms(self, subset: list[int]) -> Iterator[tuple[np.ndarray, ...]]:
        """The terms, t at a time, for a subset of k among d features.

        Yields weights (t,), g (t, d), the subset's rows of S (t, k, d) and its diagonal (t, d).
        """
        rows, variances = self._halves[:, subset], np.einsum("cdd->cd", self._halves)
        for piece in pieces(self.n_terms, (len(subset) + 1) * self.size):
            self._monitor.check()
            first, second = self._first[piece], self._second[piece]
            yield (
                self._weights[piece],
                self._means[first] - self._means[second],
                rows[first] + rows[second],
                variances[first] + variances[second],
            )


def _distance(gaps: np.ndarray, covariances: np.ndarray) -> np.ndarray:
    """T, (terms,), from (terms, k) gaps and (terms, k, k) covariances."""
    pulls = np.linalg.solve(covariances, gaps[..., None])[..., 0]
    return (gaps * pulls).sum(axis=1) / 8 + np.linalg.slogdet(covariances)[1] / 2


def _clearly_below(value: float) -> float:
    """What is smaller than this differs by more than rounding, which changes with the unit."""
    return value - 1e-7 * (1 + abs(value))


def _first_best(totals: np.ndarray) -> int:
    """The first of the totals that equal the largest but for rounding."""
    return int(np.argmax(totals >= _clearly_below(totals.max())))


def _useful_count(index: _AverageDistance, class_size: float) -> int:
    """The fewest features of a forward search that give nearly all the distance beyond chance.

    Each estimated parameter adds about 1 / (4 n) to the distance between two samples of n
    pixels from one class. The best of many candidates adds more, with their logarithm. The
    whole path is searched, since correlated bands often gain little until several are in.
    """
    sizes = np.arange(1, min(index.size, MOST_FEATURES) + 1)
    values, subset = np.empty(len(sizes)), list[int]()
    for size in sizes:
        values[size - 1], subset = index.best_addition(subset)
    # The k-th feature brings k + 1 parameters: a mean, a variance and k - 1 covariances.
    real = values - np.cumsum(sizes + 1) / (4 * class_size) * (1 + np.log(index.size) / 4)
    return int(sizes[np.argmax(real >= real.max() - FORGONE_SHARE * abs(real.max()))])


def _exhaustive(index: _AverageDistance, count: int) -> list[int]:
    """The best of all subsets: every choice of `count` - 1 features, with its best addition."""
    best_value, best = -np.inf, []
    for start in combinations(range(index.size - 1), count - 1):
        value, subset = index.best_addition(start)
        if best_value < _clearly_below(value):
            best_value, best = value, subset
    return best


def _floating(index: _AverageDistance, count: int) -> dict[int, list[int]]:
    """Add the best feature, then drop features while that beats the best set of that size."""
    records: dict[int, tuple[float, list[int]]] = {}
    subset: list[int] = []
    while len(subset) <= count:  # one too many gives the last size a chance to improve
        value, subset = index.best_addition(subset)
        if len(subset) not in records or records[len(subset)][0] < _clearly_below(value):
            records[len(subset)] = value, subset
        subset = records[len(subset)][1]
        while 2 < len(subset) <= FLOATING_SIZE:
            value, fewer = index.best_removal(subset)
            if records[len(fewer)][0] >= _clearly_below(value):
                break
            records[len(fewer)], subset = (value, fewer), fewer
    return {size: best for size, (_, best) in records.items()}
