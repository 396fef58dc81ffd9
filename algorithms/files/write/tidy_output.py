"""Writing a class map again, with some classes merged and its small patches sieved out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from osgeo import gdal

from ....core.descriptions import MapClass
from ....core.errors import Cancelled
from ....core.grid.windows import Window, tiles
from ....core.monitor import Monitor, Progress
from ....core.spatial.patches import SmallPatches
from ..gdal_calls import close, gdal_errors, gdal_settings, returned
from ..maps.class_map import ClassMap
from ..maps.merges import record_of
from ..raster.nodata import Nodata
from .map_output import store_legend
from .raster_output import ADVICE, RasterWriter
from .styles import style_classes

STRIP_PIXELS = 2**20
SIDES = 4  # pixels that meet only at a corner are not joined, as in GDAL's Sieve and Polygonize


class Tidied(NamedTuple):
    """The pixels with data, those that the sieve changed, and the small patches left in nodata."""

    n_pixels: int
    n_changed: int
    n_islands: int


def write_tidied(
    path: Path,
    class_map: ClassMap,
    becomes: Mapping[int, MapClass],
    min_pixels: int,
    monitor: Monitor,
    progress: Progress,
) -> Tidied:
    """`becomes` has the class in the new map for every value in the old one."""
    legend = sorted(set(becomes.values()), key=lambda each: each.value)
    code_of, no_code = {value: legend.index(each) for value, each in becomes.items()}, len(legend)

    def merged(window: Window) -> tuple[Window, np.ndarray]:
        values, codes = class_map.read(window)
        return window, np.array([*map(code_of.get, values.tolist()), no_code], np.uint16)[codes]

    dtype, nodata = _type_and_nodata(class_map)
    stored = np.array([*(each.value for each in legend), nodata or 0], dtype)
    n_pixels = n_changed = 0
    with _working_copy(path.parent, class_map.grid.shape, no_code, monitor) as copy:
        with class_map.scan(merged, monitor, lambda done: progress(0.15 * done)) as results:
            for window, codes in results:
                copy.write(window, codes)
        n_islands = copy.sieve(min_pixels, lambda done: progress(0.15 + 0.65 * done))
        again = class_map.scan(merged, monitor, lambda done: progress(0.8 + 0.2 * done))
        with RasterWriter(path, class_map.grid, 1, dtype, nodata) as writer, again as results:
            writer.name_bands(["Class"])
            writer.bands[0].SetMetadata(record_of(class_map, becomes))
            store_legend(writer.bands[0], legend, dtype)
            for window, before in results:
                writer.write(window, stored[(codes := copy.read(window))])
                n_pixels += int(np.count_nonzero(codes != no_code))
                n_changed += int(np.count_nonzero(codes != before))
    style_classes(path, legend)
    return Tidied(n_pixels, n_changed, n_islands)


def _type_and_nodata(class_map: ClassMap) -> tuple[np.dtype, float | None]:
    """The map's own, unless it takes more than one value to mark its nodata."""
    dtype, nodata = class_map.file.dtype([1]), Nodata(class_map.file, [1])
    if not nodata.is_one_value or (dtype.kind == "f" and nodata.value is None):
        return np.promote_types(dtype, np.float32), np.nan
    return np.dtype(np.int16) if dtype == np.int8 else dtype, nodata.value


class _WorkingCopy:
    """A map as class indices in a raw file, which GDAL reads and writes past its cache."""

    def __init__(self, band: gdal.Band, nodata: int, monitor: Monitor) -> None:
        self._band, self._nodata, self._monitor = band, nodata, monitor
        size = max(STRIP_PIXELS // band.XSize, 1), band.XSize
        self._strips = list(tiles((band.YSize, band.XSize), size))

    def read(self, window: Window) -> np.ndarray:
        self._monitor.check()
        row, column, height, width = window
        with _failures():
            return returned(self._band.ReadAsArray(column, row, width, height))

    def write(self, window: Window, codes: np.ndarray) -> None:
        with _failures():
            self._band.WriteArray(codes, window.column, window.row)

    def sieve(self, min_pixels: int, progress: Progress) -> int:
        """Sieve until the only small patches are islands in nodata, and count those."""
        left = 1.0
        while min_pixels > 1:
            left /= 2  # the number of rounds is not known beforehand
            self._sieve_once(min_pixels, lambda done: progress(1 - left * (2 - done)))  # noqa: B023
            small = SmallPatches(map(self.read, self._strips), self._nodata, min_pixels)
            if not small.n_mergeable:
                return small.n_islands
            for strip, codes in zip(self._strips, small.merged(map(self.read, self._strips))):
                self.write(strip, codes)
        return 0

    def _sieve_once(self, min_pixels: int, progress: Progress) -> None:
        def go_on(done: float, *_: object) -> bool:
            progress(done)
            try:
                self._monitor.check()
            except Cancelled:
                return False
            return True

        band = self._band
        try:
            with _failures():
                gdal.SieveFilter(band, band.GetMaskBand(), band, min_pixels, SIDES, callback=go_on)
        finally:
            self._monitor.check()  # GDAL reports being stopped as a failure


@contextmanager
def _working_copy(
    folder: Path, shape: tuple[int, int], nodata: int, monitor: Monitor
) -> Iterator[_WorkingCopy]:
    with TemporaryDirectory(dir=folder) as scratch, gdal_settings({"GDAL_ONE_BIG_READ": "YES"}):
        with _failures():
            create, name = gdal.GetDriverByName("ENVI").Create, str(Path(scratch, "codes"))
            dataset = returned(create(name, shape[1], shape[0], 1, gdal.GDT_UInt16))
            dataset.GetRasterBand(1).SetNoDataValue(nodata)
        try:
            yield _WorkingCopy(dataset.GetRasterBand(1), nodata, monitor)
        finally:
            with _failures():
                close(dataset)


def _failures() -> AbstractContextManager[None]:
    return gdal_errors("Cannot write the working copy of the map", ADVICE)
