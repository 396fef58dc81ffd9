"""A raster of reference classes, seen on the grid of the map that it tests."""

from __future__ import annotations

import numpy as np
from qgis.core import QgsCoordinateTransform, QgsCoordinateTransformContext, QgsCsException

from ....core.grid.lattice import Lattice, nodes
from ....core.grid.windows import Window
from ..raster.grid import Grid
from .class_map import ClassMap, Coded

PIXELS_BETWEEN_NODES = 32
LARGEST_READ = 2**22
# Rounding must not decide between two pixels when a centre lies on the edge that they share.
NUDGE = 1e-4


class ReferenceRaster:
    """Gives each pixel of `grid` the reference class under its centre.

    GDAL's warper would not see the CRS and nodata values that are set on the layer.
    """

    def __init__(
        self, reference: ClassMap, grid: Grid, context: QgsCoordinateTransformContext
    ) -> None:
        self._reference, self._grid, own = reference, grid, reference.grid
        self._transform = QgsCoordinateTransform(grid.crs, own.crs, context)
        same_place = own.geotransform == grid.geotransform and self._transform.isShortCircuited()
        placed = own.is_georeferenced and grid.is_georeferenced
        self._aligned = own.shape == grid.shape and (same_place or not placed)
        self._seen: set[int] = set()

    def __call__(self, window: Window) -> Coded:
        stored = self._reference.stored(window) if self._aligned else self._resampled(window)
        coded = self._reference.coded(*stored)
        self._seen.update(coded.values.tolist())
        self._reference.check_count(len(self._seen))
        return coded

    def _resampled(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = (lattice.over(window) for lattice in self._positions(window))
        height, width = self._reference.grid.shape
        valid = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        pixels = np.zeros(valid.shape, self._reference.file.dtype([1]))
        if valid.any():
            found = self._at(rows[valid].astype(int), columns[valid].astype(int))
            pixels[valid], valid[valid.copy()] = found
        return pixels, valid

    def _positions(self, window: Window) -> list[Lattice]:
        """The reference's fractional row, and column, at the centres of the window's pixels."""
        rows, columns = (
            nodes(first, length, -(-length // PIXELS_BETWEEN_NODES))
            for first, length in ((window.row, window.height), (window.column, window.width))
        )
        x, y = self._grid.coordinates(rows[:, None] + 0.5, columns + 0.5)
        if not self._transform.isShortCircuited():
            x, y = np.vectorize(self._transformed, "dd")(x, y)
        return [
            Lattice(rows, columns, part + NUDGE) for part in self._reference.grid.positions(x, y)
        ]

    def _transformed(self, x: float, y: float) -> tuple[float, float]:
        try:
            point = self._transform.transform(x, y)
        except QgsCsException:
            return np.nan, np.nan
        return point.x(), point.y()

    def _at(self, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Stored values and validity at these pixels, read in pieces of bounded size."""
        top, left = int(rows.min()), int(columns.min())
        box = Window(top, left, int(rows.max()) + 1 - top, int(columns.max()) + 1 - left)
        if box.height * box.width <= LARGEST_READ:
            pixels, valid = self._reference.stored(box)
            indices = (rows - top) * box.width + columns - left
            return pixels.take(indices), valid.take(indices)
        tall = box.height > box.width
        first = rows < top + box.height // 2 if tall else columns < left + box.width // 2
        pixels, valid = np.empty(len(rows), self._reference.file.dtype([1])), np.empty_like(first)
        for half in (first, ~first):
            pixels[half], valid[half] = self._at(rows[half], columns[half])
        return pixels, valid
