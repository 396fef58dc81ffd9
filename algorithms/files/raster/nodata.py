"""Every way in which a raster can say that a pixel has no data."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
from osgeo import gdal

from ....core.grid.windows import Window
from .bands import alpha_bands, scaling
from .raster_file import RasterFile

# Beyond this a value is a marker, often one that was rounded when it was declared.
HUGE = 1e30
NO_RANGE = (np.inf, -np.inf)


class Nodata:
    """Finds the missing values of some bands of a raster.

    They are the file's nodata values, those set on the layer, NaN, infinity, and whatever a
    mask or an alpha band hides. An alpha band that is among `numbers` counts as data.
    """

    def __init__(self, file: RasterFile, numbers: Sequence[int]) -> None:
        self._file = file
        self._alpha = [number for number in alpha_bands(file) if number not in numbers]
        flags = [file.dataset.GetRasterBand(number).GetMaskFlags() for number in numbers]
        self._shared_masks = [n for n, f in zip(numbers, flags) if f == gdal.GMF_PER_DATASET][:1]
        self._own_masks = [(i, n) for i, (n, f) in enumerate(zip(numbers, flags)) if f == 0]
        each_band = [_ranges(file, number) for number in numbers]
        # Each is (2, bands): the lowest and the highest stored value that is nodata.
        self._ranges = [np.array(r).T for r in zip_longest(*each_band, fillvalue=NO_RANGE)]

    @property
    def is_one_value(self) -> bool:
        """Whether there is no mask, and at most one nodata value, which all bands share."""
        masked = self._alpha or self._shared_masks or self._own_masks
        return not masked and len(np.unique(self._ranges)) <= 1

    @property
    def value(self) -> float | None:
        """That value, if there is one."""
        return float(self._ranges[0][0, 0]) if self._ranges else None

    def valid(self, pixels: np.ndarray, window: Window) -> np.ndarray:
        """Which (rows, columns) have data in every band."""
        missing = self.missing(pixels, window)
        if missing is None:
            return np.ones(pixels.shape[:2], bool)
        return np.asarray(~missing.any(axis=2))

    def missing(self, pixels: np.ndarray, window: Window) -> np.ndarray | None:
        """Which of the (rows, columns, bands) stored values are missing. None if none can be."""
        missing = self._missing_values(pixels)
        masks = [(slice(None), self._file.read_mask(window, n)) for n in self._shared_masks]
        masks += [(slice(None), self._file.read(window, [n])[..., 0] != 0) for n in self._alpha]
        masks += [(slice(i, i + 1), self._file.read_mask(window, n)) for i, n in self._own_masks]
        for bands, shown in masks:
            if not shown.all():
                missing = np.zeros_like(pixels, bool) if missing is None else missing
                missing[~shown, bands] = True
        return missing

    def _missing_values(self, pixels: np.ndarray) -> np.ndarray | None:
        """The extremes of a window are quick to find, and usually rule nodata out."""
        if not self._ranges and pixels.dtype.kind != "f":
            return None
        least, most = float(pixels.min()), float(pixels.max())
        missing = None
        if not -HUGE < least <= most < HUGE:  # NaN too
            missing = ~((pixels > -HUGE) & (pixels < HUGE))
        for low, high in self._ranges:
            if not ((low > most) | (high < least)).all():
                found = _within(pixels, low, high)
                missing = found if missing is None else missing | found
        return missing


def zero_fill(pixels: np.ndarray) -> np.ndarray:
    """Which pixels of (..., bands) imagery are zero in every band, as undeclared fill is."""
    if pixels.shape[-1] == 1:
        return np.zeros(pixels.shape[:-1], bool)
    fill = pixels[..., pixels.shape[-1] // 2] == 0
    if fill.any():
        fill[fill] = ~pixels[fill].any(axis=-1)
    return fill


def _within(pixels: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    if (low == low[0]).all() and (high == low[0]).all():  # one value: no conversion needed
        return pixels == pixels.dtype.type(low[0])
    return (pixels >= low) & (pixels <= high)


def _ranges(file: RasterFile, number: int) -> list[tuple[float, float]]:
    """The ranges of a band's stored values that are nodata."""
    dtype = file.dtype([number])
    (scale,), (offset,) = scaling(file, [number])
    # QGIS compares the user's values with scaled ones, and leaves an open end as NaN.
    ranges = [
        sorted((np.where(np.isnan(ends), (-np.inf, np.inf), ends) - offset) / scale)
        for ends in file.user_nodata[number]
    ]
    declared = file.dataset.GetRasterBand(number).GetNoDataValue()
    if declared is not None and number not in file.ignores_file_nodata:
        ranges.append([declared, declared])
    stored = [_as_stored(low, high, dtype) for low, high in ranges]
    return [(low, high) for low, high in stored if low <= high]


def _as_stored(low: float, high: float, dtype: np.dtype) -> tuple[float, float]:
    """A range, with its ends moved to values that the type can hold. It may come out empty."""
    if dtype.kind == "f":
        low, high = np.array([max(low, -HUGE), min(high, HUGE)]).clip(-2 * HUGE, 2 * HUGE)
        return float(dtype.type(low)), float(dtype.type(high))
    slack = 1e-3  # undoing a scale leaves rounding errors
    low, high = np.ceil(low - slack), np.floor(high + slack)
    return max(low, float(np.iinfo(dtype).min)), min(high, float(np.iinfo(dtype).max))
