"""A scene's projected features, kept aside so that overlapping tiles can be cut from them."""

from __future__ import annotations

import io
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import DTypeLike
from qgis.core import QgsProcessingUtils

from ....core.errors import HyperpursuitError
from ....core.grid.scene import Block
from ....core.grid.windows import Window

MOST_IN_MEMORY = 2**25
ADVICE = (
    "Free some space, choose another temporary folder in the Processing settings, "
    "or use SPATIAL=none, which needs no scratch space."
)


class Scratch:
    """Pixels of `depth` values and their validity, row by row, for `extent` alone.

    What lies outside, or was never written, is invalid. On Windows such gaps take room too.
    The file is read and written, not mapped: mapped pages count as the program's memory.
    """

    def __init__(
        self,
        file: io.RawIOBase | io.BytesIO,
        extent: Window,
        depth: int,
        dtype: DTypeLike = np.float32,
    ) -> None:
        self._file, self._extent, self._depth, self._dtype = file, extent, depth, dtype
        self._features_start = extent.height * extent.width
        self._lock = threading.Lock()

    def write(self, window: Window, block: Block) -> None:
        for start, array in ((0, block.valid), (self._features_start, block.pixels)):
            for position, run in self._runs(start, window, np.ascontiguousarray(array)):
                self._write_run(position, run)

    def read(self, window: Window) -> Block:
        valid = np.zeros((window.height, window.width), bool)
        features = np.zeros((*valid.shape, self._depth), self._dtype)
        if (part := window.intersection(self._extent)) != window:
            if part.height and part.width:
                place = part.within(window).slices
                features[place], valid[place] = self.read(part)
            return Block(features, valid)
        for start, array in ((0, valid), (self._features_start, features)):
            with self._lock:
                for position, run in self._runs(start, window, array):
                    self._file.seek(position)
                    self._file.readinto(run)
        return Block(features, valid)

    def _write_run(self, position: int, run: memoryview) -> None:
        try:
            with self._lock:
                self._file.seek(position)
                while run:
                    run = run[self._file.write(run) :]
        except OSError as error:
            raise HyperpursuitError(
                f"Cannot write the scratch file: {error.strerror}. {ADVICE}"
            ) from error

    def _runs(
        self, start: int, window: Window, array: np.ndarray
    ) -> Iterator[tuple[int, memoryview]]:
        """The stretches of a window that are unbroken in the file, each with its position."""
        pixel_bytes = array[0, 0].nbytes
        window, width = window.within(self._extent), self._extent.width
        first = start + (window.row * width + window.column) * pixel_bytes
        runs = array.reshape(1 if window.width == width else window.height, -1)
        for row, run in enumerate(runs.view(np.uint8)):
            yield first + row * width * pixel_bytes, run.data


def free_bytes() -> int:
    return shutil.disk_usage(QgsProcessingUtils.tempFolder()).free


@contextmanager
def scratch_space(extent: Window, depth: int, dtype: DTypeLike = np.float32) -> Iterator[Scratch]:
    """Room for the features of `extent`. The system removes the file, come what may."""
    needed = extent.height * extent.width * (np.dtype(dtype).itemsize * depth + 1)
    if needed <= MOST_IN_MEMORY:
        yield Scratch(io.BytesIO(), extent, depth, dtype)
        return
    folder, free = QgsProcessingUtils.tempFolder(), free_bytes()
    if needed > free:
        raise HyperpursuitError(
            f"The spatial step needs {needed / 1e6:,.0f} MB of scratch space in {folder}, "
            f"which has {free / 1e6:,.0f} MB free. {ADVICE}"
        )
    with tempfile.TemporaryFile(buffering=0, dir=folder) as file:
        yield Scratch(file, extent, depth, dtype)
