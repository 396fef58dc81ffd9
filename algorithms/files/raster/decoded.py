"""A plain copy of those parts of a raster that training reads again and again."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import ExitStack

import numpy as np

from ....core.grid.scene import Block
from ....core.grid.windows import Window
from .raster_file import RasterFile
from .scratch import free_bytes, scratch_space

MOST_BYTES = 2**33


class DecodedCopy:
    """Decodes each of a file's windows once, on first use, into scratch space.

    Every fold reads small patches around the same samples. From a compressed or band-by-band
    file, each patch would cost a whole block. When the room is used up, the file is read directly.
    """

    def __init__(
        self, file: RasterFile, decode: Callable[[Window], Block], depth: int, dtype: np.dtype
    ) -> None:
        self._file, self._decode, self._depth, self._dtype = file, decode, depth, dtype
        height, width = self._size = file.window_size
        room = min(free_bytes() // 2, MOST_BYTES) // (height * width * (depth * dtype.itemsize + 1))
        n_windows = math.prod(-(-side // step) for side, step in zip(file.shape, self._size))
        self._n_slots = min(room, n_windows)
        self._slots: dict[Window, Window] = {}
        self._stack, extent = ExitStack(), Window(0, 0, self._n_slots * height, width)
        self._scratch = self._stack.enter_context(scratch_space(extent, depth, dtype))

    def close(self) -> None:
        self._stack.close()

    def read(self, window: Window) -> Block:
        pixels = np.empty((window.height, window.width, self._depth), self._dtype)
        valid = np.empty(pixels.shape[:2], bool)
        for whole in window.tiles_under(self._size, self._file.shape):
            part = whole.intersection(window)
            place = part.within(window).slices
            pixels[place], valid[place] = self._read_part(whole, part)
        return Block(pixels, valid)

    def _read_part(self, whole: Window, part: Window) -> Block:
        if whole not in self._slots:
            if len(self._slots) == self._n_slots:
                return self._decode(part)
            # The windows lie one below another in the scratch space. This is its corner, as
            # seen from the raster.
            corner = whole._replace(row=whole.row - len(self._slots) * self._size[0])
            for slab in self._file.layout.slabs(whole):
                self._scratch.write(slab.within(corner), self._decode(slab))
            self._slots[whole] = corner
        return self._scratch.read(part.within(self._slots[whole]))
