"""How the bands of an image are stored: one type and one nodata value for them all."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from osgeo import gdal, gdal_array

from ..raster.bands import write_wavelength
from .description import SourceBand
from .place import Place
from .sources import Source


@dataclass(frozen=True)
class Coding:
    """Integers stay as they are stored, with a scale and offset. Floats are true values."""

    dtype: np.dtype
    nodata: float | None

    @classmethod
    def of(cls, bands: Sequence[SourceBand], has_gaps: bool) -> Coding:
        """Integers where one value can mark all nodata, else floats that hold every value."""
        types = {band.source.dtype for band in bands}
        dtype = (
            np.result_type(np.uint8, *types)
            if np.dtype("int8") in types
            else np.result_type(*types)
        )
        nodata, *others = {band.nodata for band in bands}
        if dtype.kind != "f" and not others and not (has_gaps and nodata is None):
            return cls(dtype, nodata)
        return cls(np.result_type(np.float32, *types), np.nan)

    @property
    def is_float(self) -> bool:
        return self.dtype.kind == "f"

    @property
    def gdal_type(self) -> int:
        return gdal_array.NumericTypeCodeToGDALTypeCode(self.dtype)

    def encode(self, stored: np.ndarray, bands: Sequence[SourceBand]) -> np.ndarray:
        """(bands, rows, columns) values as they are written. `stored` may be changed."""
        values = stored.astype(self.dtype, copy=False)
        for plane, original, band in zip(values, stored, bands):
            for marker in (band.nodata if self.is_float else None, band.saturated):
                if marker is not None and (missing := original == marker).any():
                    plane[missing] = self.nodata
            if self.is_float and (band.scale, band.offset) != (1, 0):
                plane[...] = plane * np.float64(band.scale) + band.offset
        return values

    def encoded(self, bands: Sequence[SourceBand], source: Source) -> list[SourceBand]:
        """The same bands, once they have been written to `source`."""
        if self.is_float:
            bands = [replace(band, scale=1.0, offset=0.0) for band in bands]
        return [
            replace(band, source=source, index=index, nodata=self.nodata, saturated=None)
            for index, band in enumerate(bands)
        ]

    def label(self, dataset: gdal.Dataset, bands: Sequence[SourceBand], grid: Place) -> None:
        """Give a new dataset its place, and each band its name, wavelength, scale and nodata."""
        if grid.is_georeferenced:
            dataset.SetGeoTransform(grid.geotransform)
        if grid.crs:
            dataset.SetProjection(grid.crs)
        for number, band in enumerate(bands, 1):
            written = dataset.GetRasterBand(number)
            written.SetDescription(band.name)
            if self.nodata is not None:
                written.SetNoDataValue(self.nodata)
            if not self.is_float and (band.scale, band.offset) != (1, 0):
                written.SetScale(band.scale)
                written.SetOffset(band.offset)
            write_wavelength(written, band.wavelength)
