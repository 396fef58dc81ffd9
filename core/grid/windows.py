"""Rectangles of pixels, as values."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np


class Window(NamedTuple):
    """A rectangle of a raster, by its first row and column and its size."""

    row: int
    column: int
    height: int
    width: int

    @classmethod
    def around(cls, positions: np.ndarray) -> Window:
        """The smallest window that holds these (n, 2) rows and columns."""
        (top, left), (bottom, right) = positions.min(0).tolist(), positions.max(0).tolist()
        return cls(top, left, bottom - top + 1, right - left + 1)

    @property
    def slices(self) -> tuple[slice, slice]:
        return (
            slice(self.row, self.row + self.height),
            slice(self.column, self.column + self.width),
        )

    def pixel_numbers(self, width: int) -> np.ndarray:
        """(rows, columns) `row * width + column`, in a raster `width` wide."""
        rows, columns = (np.arange(span.start, span.stop, dtype=np.int64) for span in self.slices)
        return rows[:, None] * width + columns

    def grown(self, margin: int, shape: tuple[int, int]) -> Window:
        """This window with a margin on every side, cut to a raster of `shape`."""
        row, column = max(self.row - margin, 0), max(self.column - margin, 0)
        bottom = min(self.row + self.height + margin, shape[0])
        right = min(self.column + self.width + margin, shape[1])
        return Window(row, column, bottom - row, right - column)

    def within(self, outer: Window) -> Window:
        """This window, counted from the corner of `outer`."""
        return self._replace(row=self.row - outer.row, column=self.column - outer.column)

    def intersection(self, other: Window) -> Window:
        """Where two windows overlap. Its height or width is 0 if they do not."""
        row, column = max(self.row, other.row), max(self.column, other.column)
        bottom = min(self.row + self.height, other.row + other.height)
        right = min(self.column + self.width, other.column + other.width)
        return Window(row, column, max(bottom - row, 0), max(right - column, 0))

    def tiles_under(self, size: tuple[int, int], shape: tuple[int, int]) -> Iterator[Window]:
        """Those of `tiles(shape, size)` that this window touches."""
        rows, columns = self.slices
        for row in range(rows.start // size[0] * size[0], rows.stop, size[0]):
            for column in range(columns.start // size[1] * size[1], columns.stop, size[1]):
                yield Window(row, column, *size).grown(0, shape)


def tiles(shape: tuple[int, int], size: tuple[int, int]) -> Iterator[Window]:
    """Cover a raster with windows of `size`, row by row from its corner."""
    return Window(0, 0, *shape).tiles_under(size, shape)


def spread(shape: tuple[int, int], count: int = 5, side: int = 16) -> list[Window]:
    """Up to `count` x `count` small windows all over a raster: a sample that is quick to read."""
    size = (-(-shape[0] // count), -(-shape[1] // count))
    return [
        Window(row + max(height - side, 0) // 2, column + max(width - side, 0) // 2,
               min(height, side), min(width, side))
        for row, column, height, width in tiles(shape, size)
    ]  # fmt: skip
