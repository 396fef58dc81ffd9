"""Imagery as the mathematics sees it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...core.descriptions import Band
from ...core.scene import Block
from ...core.windows import Window
from .bands import scaling
from .gaps import Gaps
from .nodata import Nodata, zero_fill
from .raster_file import RasterFile
from .raster_layout import shared_part

REMEMBERED_BYTES = 2**26
ENTRY_BYTES = 2**18  # charged for each window, to keep the list short enough to search


class RasterScene:
    """Some bands of a raster, as a `core.scene.Scene`. A valid pixel has data in all of them."""

    def __init__(self, file: RasterFile, bands: Sequence[Band]) -> None:
        self.file, self.bands = file, tuple(bands)
        self.name, self.grid, self.shape = file.name, file.grid, file.shape
        self.numbers = [band.number for band in bands]
        self.scale, self.offset = scaling(file, self.numbers)
        self.nodata = Nodata(file, self.numbers)
        self._remembered: list[tuple[Window, Block]] = []
        self._room = REMEMBERED_BYTES

    def read(self, window: Window) -> Block:
        """Training asks for the same few places in every fold, so decoded ones are kept."""
        for known, block in self._remembered:
            if shared_part(known, window) == window:
                part = window.within(known).slices
                return Block(block.pixels[part], block.valid[part])
        block = self.read_with_gaps(window)[0]
        size = block.pixels.nbytes + ENTRY_BYTES
        if self.file.layout.cached and size <= self._room:
            self._remembered.append((window, block))
            self._room -= size
        return block

    def release(self) -> None:
        """Free what earlier reads have left in memory."""
        self._remembered, self._room = [], REMEMBERED_BYTES
        self.file.release()

    def read_with_gaps(
        self, window: Window, inside: np.ndarray | np.bool_ = np.True_
    ) -> tuple[Block, Gaps]:
        """A window, valid only where `inside`, and the pixels there that some bands lack."""
        pixels = self.file.read(window, self.numbers)
        wanted = inside & ~zero_fill(pixels)
        missing = self.nodata.missing(pixels, window)
        if missing is None:
            return Block(pixels, wanted), Gaps(int(np.count_nonzero(wanted)))
        valid = wanted & ~missing.any(axis=2)
        return Block(pixels, valid), Gaps.of(missing[wanted & ~valid], int(np.count_nonzero(valid)))
