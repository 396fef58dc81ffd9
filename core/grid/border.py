"""The large regions of some kind of pixel that are joined to an image's edge."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .components import components
from .runs import count_up

# A region is large if it lines the edge for this share of the image's shorter side, as a sliver
# does, or covers this share of the image. Both are set well above what a building takes.
EDGE_SHARE, AREA_SHARE = 0.5, 0.05
# Each time this many more runs are held (1 MB), those of finished inner regions are dropped.
RUNS_BETWEEN_PRUNINGS = 2**16


class Border(NamedTuple):
    """Runs of pixels along rows, in order, from `starts` up to `stops`.

    A pixel's number is `row * (columns + 1) + column`, so runs of two rows never meet.
    """

    shape: tuple[int, int]
    starts: np.ndarray
    stops: np.ndarray

    @property
    def n_pixels(self) -> int:
        return int((self.stops - self.starts).sum())

    def holds(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        numbers = rows.astype(np.int64) * (self.shape[1] + 1) + columns
        begun, ended = (np.searchsorted(e, numbers, "right") for e in (self.starts, self.stops))
        return np.asarray(begun > ended)

    def inner_ends(self) -> np.ndarray:
        """(n, 2) rows and columns at which runs end, other than at the image's sides."""
        rows, columns = np.divmod(np.sort(np.r_[self.starts, self.stops]), self.shape[1] + 1)
        return np.column_stack([rows, columns])[(columns > 0) & (columns < self.shape[1])]

    def take(self, chosen: np.ndarray) -> Border:
        return Border(self.shape, self.starts[chosen], self.stops[chosen])


def find_border(strips: Iterable[np.ndarray], shape: tuple[int, int]) -> Border:
    """From a boolean image, given from the top as strips of whole rows.

    If any region is large, those in the corners count too: a tilted swath may leave a small one.
    """
    height, width = shape
    runs = Border(shape, np.empty(0, np.int64), np.empty(0, np.int64))
    done, most = 0, RUNS_BETWEEN_PRUNINGS
    for strip in strips:
        changes = np.flatnonzero(np.diff(strip, axis=1, prepend=False, append=False))
        ends = changes.astype(np.int64) + done * (width + 1)
        runs = Border(shape, np.r_[runs.starts, ends[::2]], np.r_[runs.stops, ends[1::2]])
        done += len(strip)
        if len(runs.starts) > most:
            may_grow = runs.starts >= (done - 1) * (width + 1)
            runs = runs.take(_totals(_regions(runs), _on_edge(runs) + may_grow) > 0)
            most = len(runs.starts) + RUNS_BETWEEN_PRUNINGS

    regions = _regions(runs)
    edge, area = _totals(regions, _on_edge(runs)), _totals(regions, runs.stops - runs.starts)
    large = (edge >= EDGE_SHARE * min(shape)) | ((edge > 0) & (area >= AREA_SHARE * height * width))
    at_end, sides = _touches(runs)
    return runs.take(large | (large.any() & (_totals(regions, at_end * sides) > 0)))


def _touches(runs: Border) -> tuple[np.ndarray, np.ndarray]:
    """Whether each run is in the first or last row, and how many of the two sides it reaches."""
    height, width = runs.shape
    rows, columns = np.divmod(runs.starts, width + 1)
    sides = (columns == 0).astype(int) + (runs.stops % (width + 1) == width)
    return (rows == 0) | (rows == height - 1), sides


def _on_edge(runs: Border) -> np.ndarray:
    """How many pixels of each run lie on the image's edge."""
    at_end, sides = _touches(runs)
    return np.where(at_end, runs.stops - runs.starts, sides)


def _totals(regions: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each run, the sum of `values` over its region."""
    return np.bincount(regions, values)[regions]


def _regions(runs: Border) -> np.ndarray:
    """For each run, a number that it shares with the runs that it is joined to, side to side."""
    step = runs.shape[1] + 1
    first_below = np.searchsorted(runs.stops, runs.starts + step, "right")
    upper, nth = count_up(np.searchsorted(runs.starts, runs.stops + step) - first_below)
    return components(np.array([upper, first_below[upper] + nth]), len(first_below))
