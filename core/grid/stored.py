"""A scene of stored values from any reader, under the plugin's rules for nodata and fill."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .fill import FillFinder, zero_fill
from .nodata import as_stored, missing_values
from .scene import Block
from .windows import Window


class StoredScene:
    """A `Scene` that can be pickled if `read` can. Each copy decides on fill for itself, alike.

    read : gives a window's (rows, columns, bands) values in the file's own type, as a masked
        array if the file has a mask.
    scale, offset, nodata : a value for each band, or None where it has none.
    """

    def __init__(
        self,
        read: Callable[[Window], np.ndarray],
        shape: tuple[int, int],
        scale: Sequence[float | None],
        offset: Sequence[float | None],
        nodata: Sequence[float | None],
        finds_fill: bool = True,
    ) -> None:
        self._read, self.shape, self._finds_fill = read, shape, finds_fill
        self.scale = np.array([value or 1.0 for value in scale])
        self.offset = np.array([value or 0.0 for value in offset])
        self._nodata = [None if value is None or np.isnan(value) else value for value in nodata]
        declared = sorted({value for value in self._nodata if value is not None})
        self._fill = FillFinder(self._read_declared, shape, declared)

    def __reduce__(self) -> tuple[Any, ...]:
        scaling = self.scale, self.offset
        return type(self), (self._read, self.shape, *scaling, self._nodata, self._finds_fill)

    def read(self, window: Window) -> Block:
        pixels, missing = self._declared(window)
        if not self._finds_fill:
            return _block(pixels, missing)
        valid = _block(pixels, self._fill.add_to(missing, pixels, window)).valid
        return Block(pixels, valid & ~zero_fill(pixels))

    def _read_declared(self, window: Window) -> Block:
        return _block(*self._declared(window))

    def _declared(self, window: Window) -> tuple[np.ndarray, np.ndarray | None]:
        """A window's values, and which of them the file says are missing."""
        values = self._read(window)
        pixels, no_range = np.ma.getdata(values), (np.inf, -np.inf)
        ends = [no_range if v is None else as_stored(v, v, pixels.dtype) for v in self._nodata]
        ranges = np.array([(low, high) if low <= high else no_range for low, high in ends]).T
        missing = missing_values(pixels, [ranges])
        if np.ma.is_masked(values):
            missing = np.ma.getmaskarray(values) | (False if missing is None else missing)
        return pixels, missing


def _block(pixels: np.ndarray, missing: np.ndarray | None) -> Block:
    if missing is None:
        return Block(pixels, np.ones(pixels.shape[:2], bool))
    return Block(pixels, np.asarray(~missing.any(axis=2)))
