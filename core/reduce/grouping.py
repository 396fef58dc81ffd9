"""Groups of adjacent bands. `edges` are their bounds, from 0 to the number of bands."""

from __future__ import annotations

import numpy as np

from ..monitor import SILENT, Monitor
from ..numerics.geometry import total_spreads
from ..numerics.statistics import ClassStatistics

STARTING_GROUPS = 14
NARROWEST = 2
# The least gain in the log of the distances that earns a split. A merge may lose a quarter of it.
LEAST_GAIN = 0.005
# A step in wavelength this many times the usual one is a gap.
GAP = 1.8
# The signals of adjacent bands of a spectrum correlate above 0.9.
ALIKE = 0.7
# A band is worth a group of its own if the classes explain this share of its variance, and chance
# would not do so within this many standard errors. Its neighbour is given as much signal.
EXPLAINED, ERRORS = 0.3, 5
# Each break costs a feature, and the later steps want few.
MOST_BREAKS = 47


def equal_groups(n_bands: int, n_groups: int) -> tuple[int, ...]:
    """Edges of groups whose sizes differ by one band at most."""
    return tuple(int(edge) for edge in np.arange(n_groups + 1) * n_bands // n_groups)


def membership(edges: tuple[int, ...]) -> np.ndarray:
    """(bands, groups), 1 where a band is in a group."""
    return np.repeat(np.eye(len(edges) - 1), np.diff(edges), axis=0)


def gap_edges(n_bands: int, wavelengths: np.ndarray | None) -> tuple[int, ...]:
    """Edges of the runs of bands that have no gap in their wavelengths."""
    if wavelengths is None or n_bands < 3:
        return (0, n_bands)
    steps = np.abs(np.diff(wavelengths))
    nearby = np.lib.stride_tricks.sliding_window_view(np.pad(steps, 4, mode="reflect"), 9)
    usual = np.maximum(np.median(nearby, axis=1), np.median(steps))
    return (0, *(int(step) + 1 for step in np.flatnonzero(steps > GAP * usual)), n_bands)


def unlike_edges(statistics: ClassStatistics) -> tuple[int, ...]:
    """The edges between adjacent bands that measure different things, as height and colour do.

    One of the two tells the classes apart, and they correlate less than noise can account for.
    Noise lowers a correlation by the root of each band's share of signal (Spearman's
    attenuation). That share is at least what the classes, or a neighbour, explain of the band.
    """
    n_pixels, n_classes = statistics.counts.sum(), len(statistics.counts)
    shares = statistics.counts / n_pixels
    standard = statistics.rescaled(shares @ statistics.means, total_spreads(statistics))
    means, pooled = standard.means, standard.pooled
    between = shares @ np.square(means)
    correlations = shares @ (means[:, 1:] * means[:, :-1]) + pooled.diagonal(1)
    by_neighbours = np.pad(np.square(correlations), 1)
    signal = np.max([between, by_neighbours[1:], by_neighbours[:-1]], axis=0).clip(EXPLAINED)
    # By chance alone, n between / within is chi-square with one fewer degree than the classes.
    chance = (n_classes - 1 + ERRORS * np.sqrt(2 * (n_classes - 1))) / n_pixels
    telling = between * (between > np.maximum(chance * pooled.diagonal(), EXPLAINED))
    at_stake = np.maximum(telling[1:], telling[:-1])
    at_stake *= correlations < ALIKE * np.sqrt(signal[1:] * signal[:-1])
    clearest = np.argsort(-at_stake, kind="stable")[: min(np.count_nonzero(at_stake), MOST_BREAKS)]
    return tuple(sorted((clearest + 1).tolist()))


class HeldOutDistance:
    """How well group averages separate the classes, by two independent halves of the pixels.

    A pair's distance is g1' S^-1 g2 / 8, with one gap between its means from each half. Their
    errors are independent, so chance differences earn nothing on average.
    """

    def __init__(self, halves: tuple[np.ndarray, np.ndarray], covariance: np.ndarray) -> None:
        # Sums of bands up to each edge span the same space as the groups' averages.
        self._halves = [(means - means.mean(axis=0)).cumsum(axis=1) for means in halves]
        self._covariance = covariance.cumsum(axis=0).cumsum(axis=1)
        self._pairs = np.triu_indices(len(halves[0]), 1)

    def __call__(self, edges: tuple[int, ...]) -> float:
        ends = np.array(edges[1:]) - 1
        one, other = (means[:, ends] for means in self._halves)
        products = one @ np.linalg.solve(self._covariance[ends[:, None], ends], other.T)
        own = products.diagonal()
        distances = (own[:, None] + own - products - products.T)[self._pairs] / 8
        return float(np.log(np.maximum(distances, 0) + 0.1).mean())


def find_groups(
    merit: HeldOutDistance, runs: tuple[int, ...], most: int, monitor: Monitor = SILENT
) -> tuple[int, ...]:
    """Halve groups while that pays, up to `most`, then merge those that add nothing.

    No group spans two `runs`.
    """
    edges = _divided(runs, max(min(STARTING_GROUPS, most - len(runs) + 2), 1))
    fewest = len(edges)
    while len(edges) <= most and (finer := _splits(edges)):
        monitor.check()
        if merit(best := max(finer, key=merit)) < merit(edges) + LEAST_GAIN:
            break
        edges = best
    while len(edges) > fewest:
        monitor.check()
        coarser = [tuple(e for e in edges if e != gone) for gone in edges if gone not in runs]
        if merit(best := max(coarser, key=merit)) < merit(edges) - LEAST_GAIN / 4:
            break
        edges = best
    return edges


def _divided(runs: tuple[int, ...], count: int) -> tuple[int, ...]:
    """About `count` groups of like size within the runs."""
    edges = [0]
    for start, stop in zip(runs, runs[1:]):
        share = int(np.clip(round(count * (stop - start) / runs[-1]), 1, stop - start))
        edges += [start + edge for edge in equal_groups(stop - start, share)[1:]]
    return tuple(edges)


def _splits(edges: tuple[int, ...]) -> list[tuple[int, ...]]:
    return [
        (*edges[:after], (start + stop) // 2, *edges[after:])
        for after, (start, stop) in enumerate(zip(edges, edges[1:]), 1)
        if stop - start >= 2 * NARROWEST
    ]
