"""A cube in the sensor's own geometry, put on the map by a geometry look-up table (GLT).

GDAL applies such tables only in its latest versions, and there leaves part of a scene empty.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ....core.errors import HyperpursuitError
from ....core.grid.windows import Window, tiles
from .containers import Cube

# A swath lies at an angle, so the box that holds a map's window is least for a square one.
# Small squares stay in the processor's cache; large ones decode fewer chunks twice.
SIDE, CHUNKED_SIDE = 64, 256


class Swath:
    """A `Source`. `rows` and `columns` hold each map cell's pixel of `cube`, from 1, or 0."""

    def __init__(self, cube: Cube, rows: Cube, columns: Cube, fill: float) -> None:
        self._cube, self._tables, self._fill = cube, (rows, columns), fill
        self._side = CHUNKED_SIDE if cube.is_chunked else SIDE
        self.place, self.dtype, self.n_bands = rows.place, cube.dtype, cube.n_bands
        self.block = cube.block[0], self._side, CHUNKED_SIDE

    def read(self, window: Window, bands: Sequence[int]) -> np.ndarray:
        positions = np.concatenate([table.read(window, [0]) for table in self._tables])
        positions = positions.astype(np.int64) - 1
        if (positions.max(axis=(1, 2)) >= self._cube.place.shape).any():
            raise HyperpursuitError(
                "The product's look-up table points outside its image, and only whole scenes as "
                "delivered are supported."
            )
        pixels = np.empty((len(bands), window.height, window.width), self.dtype)
        for square in tiles(pixels.shape[1:], (self._side, self._side)):
            here = (slice(None), *square.slices)
            self._gather(pixels[here], positions[here], bands)
        return pixels

    def as_raster(self) -> None:
        return None

    def _gather(self, pixels: np.ndarray, positions: np.ndarray, bands: Sequence[int]) -> None:
        seen = (positions >= 0).all(axis=0)
        if not seen.any():
            pixels[...] = self._fill
            return
        box = Window.around(positions[:, seen].T)
        rows, columns = np.where(seen, positions - np.reshape(box[:2], (2, 1, 1)), 0)
        spectra = self._cube.read_span(box, bands)[:, rows, columns]
        spectra[:, ~seen] = self._fill
        for plane, band in zip(pixels, np.subtract(bands, min(bands))):
            plane[...] = spectra[band]
