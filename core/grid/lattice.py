"""Smooth functions of position in a raster, computed at a few nodes and interpolated between."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .windows import Window


class Lattice(NamedTuple):
    """`values` (node rows, node columns) at the pixels with these `rows` and `columns`."""

    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    def over(self, window: Window) -> np.ndarray:
        """Bilinear (rows, columns) values at each pixel of a window."""
        rows, columns = window.slices
        return _along(_along(self.values, self.rows, rows, 0), self.columns, columns, 1)


def nodes(first: int, length: int, most_steps: int) -> np.ndarray:
    """Evenly spaced positions that span `length` pixels: at least two, at least one apart."""
    return np.linspace(first, first + max(length - 1, 1), max(min(length - 1, most_steps), 1) + 1)


def _along(values: np.ndarray, positions: np.ndarray, pixels: slice, axis: int) -> np.ndarray:
    place = np.interp(np.arange(pixels.start, pixels.stop), positions, range(len(positions)))
    before = np.minimum(place.astype(int), len(positions) - 2)
    rise = np.diff(values, axis=axis).take(before, axis)
    return values.take(before, axis) + rise * np.expand_dims(place - before, 1 - axis)
