"""Anything that gives bands of pixels on a grid, and the pieces in which to read it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
from osgeo import gdal, gdal_array

from ....core.grid.windows import Window
from ..gdal_calls import gdal_errors, gdal_settings, returned
from ..raster.layout import Layout
from ..raster.raster_file import DAMAGED
from .place import Place

# Pixels are read and written about this many bytes at a time.
PIECE_BYTES = 2**24
LARGEST_PIECE_BYTES = 2**27  # a block beyond this is read in parts


class Source(Protocol):
    """Bands are counted from 0. Any thread may read."""

    @property
    def place(self) -> Place: ...

    @property
    def dtype(self) -> np.dtype: ...

    @property
    def n_bands(self) -> int: ...

    @property
    def block(self) -> tuple[int, int, int]:
        """The bands, rows and columns that are stored together."""

    def read(self, window: Window, bands: Sequence[int]) -> np.ndarray:
        """Stored values (bands, rows, columns), which the caller may change."""

    def as_raster(self) -> Raster | None:
        """The same pixels as a dataset that a VRT can name, if GDAL has one."""


@dataclass(frozen=True)
class Raster:
    """A dataset that GDAL opens by name. It is open only for each read, so no cache builds up.

    is_lasting : whether the name will still open it after this run.
    """

    path: str
    place: Place
    dtype: np.dtype
    n_bands: int
    block: tuple[int, int, int]
    options: tuple[str, ...] = ()
    is_lasting: bool = True

    @classmethod
    def at(cls, path: str | Path, drivers: Sequence[str] = ()) -> Raster:
        """`drivers` are the only ones that may open it, if any are given."""
        with reading(str(path)):
            dataset = _open(str(path), (), drivers)
            code = returned(dataset.GetRasterBand(1)).DataType
            dtype = np.dtype(gdal_array.GDALTypeCodeToNumericTypeCode(code))
            block = block_of(Layout.of(dataset), dataset.RasterCount)
            return cls(str(path), Place.of(dataset), dtype, dataset.RasterCount, block)

    def read(self, window: Window, bands: Sequence[int]) -> np.ndarray:
        row, column, height, width = window
        pixels = np.empty((len(bands), height, width), self.dtype)
        with reading(self.path):
            dataset, numbers = _open(self.path, self.options), [band + 1 for band in bands]
            returned(dataset.ReadAsArray(column, row, width, height, pixels, band_list=numbers))
        return pixels

    def overview(self, window: Window, band: int, shape: tuple[int, int]) -> np.ndarray:
        """A window of one band, thinned to `shape`, as floats."""
        row, column, height, width = window
        with reading(self.path), gdal_settings({"GTIFF_DIRECT_IO": "YES"}):
            dataset = _open(self.path, self.options)
            read = dataset.GetRasterBand(band + 1).ReadAsArray
            return returned(read(column, row, width, height, buf_obj=np.empty(shape)))

    def as_raster(self) -> Raster | None:
        # Before GDAL 3.7, a VRT would take signed bytes for unsigned ones.
        loses_sign = self.dtype == np.int8 and not hasattr(gdal, "GDT_Int8")
        return self if self.is_lasting and not loses_sign else None


def block_of(layout: Layout, n_bands: int) -> tuple[int, int, int]:
    return (n_bands if layout.interleaved else 1, *layout.block)


def piece_size(
    block: tuple[int, int, int], shape: tuple[int, int], value_bytes: int
) -> tuple[int, int, int]:
    """Bands, rows and columns to read at once: whole blocks, so that none is decoded twice.

    >>> piece_size((1, 1024, 1024), (10980, 10980), 2)
    (1, 1024, 8192)
    """
    depth, rows, columns = block[0], min(block[1], shape[0]), min(block[2], shape[1])
    row_bytes = depth * columns * value_bytes
    if rows * row_bytes > LARGEST_PIECE_BYTES:
        return depth, max(LARGEST_PIECE_BYTES // row_bytes, 1), columns
    blocks = max(PIECE_BYTES // (rows * row_bytes), 1)
    across = min(blocks, -(-shape[1] // columns))
    down = min(blocks // across, -(-shape[0] // rows))
    return depth * (blocks // across // down), rows * down, columns * across


def reading(path: str) -> AbstractContextManager[None]:
    return gdal_errors(f"Cannot read {Path(path).name}", DAMAGED)


def _open(path: str, options: Sequence[str], drivers: Sequence[str] = ()) -> gdal.Dataset:
    flags = gdal.OF_RASTER | gdal.OF_VERBOSE_ERROR
    only = {"allowed_drivers": list(drivers)} if drivers else {}
    return returned(gdal.OpenEx(path, flags, open_options=list(options), **only))
