"""Imagery as the mathematics sees it."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ....core.descriptions import Band
from ....core.grid.fill import FillFinder, zero_fill
from ....core.grid.scene import Block, Scene
from ....core.grid.windows import Window
from .bands import scaling
from .decoded import DecodedCopy
from .gaps import Gaps
from .nodata import Nodata
from .raster_file import RasterFile


@dataclass(frozen=True)
class _Direct:
    """A `Scene` that reads just the windows that it is asked for."""

    shape: tuple[int, int]
    scale: np.ndarray
    offset: np.ndarray
    _read: Callable[[Window], Block]

    def read(self, window: Window) -> Block:
        return self._read(window)


class RasterScene:
    """Some bands of a raster, as a `Scene`. A valid pixel has data in all of them.

    If they were picked from a `whole` scene, only what is fill there is fill here: in one or two
    bands, much real ground looks like it.
    """

    def __init__(
        self, file: RasterFile, bands: Sequence[Band], whole: RasterScene | None = None
    ) -> None:
        self._whole = whole
        self.file, self.bands = file, tuple(bands)
        self.name, self.grid, self.shape = file.name, file.grid, file.shape
        self.numbers = [band.number for band in bands]
        self.scale, self.offset = scaling(file, self.numbers)
        self.nodata = Nodata(file, self.numbers, file.finds_fill)
        self._fill = FillFinder(
            partial(_read_declared, file, self.numbers, self.nodata),
            file.shape, self.nodata.values, file.window_size,
            (lambda words: None) if whole else file.note_fill,
        )  # fmt: skip
        self._copy: DecodedCopy | None = None

    def read(self, window: Window) -> Block:
        """For training, which asks for the same small patches in every fold."""
        return self._decode(window) if self.file.layout.by_pixel else self._decoded().read(window)

    def read_ahead(self, windows: Sequence[Window]) -> None:
        if not self.file.layout.by_pixel:
            self._decoded().fetch(windows, self.file.threads())

    def keeping_nothing(self) -> Scene:
        """Unless it is compressed: mapping then gains from whatever has been decoded."""
        if self.file.layout.cached:
            return self
        return _Direct(self.shape, self.scale, self.offset, self._decode)

    def release(self) -> None:
        """Free the memory and scratch space that earlier reads have taken."""
        if self._copy:
            self._copy.close()
            self._copy = None
        self.file.release()

    def stored(self, window: Window) -> np.ndarray:
        """(rows, columns, bands) values. What training has decoded is not decoded again."""
        if self._copy and self.file.layout.cached and self._copy.holds(window):
            return self._copy.read(window).pixels
        return self.file.read(window, self.numbers)

    def read_with_gaps(
        self, window: Window, inside: np.ndarray | np.bool_ = np.True_
    ) -> tuple[Block, Gaps]:
        """A window, valid only where `inside`, and the pixels there that some bands lack."""
        pixels = self.stored(window)
        wanted = inside & np.ones(pixels.shape[:2], bool)
        missing = self.missing(pixels, window)
        if self.file.finds_fill and (zero := wanted & zero_fill(pixels)).any():
            wanted &= ~zero
            if missing is None or not missing[..., 0][zero].all():
                self.file.note_fill("0 in all bands")
        if missing is None:
            return Block(pixels, wanted), Gaps(int(np.count_nonzero(wanted)))
        valid = wanted & ~missing.any(axis=2)
        return Block(pixels, valid), Gaps.of(missing[wanted & ~valid], int(np.count_nonzero(valid)))

    def missing(self, pixels: np.ndarray, window: Window) -> np.ndarray | None:
        """Which of a window's values are nodata, excluded, or fill other than zero."""
        missing = self.nodata.missing(pixels, window)
        if self.file.finds_fill:
            missing = self._with_fill(missing, pixels, window)
        if self.file.excluded and (hidden := self.file.excluded(window)).any():
            missing = np.zeros_like(pixels, bool) if missing is None else missing
            missing[hidden] = True
        return missing

    def _with_fill(
        self, declared: np.ndarray | None, pixels: np.ndarray, window: Window
    ) -> np.ndarray | None:
        missing = self._fill.add_to(declared, pixels, window)
        if self._whole is None or missing is None or missing is declared:
            return missing
        missing[self._whole.read_with_gaps(window)[0].valid] = False
        return missing if declared is None else missing | declared

    def _decoded(self) -> DecodedCopy:
        if self._copy is None:
            dtype = self.file.dtype(self.numbers)
            # Weakly, so that its file is closed as soon as the scene is dropped, as by a refusal.
            decode = partial(RasterScene._decode, weakref.proxy(self))
            self._copy = DecodedCopy(self.file, decode, len(self.bands), dtype)
        return self._copy

    def _decode(self, window: Window) -> Block:
        return self.read_with_gaps(window)[0]


def _read_declared(file: RasterFile, numbers: list[int], nodata: Nodata, window: Window) -> Block:
    file.monitor.check()
    pixels = file.read(window, numbers)
    return Block(pixels, nodata.valid(pixels, window))
