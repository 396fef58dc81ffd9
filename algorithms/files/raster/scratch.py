"""A scene's projected features, kept aside so that overlapping tiles can be cut from them."""

from __future__ import annotations

import io
import shutil
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike
from qgis.core import QgsProcessingUtils

from ....core.errors import HyperpursuitError
from ....core.grid.scene import Block
from ....core.grid.windows import Window

MOST_IN_MEMORY, SLOW_TO_FREE = 2**25, 2**28
FREEING = "hyperpursuit: freeing scratch space"
ADVICE = (
    "Free some space, choose another temporary folder in the Processing settings, "
    "or use SPATIAL=none, which needs no scratch space."
)


class NoScratchSpace(HyperpursuitError):
    """The temporary folder is full, or cannot be written to."""


class Place(NamedTuple):
    """A file that threads share under a lock, and the byte at which a part of it starts."""

    file: io.RawIOBase | io.BytesIO
    lock: threading.Lock
    start: int = 0


class Scratch:
    """Pixels of `depth` values and their validity, row by row, for `extent` alone.

    What lies outside, or was never written, is invalid. On Windows such gaps take room too.
    The file is read and written, not mapped: mapped pages count as the program's memory.
    """

    def __init__(
        self, place: Place, extent: Window, depth: int, dtype: DTypeLike = np.float32
    ) -> None:
        self._file, self._lock, start = place
        self.extent, self._depth, self._dtype = extent, depth, dtype
        self._starts = start, start + extent.height * extent.width

    def write(self, window: Window, block: Block) -> None:
        """Keep what lies inside the extent."""
        if not all((part := window.intersection(self.extent))[2:]):
            return
        for start, array in zip(self._starts, (block.valid, block.pixels)):
            inside = np.ascontiguousarray(array[part.within(window).slices])
            for position, run in self._runs(start, part, inside):
                self._write_run(position, run)

    def read(self, window: Window) -> Block:
        valid = np.zeros((window.height, window.width), bool)
        features = np.zeros((*valid.shape, self._depth), self._dtype)
        if (part := window.intersection(self.extent)) != window:
            if part.height and part.width:
                place = part.within(window).slices
                features[place], valid[place] = self.read(part)
            return Block(features, valid)
        for start, array in zip(self._starts, (valid, features)):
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
            raise NoScratchSpace(
                f"Cannot write the scratch file: {error.strerror}. {ADVICE}"
            ) from error

    def _runs(
        self, start: int, window: Window, array: np.ndarray
    ) -> Iterator[tuple[int, memoryview]]:
        """The stretches of a window that are unbroken in the file, each with its position."""
        pixel_bytes = array[0, 0].nbytes
        window, width = window.within(self.extent), self.extent.width
        first = start + (window.row * width + window.column) * pixel_bytes
        runs = array.reshape(1 if window.width == width else window.height, -1)
        for row, run in enumerate(runs.view(np.uint8)):
            yield first + row * width * pixel_bytes, run.data


def free_bytes() -> int:
    """Once earlier scratch files are gone."""
    for thread in threading.enumerate():
        if thread.name == FREEING and thread.is_alive():
            thread.join()
    return shutil.disk_usage(QgsProcessingUtils.tempFolder()).free


@contextmanager
def scratch_space(
    extents: Sequence[Window], depth: int, dtype: DTypeLike = np.float32
) -> Iterator[list[Scratch]]:
    """Room for the pixels of each extent, in one file. The system removes it, come what may."""
    pixel_bytes = np.dtype(dtype).itemsize * depth + 1
    sizes = (extent.height * extent.width * pixel_bytes for extent in extents)
    *starts, needed = accumulate(sizes, initial=0)
    file, lock = _file_for(needed), threading.Lock()
    try:
        yield [
            Scratch(Place(file, lock, start), extent, depth, dtype)
            for start, extent in zip(starts, extents)
        ]
    finally:
        # Freeing gigabytes takes the system seconds, for which no run or Cancel need wait.
        # Once Python is shutting down, it starts no thread.
        if needed > SLOW_TO_FREE and threading.main_thread().is_alive():
            threading.Thread(target=file.close, name=FREEING).start()
        else:
            file.close()


def _file_for(needed: int) -> io.RawIOBase | io.BytesIO:
    if needed <= MOST_IN_MEMORY:
        return io.BytesIO()
    folder, free = QgsProcessingUtils.tempFolder(), free_bytes()
    if needed > free:
        raise NoScratchSpace(
            f"The spatial step needs {needed / 1e6:,.0f} MB of scratch space in {folder}, "
            f"which has {free / 1e6:,.0f} MB free. {ADVICE}"
        )
    return tempfile.TemporaryFile(buffering=0, dir=folder)
