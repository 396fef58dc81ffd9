"""The pixels under points, lines and polygons, as runs.

A rasteriser that burns an image keeps one shape a pixel. Runs keep every shape, which shows
overlaps and shapes that miss all pixel centres, and need no memory for the area inside.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..errors import HyperpursuitError
from ..monitor import Monitor
from .runs import Runs, count_up

MAX_CROSSINGS = 10_000_000
CROSSINGS_AT_ONCE = 500_000
# Positions are rounded, so that noise from reprojection cannot move them over a pixel's edge.
DECIMALS = 4


class Edges(NamedTuple):
    """Straight edges in pixel units, sorted by the shape that owns them. A point has no length.

    tails, heads : (edges, 2) row and column. The first pixel's centre is at (0.5, 0.5).
    """

    tails: np.ndarray
    heads: np.ndarray
    owners: np.ndarray

    @classmethod
    def of_paths(cls, vertices: np.ndarray, lengths: np.ndarray, owners: np.ndarray) -> Edges:
        """From paths of `lengths` vertices laid end to end. A ring repeats its first vertex.

        A shape with a vertex that is not finite is left out.
        """
        vertices = vertices.round(DECIMALS)
        heads = np.arange(1, len(vertices) + 1)
        heads[np.cumsum(lengths) - 1] -= 1
        paths, steps = count_up(lengths)
        broken = np.isin(owners, owners[paths][~np.isfinite(vertices).all(axis=1)])
        wanted = steps < np.where(broken, 0, np.maximum(lengths - 1, 1))[paths]
        return cls(vertices, vertices[heads], owners[paths]).take(wanted)

    def take(self, chosen: np.ndarray | slice) -> Edges:
        return Edges(self.tails[chosen], self.heads[chosen], self.owners[chosen])

    @property
    def row_range(self) -> np.ndarray:
        """(2, edges) the lowest and highest row position."""
        return np.sort([self.tails[:, 0], self.heads[:, 0]], axis=0)

    def columns_at(self, rows: np.ndarray) -> np.ndarray:
        """Where each edge, which must not lie along a row, is at its row position."""
        rise, run = (self.heads - self.tails).T
        return (self.tails[:, 1] + (rows - self.tails[:, 0]) * run / rise).round(DECIMALS)


def fill(edges: Edges, shape: tuple[int, int], monitor: Monitor) -> Runs:
    """The pixels whose centre is inside each polygon, by the even-odd rule.

    A centre on a boundary goes to the polygon on its right or below it, never to both sides.
    """
    height, width = shape
    found = []
    first, last = np.ceil(edges.row_range - 0.5)
    for crossing, rows in _crossings(edges, first, last, height, monitor):
        columns = np.ceil(crossing.columns_at(rows + 0.5) - 0.5).clip(0, width).astype(np.int64)
        order = np.lexsort((columns, rows, crossing.owners))
        pixels = (rows * width + columns)[order]
        runs = Runs(pixels[::2], pixels[1::2], crossing.owners[order][::2], width)
        found.append(runs.take(runs.lengths > 0))
    return Runs.joined(found)


def trace(edges: Edges, shape: tuple[int, int], monitor: Monitor) -> Runs:
    """The pixels that each line passes through, or that each point is in. Runs may overlap."""
    height, width = shape
    found = []
    for crossing, rows in _crossings(edges, *_cells(*edges.row_range), height, monitor):
        low, high = crossing.row_range
        ends = np.array([crossing.tails[:, 1], crossing.heads[:, 1]])
        sloped = high > low
        ends[:, sloped] = crossing.take(sloped).columns_at(
            np.clip([rows, rows + 1], low, high)[:, sloped]
        )
        left, right = np.clip(_cells(*np.sort(ends, axis=0)), 0, width).astype(np.int64)
        runs = Runs(rows * width + left, rows * width + right, crossing.owners, width)
        found.append(runs.take(runs.lengths > 0))
    return Runs.joined(found)


def _cells(low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first cell and the one past the last that a range enters; at least one."""
    return np.floor(low), np.maximum(np.ceil(high), np.floor(low) + 1)


def _crossings(
    edges: Edges, first: np.ndarray, last: np.ndarray, height: int, monitor: Monitor
) -> Iterator[tuple[Edges, np.ndarray]]:
    """Each edge once for each of its rows in the raster, in batches of whole shapes."""
    first, last = np.clip([first, last], 0, height).astype(np.int64)
    counts = last - first
    if counts.sum() > MAX_CROSSINGS:
        raise HyperpursuitError(
            f"The samples' outlines cross rows of pixels {counts.sum():,} times, and the limit "
            f"is {MAX_CROSSINGS:,}. Use fewer samples, or dissolve them by class."
        )
    full = np.searchsorted(
        np.cumsum(counts), range(CROSSINGS_AT_ONCE, counts.sum(), CROSSINGS_AT_ONCE)
    )
    cuts = [0, *np.searchsorted(edges.owners, edges.owners[full]), len(counts)]
    for start, stop in zip(cuts, cuts[1:]):
        monitor.check()
        indices, steps = count_up(counts[start:stop])
        yield edges.take(start + indices), first[start + indices] + steps
