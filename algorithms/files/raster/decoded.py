"""A plain copy of those parts of a raster that training reads again and again."""

from __future__ import annotations

import math
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack

import numpy as np

from ....core.grid.scene import Block
from ....core.grid.windows import Window
from ..memory import reusing_memory
from ..workers import in_parallel
from .raster_file import RasterFile
from .scratch import NoScratchSpace, free_bytes, scratch_space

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
        [self._scratch] = self._stack.enter_context(scratch_space([extent], depth, dtype))
        # Cancelled tasks may go on reading for a moment, so at the latest its last user closes it.
        weakref.finalize(self, self._stack.close)

    def close(self) -> None:
        self._stack.close()

    def fetch(self, windows: Iterable[Window], threads: int) -> None:
        """Decode what these windows need, as far as there is room."""
        under = (
            whole for each in windows for whole in self._under(each) if whole not in self._slots
        )
        wanted = list(dict.fromkeys(under))[: self._n_slots - len(self._slots)]
        # The windows lie one below another in the scratch space. These are its corner, as seen
        # from the raster.
        corners = {
            whole: whole._replace(row=whole.row - slot * self._size[0])
            for slot, whole in enumerate(wanted, len(self._slots))
        }

        def decode(whole: Window) -> None:
            self._file.monitor.check()
            for slab in self._file.layout.slabs(whole):
                self._scratch.write(slab.within(corners[whole]), self._decode(slab))

        try:
            if len(wanted) == 1:
                decode(wanted[0])
            elif wanted:
                with reusing_memory(), in_parallel(decode, wanted, threads) as done:
                    list(done)
            self._slots.update(corners)
        except NoScratchSpace:  # a quota, or another program has taken the room
            self._n_slots = len(self._slots)

    def holds(self, window: Window) -> bool:
        return all(whole in self._slots for whole in self._under(window))

    def read(self, window: Window) -> Block:
        """Any thread may read what the copy already `holds`."""
        self.fetch([window], threads=1)
        parts = {whole: whole.intersection(window) for whole in self._under(window)}
        if len(parts) == 1:
            return self._read_part(*parts.popitem())
        pixels = np.empty((window.height, window.width, self._depth), self._dtype)
        valid = np.empty(pixels.shape[:2], bool)
        for whole, part in parts.items():
            inside = part.within(window).slices
            pixels[inside], valid[inside] = self._read_part(whole, part)
        return Block(pixels, valid)

    def _under(self, window: Window) -> Iterator[Window]:
        return window.tiles_under(self._size, self._file.shape)

    def _read_part(self, whole: Window, part: Window) -> Block:
        if whole not in self._slots:
            return self._decode(part)
        return self._scratch.read(part.within(self._slots[whole]))
