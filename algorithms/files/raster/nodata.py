"""Every way in which a raster can say that a pixel has no data."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
from osgeo import gdal

from ....core.grid.nodata import as_stored, missing_values
from ....core.grid.windows import Window
from .bands import alpha_bands, own_scaling
from .raster_file import RasterFile

NO_RANGE = (np.inf, -np.inf)


class Nodata:
    """Finds the missing values of some bands of a raster.

    They are the file's nodata values, those set on the layer, NaN, infinity, and whatever a
    mask or an alpha band hides. An alpha band that is among `numbers` counts as data.
    `has_fill` says that the caller may find more, which `is_one_value` must allow for.
    """

    def __init__(self, file: RasterFile, numbers: Sequence[int], has_fill: bool = False) -> None:
        self._file, self._is_lone_with_fill = file, has_fill and len(numbers) == 1
        self._alpha = [number for number in alpha_bands(file) if number not in numbers]
        flags = [file.dataset.GetRasterBand(number).GetMaskFlags() for number in numbers]
        self._shared_masks = [n for n, f in zip(numbers, flags) if f == gdal.GMF_PER_DATASET][:1]
        self._own_masks = [(i, n) for i, (n, f) in enumerate(zip(numbers, flags)) if f == 0]
        each_band = [_ranges(file, number) for number in numbers]
        # Each is (2, bands): the lowest and the highest stored value that is nodata.
        self._ranges = [np.array(r).T for r in zip_longest(*each_band, fillvalue=NO_RANGE)]

    @property
    def is_one_value(self) -> bool:
        """Whether there is no mask, and at most one nodata value, which all bands share.

        Without that value, zero in all bands stands for nodata, which takes two bands.
        """
        masked = self._alpha or self._shared_masks or self._own_masks or self._file.excluded
        if self._is_lone_with_fill and not self._ranges:
            return False
        return not masked and len(np.unique(self._ranges)) <= 1

    @property
    def value(self) -> float | None:
        """That value, if there is one."""
        return float(self._ranges[0][0, 0]) if self._ranges else None

    @property
    def values(self) -> list[float]:
        """The single values, as against ranges, that are nodata in any band."""
        return sorted({float(v) for low, high in self._ranges for v in low[low == high]})

    def valid(self, pixels: np.ndarray, window: Window) -> np.ndarray:
        """Which (rows, columns) have data in every band."""
        missing = self.missing(pixels, window)
        if missing is None:
            return np.ones(pixels.shape[:2], bool)
        return np.asarray(~missing.any(axis=2))

    def missing(self, pixels: np.ndarray, window: Window) -> np.ndarray | None:
        """Which of the (rows, columns, bands) stored values are missing. None if none can be."""
        missing = missing_values(pixels, self._ranges)
        masks = [(slice(None), self._file.read_mask(window, n)) for n in self._shared_masks]
        masks += [(slice(None), self._file.read(window, [n])[..., 0] != 0) for n in self._alpha]
        masks += [(slice(i, i + 1), self._file.read_mask(window, n)) for i, n in self._own_masks]
        for bands, shown in masks:
            if not shown.all():
                missing = np.zeros_like(pixels, bool) if missing is None else missing
                missing[~shown, bands] = True
        return missing


def _ranges(file: RasterFile, number: int) -> list[tuple[float, float]]:
    """The ranges of a band's stored values that are nodata."""
    dtype = file.dtype([number])
    (scale,), (offset,) = own_scaling(file, [number])
    # QGIS compares the user's values with scaled ones, and leaves an open end as NaN.
    ranges = [
        sorted((np.where(np.isnan(ends), (-np.inf, np.inf), ends) - offset) / scale)
        for ends in file.user_nodata[number]
    ]
    declared = file.dataset.GetRasterBand(number).GetNoDataValue()
    if declared is not None and number not in file.ignores_file_nodata:
        ranges.append([declared, declared])
    stored = [as_stored(low, high, dtype) for low, high in ranges]
    return [(low, high) for low, high in stored if low <= high]
