"""Writing tiled, compressed GeoTIFFs a window at a time."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import numpy as np
from osgeo import gdal, gdal_array

from ....core.errors import HyperpursuitError
from ....core.grid.windows import Window
from ..gdal_calls import close, gdal_errors, returned
from ..raster.grid import Grid, gdal_wkt

TILE_SIDE = 256
TILE_ROW_BYTES = 2**24  # a row of tiles waits in memory, so wide, deep rasters get flatter ones
CACHE_BYTES = 2**19
ADVICE = "Check that the folder can be written to and that the disk has room."


class RasterWriter:
    """A new GeoTIFF, complete when its `with` block ends.

    It takes windows of any shape that cover `extent` once; the rest of the grid is nodata.
    GDAL gets only whole tiles, since a tile written in parts is compressed for each part.
    """

    def __init__(
        self,
        path: Path,
        grid: Grid,
        n_bands: int,
        dtype: type | np.dtype,
        nodata: float | None,
        extent: Window | None = None,
    ) -> None:
        self._path, self._shape, self._dtype = path, grid.shape, np.dtype(dtype)
        self._extent = extent or Window(0, 0, *grid.shape)
        self._fill = nodata or 0
        self._unfinished: dict[Window, tuple[np.ndarray, int]] = {}
        self._cached_bytes = 0
        with self._failures():
            self._dataset = _create(path, grid, n_bands, self._dtype)
            self.bands = [self._dataset.GetRasterBand(n + 1) for n in range(n_bands)]
            if nodata is not None:
                for band in self.bands:
                    band.SetNoDataValue(nodata)
        columns, rows = self.bands[0].GetBlockSize()
        self._tile_size = rows, columns

    def __enter__(self) -> RasterWriter:
        return self

    def __exit__(self, failure: type | None, *_: object) -> None:
        # After a failure, that one is the news, and the file is about to be removed.
        with suppress(*([HyperpursuitError] if failure else [])), self._failures():
            try:
                has_names = bool(self.bands[0].GetCategoryNames())
                self._dataset.FlushCache()
            finally:
                del self.bands
                close(self._dataset)
        if not failure:
            _check_side_file(self._path, has_names)

    def write(self, window: Window, pixels: np.ndarray | None) -> None:
        """Write (rows, columns) or (rows, columns, bands) values, or nodata for None."""
        for tile in window.tiles_under(self._tile_size, self._shape):
            started = tile in self._unfinished
            values, to_come = self._unfinished.pop(tile) if started else self._blank(tile)
            part = tile.intersection(window)
            if pixels is not None:
                given = np.atleast_3d(pixels)[part.within(window).slices]
                values.transpose(1, 2, 0)[part.within(tile).slices] = given
            if to_come := to_come - part.height * part.width:
                self._unfinished[tile] = values, to_come
            else:
                self._store(tile, values)

    def name_bands(self, names: Sequence[str]) -> None:
        for band, name in zip(self.bands, names):
            band.SetDescription(name)

    def _failures(self) -> AbstractContextManager[None]:
        return gdal_errors(f"Cannot write {self._path.name}", ADVICE)

    def _blank(self, tile: Window) -> tuple[np.ndarray, int]:
        """A tile's (bands, rows, columns) values, and how many of its pixels are to come."""
        values = np.full((len(self.bands), tile.height, tile.width), self._fill, self._dtype)
        expected = tile.intersection(self._extent)
        return values, expected.height * expected.width

    def _store(self, tile: Window, values: np.ndarray) -> None:
        with self._failures():
            for band, plane in zip(self.bands, values):
                band.WriteArray(plane, tile.column, tile.row)
            self._cached_bytes += values.nbytes
            if self._cached_bytes > CACHE_BYTES:
                self._cached_bytes = 0
                for band in self.bands:
                    band.FlushCache()


def _check_side_file(raster: Path, is_needed: bool) -> None:
    """What a GeoTIFF has no place for goes in an .aux.xml, and GDAL ignores a failure there."""
    side = raster.with_name(f"{raster.name}.aux.xml")
    is_whole = side.exists() and side.read_bytes().rstrip().endswith(b"</PAMDataset>")
    if (is_needed or side.exists()) and not is_whole:
        raise HyperpursuitError(f"Cannot write {side.name}. {ADVICE}")


def _create(path: Path, grid: Grid, n_bands: int, dtype: np.dtype) -> gdal.Dataset:
    rows, columns = grid.shape
    tile_height = TILE_SIDE
    while tile_height > 16 and tile_height * columns * n_bands * dtype.itemsize > TILE_ROW_BYTES:
        tile_height //= 2
    options = [
        "TILED=YES", f"BLOCKXSIZE={TILE_SIDE}", f"BLOCKYSIZE={tile_height}", "INTERLEAVE=BAND",
        "COMPRESS=DEFLATE", "ZLEVEL=1", "BIGTIFF=IF_SAFER",
        f"PREDICTOR={3 if dtype.kind == 'f' else 2 if n_bands > 1 else 1}",
        *(["PHOTOMETRIC=MINISBLACK"] if n_bands > 1 else []),  # or a fourth band becomes alpha
    ]  # fmt: skip
    code = gdal_array.NumericTypeCodeToGDALTypeCode(dtype)
    driver = gdal.GetDriverByName("GTiff")
    dataset = returned(driver.Create(str(path), columns, rows, n_bands, code, options))
    if grid.is_georeferenced:
        dataset.SetGeoTransform(grid.geotransform)
    if grid.crs.isValid():
        dataset.SetProjection(gdal_wkt(grid.crs))
    return dataset
