"""Imagery as the mathematics sees it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ....core.descriptions import Band
from ....core.grid.scene import Block
from ....core.grid.windows import Window
from .bands import scaling
from .decoded import DecodedCopy
from .gaps import Gaps
from .nodata import Nodata, zero_fill
from .raster_file import RasterFile


class RasterScene:
    """Some bands of a raster, as a `Scene`. A valid pixel has data in all of them."""

    def __init__(self, file: RasterFile, bands: Sequence[Band]) -> None:
        self.file, self.bands = file, tuple(bands)
        self.name, self.grid, self.shape = file.name, file.grid, file.shape
        self.numbers = [band.number for band in bands]
        self.scale, self.offset = scaling(file, self.numbers)
        self.nodata = Nodata(file, self.numbers)
        self._copy: DecodedCopy | None = None

    def read(self, window: Window) -> Block:
        """For training, which asks for the same small patches in every fold."""
        if self.file.layout.by_pixel:
            return self._decode(window)
        if self._copy is None:
            dtype = self.file.dtype(self.numbers)
            self._copy = DecodedCopy(self.file, self._decode, len(self.bands), dtype)
        return self._copy.read(window)

    def release(self) -> None:
        """Free the memory and scratch space that earlier reads have taken."""
        if self._copy:
            self._copy.close()
            self._copy = None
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

    def _decode(self, window: Window) -> Block:
        return self.read_with_gaps(window)[0]
