"""The one place where rasters are opened and read."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np
from osgeo import gdal, gdal_array

from ....core.errors import HyperpursuitError
from ....core.grid.windows import Window, tiles
from ....core.monitor import SILENT, Monitor
from ..gdal_calls import gdal_errors, gdal_settings, returned
from ..workers import thread_count
from .axes import takes_rows_for_bands
from .envi import EnviCube, with_short_lines
from .grid import NO_GEOTRANSFORM, Grid
from .layout import Layout
from .raster_input import RasterInput

CACHE_BYTES = 2**25  # for each thread
DAMAGED = "The file may be cut short or damaged: copy or download it again."


class RasterFile:
    """A raster layer's pixels, read through GDAL with one handle for each thread.

    Whoever opens it as an image may set these, before making a scene of it:

    finds_fill : whether fill that it does not declare is nodata.
    excluded : gives the (rows, columns) of a window that are nodata whatever they hold.
    monitor : can cancel the search for fill.
    reads_long_lines : whether bands are `described` by keys after a long line of an ENVI header.
    """

    def __init__(self, layer: RasterInput, max_threads: int = 0) -> None:
        if layer.provider != "gdal":
            raise HyperpursuitError(
                f"GDAL cannot read the layer '{layer.name}': it comes from the provider "
                f"'{layer.provider}', as WMS and XYZ layers do. Save it as a GeoTIFF "
                "(Export > Save As) and use that file."
            )
        self.source, *self._open_options = layer.source.split("|option:")
        self.name: str = Path(self.source).name
        self._given, self.reads_long_lines = self.source, True
        self.source = with_short_lines(self.source) or self.source
        self.title = layer.name or self.name
        self.max_threads = max_threads
        self._handles = threading.local()
        # Where it is safe, uncompressed files go straight to our arrays, past GDAL's cache.
        self._settings = {"GTIFF_DIRECT_IO": "YES", "GDAL_ONE_BIG_READ": "NO"}
        self.finds_fill = True
        self.excluded: Callable[[Window], np.ndarray] | None = None
        self.monitor: Monitor = SILENT
        self._fill_is_told: dict[str, bool] = {}
        require_bands(self.dataset, self.name)
        self._require_grid()
        cube = EnviCube.of(self.dataset)
        self._lines = cube if cube and cube.has_whole_lines else None
        if cube and cube.interleave == "BAND":
            self._settings["GDAL_ONE_BIG_READ"] = "YES"
        self.shape: tuple[int, int] = (self.dataset.RasterYSize, self.dataset.RasterXSize)
        self.n_bands: int = self.dataset.RasterCount
        self.grid = Grid(self.shape, self.dataset.GetGeoTransform(), layer.crs)
        self.layout = self._inspect(self.dataset, self.source)
        if self.layout.cached:
            self._settings["GTIFF_DIRECT_IO"] = "NO"
        self._is_vrt = self.dataset.GetDriver().ShortName == "VRT"
        self.window_size = self.layout.window_size(self.shape)
        self._types = {n: self._band_type(n) for n in range(1, self.n_bands + 1)}
        self.ignores_file_nodata, self.user_nodata = layer.ignores_file_nodata, layer.user_nodata

    def __enter__(self) -> RasterFile:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    @property
    def dataset(self) -> gdal.Dataset:
        """This thread's handle."""
        if not hasattr(self._handles, "dataset"):
            self._handles.dataset = self._open(self.source, self._open_options)
        return self._handles.dataset

    @property
    def described(self) -> gdal.Dataset:
        """The handle to ask for the bands' names, wavelengths and scaling."""
        if self.reads_long_lines or self.source == self._given:
            return self.dataset
        if not hasattr(self._handles, "described"):
            try:
                self._handles.described = self._open(self._given, self._open_options)
            except HyperpursuitError:  # GDAL 3.6 fails on the line, where 3.12 drops the keys
                self._handles.described = self.dataset
        return self._handles.described

    def threads(self, working_bytes: int = 0) -> int:
        """How many threads should read at once, if each also needs `working_bytes` a pixel."""
        copies = 4 if self.layout.cached else 2
        pixel_bytes = copies * self.layout.pixel_bytes + working_bytes
        return thread_count(math.prod(self.window_size) * pixel_bytes, self.max_threads)

    def windows(self) -> Iterator[Window]:
        """Cover the raster with the windows that are quickest to read."""
        return tiles(self.shape, self.window_size)

    def dtype(self, numbers: Sequence[int]) -> np.dtype:
        """The smallest type that holds the stored values of all these bands."""
        return np.result_type(*{self._types[number] for number in numbers})

    def read(self, window: Window, numbers: Sequence[int]) -> np.ndarray:
        """Stored values (rows, columns, bands), laid out in memory as they are in the file."""
        if not (self.layout.by_pixel or self._lines) or [*numbers] == [*self._types]:
            return self._read(window, numbers, self.dtype(numbers))
        # GDAL picks bands out of interleaved pixels twenty times slower than it reads them all.
        pixels = self._read(window, range(1, self.n_bands + 1), self.dtype(numbers))
        chosen = self._empty(window, len(numbers), pixels.dtype)
        return np.concatenate([pixels[..., a - 1 : b] for a, b in runs(numbers)], 2, out=chosen)

    def read_mask(self, window: Window, number: int) -> np.ndarray:
        """Where the mask that goes with a band says that there is data."""
        with self._failures():
            mask = self.dataset.GetRasterBand(number).GetMaskBand()
            values = mask.ReadAsArray(window.column, window.row, window.width, window.height)
            mask.FlushCache()
        return values != 0

    def note_fill(self, words: str) -> None:
        self._fill_is_told.setdefault(words, False)

    def new_notes(self) -> list[str]:
        """A note on the fill that was met since the last call, if any was."""
        new = sorted(words for words, is_told in self._fill_is_told.copy().items() if not is_told)
        self._fill_is_told.update(dict.fromkeys(new, True))
        note = (
            f"{self.name} has fill that it does not declare, taken as nodata: {'; '.join(new)}. "
            "If those are measurements, turn off 'Find undeclared fill' (FIND_FILL=false)."
        )
        return [note] if new else []

    @property
    def nodata_causes(self) -> str:
        """Words for what to check when pixels are nodata."""
        return "the nodata values" + (", and EXCLUDE, which keeps only 0" if self.excluded else "")

    def release(self) -> None:
        """Close every handle, which frees what it has decoded. Reading opens them again."""
        self._handles = threading.local()

    def _read(self, window: Window, numbers: Sequence[int], dtype: np.dtype) -> np.ndarray:
        pixels = self._empty(window, len(numbers), dtype)
        if self._lines:
            self._lines.read_into(pixels, window)
            return pixels
        row, column, height, width = window
        with self._failures(), gdal_settings(self._settings):
            self._make_room(window)
            bands = pixels.transpose(2, 0, 1)
            returned(
                self.dataset.ReadAsArray(column, row, width, height, bands, band_list=[*numbers])
            )
        return pixels

    def _make_room(self, window: Window) -> None:
        """Keep few blocks in GDAL's cache, which would otherwise grow to 5% of all memory."""
        needed, held = (
            self.layout.blocks_under(window),
            vars(self._handles).setdefault("held", set()),
        )
        if held and needed - held and len(needed | held) * self.layout.block_bytes > CACHE_BYTES:
            if self._is_vrt and self.layout.interleaved and self.layout.cached:
                del self._handles.dataset  # only closing frees the bands that a VRT leaves out
            elif gdal.GetCacheUsed() > CACHE_BYTES // 4:  # direct reads leave nothing there
                for number in self._types:  # not the dataset, which would lose its buffers too
                    self.dataset.GetRasterBand(number).FlushCache()
            held.clear()
        held |= needed

    def _empty(self, window: Window, n_bands: int, dtype: np.dtype) -> np.ndarray:
        if self.layout.by_pixel:
            return np.empty((window.height, window.width, n_bands), dtype)
        return np.empty((n_bands, window.height, window.width), dtype).transpose(1, 2, 0)

    def _failures(self) -> AbstractContextManager[None]:
        return gdal_errors(f"Cannot read {self.name}", DAMAGED)

    def _open(self, source: str, options: Sequence[str] = ()) -> gdal.Dataset:
        with self._failures(), gdal_settings(self._settings):
            flags = gdal.OF_RASTER | gdal.OF_VERBOSE_ERROR
            return returned(gdal.OpenEx(source, flags, open_options=list(options)))

    def _require_grid(self) -> None:
        """Refuse a raster whose rows and columns are not where QGIS shows them."""
        dataset = self.dataset
        with self._failures():
            is_swapped = takes_rows_for_bands(dataset)
        if is_swapped:
            raise HyperpursuitError(
                f"{self.name} is a cube whose bands are not its first axis, so its "
                f"{dataset.RasterCount:,} rows would be read as bands. Give the file as the "
                "PRODUCT of Prepare an image (prepare), and use the image that it makes."
            )
        has_points = dataset.GetGCPCount() or dataset.GetMetadata("RPC")
        if has_points and dataset.GetGeoTransform() == NO_GEOTRANSFORM:
            raise HyperpursuitError(
                f"{self.name} is placed by control points or RPCs, not on a regular grid. Put it "
                "on one with Raster > Projections > Warp (gdalwarp), and use the result."
            )

    def _band_type(self, number: int) -> np.dtype:
        band = self.dataset.GetRasterBand(number)
        if gdal.DataTypeIsComplex(band.DataType):
            raise HyperpursuitError(
                f"Band {number} of {self.name} holds complex numbers. "
                "Convert them to amplitude or intensity first."
            )
        flags_sign = not hasattr(gdal, "GDT_Int8")  # before GDAL 3.7, which warns if asked
        if flags_sign and band.GetMetadataItem("PIXELTYPE", "IMAGE_STRUCTURE") == "SIGNEDBYTE":
            return np.dtype(np.int8)
        dtype = np.dtype(gdal_array.GDALTypeCodeToNumericTypeCode(band.DataType))
        return np.promote_types(dtype, np.float32) if dtype.kind == "f" else dtype

    def _inspect(self, dataset: gdal.Dataset, source: str) -> Layout:
        """The layout of a file, or of those behind a VRT, each checked for being whole."""
        layout = Layout.of(dataset)
        if (cube := EnviCube.of(dataset)) and cube.missing_bytes:
            raise HyperpursuitError(
                f"Cannot read {Path(cube.path).name}: it is {cube.missing_bytes:,} bytes shorter "
                f"than its header says. {DAMAGED}"
            )
        if dataset.GetDriver().ShortName != "VRT":
            return layout
        paths = [path for path in dataset.GetFileList() or () if path != source]
        if misread := next(filter(with_short_lines, paths), None):
            raise HyperpursuitError(
                f"{self.name} is made of {Path(misread).name}, whose header has a line too long "
                "for GDAL. Give that file itself, or break the line after some commas."
            )
        parts = [
            self._inspect(self._open(path), path)
            for path in paths
            if not path.endswith((".ovr", ".msk", ".xml")) and gdal.IdentifyDriver(path)
        ]
        is_plain = "ComplexSource" not in "".join(dataset.GetMetadata("xml:VRT") or ())
        return layout.over(parts, is_plain) if parts else layout


def runs(numbers: Sequence[int]) -> list[tuple[int, int]]:
    """The first and last of each run of consecutive numbers.

    >>> runs([1, 2, 3, 7])
    [(1, 3), (7, 7)]
    """
    parts = np.split(np.asarray(numbers), np.flatnonzero(np.diff(numbers) != 1) + 1)
    return [(int(part[0]), int(part[-1])) for part in parts]


def require_bands(dataset: gdal.Dataset, name: str) -> None:
    """Refuse a container, such as a NetCDF or HDF file, and list what it holds."""
    if not dataset.RasterCount:
        parts = ", ".join(source for source, _ in dataset.GetSubDatasets()[:10])
        raise HyperpursuitError(
            f"{name} holds several rasters. Give one of them instead, or stack them with "
            f"Prepare an image: {parts}"
        )
