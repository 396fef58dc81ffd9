"""Reading a class map, ours or another tool's, a window at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

import numpy as np

from ....core.descriptions import MAX_CLASSES, MapClass
from ....core.errors import HyperpursuitError
from ....core.grid.windows import Window
from ....core.monitor import Monitor, Progress
from ..colours import with_colours
from ..raster.bands import alpha_bands
from ..raster.ground_area import PixelAreas
from ..raster.nodata import Nodata
from ..raster.raster_file import RasterFile
from ..raster.raster_input import RasterInput
from ..samples.label_values import label_of
from ..samples.legend import with_distinct_names
from ..workers import in_parallel
from .map_legend import read_map_legend

Result = TypeVar("Result")

UNCLASSIFIED_LABEL = "unclassified"
MAX_DISTINCT = MAX_CLASSES + 1  # with Unclassified
COUNTABLE_RANGE = 2**16
LARGEST_VALUE = 2**32
WORKING_BYTES = 100  # a pixel


class Coded(NamedTuple):
    """Pixels as `codes` into ascending `values`. Nodata has the code `len(values)`."""

    values: np.ndarray
    codes: np.ndarray


class ClassMap:
    """A raster of class values. Zero is a class unless it is declared as nodata."""

    def __init__(self, layer: RasterInput, max_threads: int = 0) -> None:
        self.file = RasterFile(layer, max_threads)
        self.name, self.grid = self.file.name, self.file.grid
        if self.file.n_bands - len(alpha_bands(self.file)) != 1:
            raise self._refusal(f"it has {self.file.n_bands} bands")
        self.names, self._colours = read_map_legend(layer, self.file.dataset.GetRasterBand(1))
        self.areas = PixelAreas(self.grid)
        self._nodata = Nodata(self.file, [1])

    def __enter__(self) -> ClassMap:
        return self

    def __exit__(self, *exception: object) -> None:
        self.file.__exit__(*exception)

    @property
    def unclassified(self) -> set[int]:
        """The values that the map itself calls "Unclassified"."""
        return {value for value, name in self.names.items() if label_of(name) == UNCLASSIFIED_LABEL}

    def classes(self, values: Iterable[int]) -> list[MapClass]:
        """These values with their names and colours."""
        classes = [
            MapClass(value, self.names.get(value, str(value)), self._colours.get(value, ""))
            for value in values
        ]
        return with_distinct_names(with_colours(classes))

    def stored(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """(rows, columns) values as they are in the file, and which are valid."""
        pixels = self.file.read(window, [1])
        return pixels[..., 0], self._nodata.valid(pixels, window)

    def read(self, window: Window) -> Coded:
        return self.coded(*self.stored(window))

    def coded(self, pixels: np.ndarray, valid: np.ndarray) -> Coded:
        """Check that stored values are classes, and number them."""
        found = pixels.ravel() if valid.all() else pixels[valid]
        if found.dtype.kind == "f" and (fractions := found[found != np.rint(found)]).size:
            raise self._refusal(f"it holds continuous values, such as {fractions[0]:g}")
        low, high = (int(found.min()), int(found.max())) if found.size else (0, 0)
        if max(-low, high) > LARGEST_VALUE:
            raise self._refusal(f"it holds values as large as {max(-low, high):.3g}")
        values, inverse = _distinct(found.astype(np.int64), low, high)
        self.check_count(len(values))
        if found.size == pixels.size:
            return Coded(values, inverse.reshape(pixels.shape))
        codes = np.full(pixels.shape, len(values))
        codes[valid] = inverse
        return Coded(values, codes)

    def check_count(self, n_values: int) -> None:
        if n_values > MAX_DISTINCT:
            raise self._refusal(f"it has more different values than the limit of {MAX_CLASSES}")

    @contextmanager
    def scan(
        self, work: Callable[[Window], Result], monitor: Monitor, progress: Progress
    ) -> Iterator[Iterator[Result]]:
        """Give the results of `work` on every window, in order, computed on several threads."""
        windows = list(self.file.windows())

        def watched() -> Iterator[Window]:
            for done, window in enumerate(windows):
                monitor.check()
                progress(done / len(windows))
                yield window

        with in_parallel(work, watched(), self.file.threads(WORKING_BYTES)) as results:
            yield results

    def _refusal(self, reason: str) -> HyperpursuitError:
        return HyperpursuitError(
            f"{self.name} is not a class map: {reason}. Choose a raster with one band of "
            "whole class numbers."
        )


def _distinct(found: np.ndarray, low: int, high: int) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique` with the inverse. Counting is ten times quicker, where the range allows it."""
    if high - low > COUNTABLE_RANGE:
        return np.unique(found, return_inverse=True)
    found -= low
    present = np.bincount(found) > 0
    return np.flatnonzero(present) + low, (np.cumsum(present) - 1).take(found)
