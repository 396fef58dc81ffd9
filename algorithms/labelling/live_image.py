"""An image that stays open while the user labels it."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from qgis.core import QgsGeometry, QgsPointXY, QgsRectangle

from ...core.errors import HyperpursuitError
from ...core.grid.scene import Block
from ...core.grid.windows import Window
from ...core.monitor import Monitor
from ...core.spatial.growing import RADIUS, grow, unlikeness
from ..files.raster.bands import wavelengths_of
from ..files.raster.decoded import DecodedCopy
from ..files.raster.image import ColourFile, is_paletted, refuse_class_map
from ..files.raster.raster_file import RasterFile
from ..files.raster.raster_input import RasterInput
from ..files.raster.spectra import read_spectra
from ..files.samples.outlines import ONE_PIXEL, POLYGON, outline
from ..files.samples.sample_sets import candidate_scene

Pixel = tuple[int, int]


class LiveImage:
    """Read as `classify` reads it by default, from any thread.

    file : for what is read again and again. `plain` is for one pass over much ground.
    wavelengths : of the bands of `scene`, if known.
    """

    def __init__(self, layer: RasterInput) -> None:
        self.plain = self.file = RasterFile(layer)
        refuse_class_map(self.plain, layer, by_its_pixels=True)
        if is_paletted(self.plain):
            self.plain = self.file = ColourFile(self.plain)
        elif not self.plain.layout.by_pixel:
            self.file = _RememberedFile(self.plain)
        self.scene, self.grid = candidate_scene(self.file, "")[0], self.file.grid
        self.wavelengths = wavelengths_of(self.scene.bands)

    def pixel_at(self, point: QgsPointXY) -> Pixel | None:
        """For a point in the image's CRS. None off the image."""
        row, column = self.grid.positions(np.array(point.x()), np.array(point.y()))
        inside = 0 <= row < self.grid.shape[0] and 0 <= column < self.grid.shape[1]
        return (int(row), int(column)) if inside else None

    def window_under(self, box: QgsRectangle) -> Window | None:
        x, y = np.meshgrid([box.xMinimum(), box.xMaximum()], [box.yMinimum(), box.yMaximum()])
        corners = np.nan_to_num(np.reshape(self.grid.positions(x, y), (2, -1)))
        low = np.floor(corners.min(axis=1)).clip(0, self.grid.shape).astype(int)
        size = np.ceil(corners.max(axis=1)).clip(0, self.grid.shape).astype(int) - low
        return Window(*low.tolist(), *size.tolist()) if size.all() else None

    def outline_of(self, pixel: Pixel, kind: int = POLYGON) -> QgsGeometry:
        return outline(ONE_PIXEL, pixel, self.grid, kind)

    def spectra(self, positions: np.ndarray, monitor: Monitor) -> np.ndarray:
        """(pixels, bands) true values at (pixels, 2) rows and columns, NaN where missing."""
        found = read_spectra(self.scene, positions, monitor)
        stored = np.where(found.missing | found.blank[:, None], np.nan, found.stored.astype(float))
        return stored * self.scene.scale + self.scene.offset

    def patch(self, pixel: Pixel, tolerance: float, monitor: Monitor) -> tuple[QgsGeometry, int]:
        """The outline of the like pixels about one, and their number."""
        window = Window(*pixel, 1, 1).grown(RADIUS, self.grid.shape)
        positions = np.argwhere(np.ones(window[2:], bool)) + window[:2]
        values = self.spectra(positions, monitor).reshape(*window[2:], -1)
        seed = (pixel[0] - window.row, pixel[1] - window.column)
        if not (present := np.isfinite(values[seed])).any():
            raise HyperpursuitError("The image has no data there.")
        values = values[..., present]
        block = Block(values, np.asarray(np.isfinite(values).all(axis=2)))
        pixels = grow(unlikeness(block, seed), seed, tolerance)
        return outline(pixels, window[:2], self.grid, POLYGON), int(pixels.sum())


class _RememberedFile(RasterFile):
    """A compressed or band-by-band raster, of which each part is decoded only once."""

    def __init__(self, file: RasterFile) -> None:
        vars(self).update(vars(file))
        self.layout = replace(file.layout, interleaved=True, cached=False, band_by_band=False)
        every = range(1, file.n_bands + 1)

        def decode(window: Window) -> Block:
            return Block(file.read(window, every), np.ones(window[2:], bool))

        self._copy = DecodedCopy(file, decode, file.n_bands, file.dtype(every))
        self._lock = threading.Lock()

    def _read(self, window: Window, numbers: Sequence[int], dtype: np.dtype) -> np.ndarray:
        """Always asked for all bands, as any file is whose pixels have them together."""
        with self._lock:
            return self._copy.read(window).pixels.astype(dtype, copy=False)
