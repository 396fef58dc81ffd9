"""How a raster lies in its file, and so which windows are quick to read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from osgeo import gdal

from ....core.grid.windows import Window, tiles

# Small enough to stay in the processor's cache between reading and projecting.
PIXEL_INTERLEAVED_BYTES = 2**22
# Where each band is a separate read, or even a separate file, longer reads pay.
BAND_INTERLEAVED_BYTES = 2**24
# With few bands, the class scores of a window outweigh its pixels.
WINDOW_PIXELS = 2**17
SLAB_BYTES = 2**23
# Below this many bands, GDAL caches all of a block's bands when it loads one.
MANY_BANDS = 128
# A block beyond either of these is read in parts.
LARGEST_WINDOW_BYTES = 2**27
LARGEST_WINDOW_PIXELS = 2**20


@dataclass(frozen=True)
class Layout:
    """A file's (rows, columns) a block, and its bytes a pixel over all bands.

    interleaved : whether a block holds every band.
    cached : whether pixels come through GDAL's block cache, as compressed ones must.
    band_by_band : whether a VRT takes the bands of interleaved blocks one at a time. GDAL then
        loads each block of a window again for each band, unless there is only one.
    """

    block: tuple[int, int]
    pixel_bytes: int
    interleaved: bool
    cached: bool
    band_by_band: bool = False

    @classmethod
    def of(cls, dataset: gdal.Dataset) -> Layout:
        band = dataset.GetRasterBand(1)
        structure = dataset.GetMetadata("IMAGE_STRUCTURE")
        columns, rows = band.GetBlockSize()
        return cls(
            (rows, columns),
            dataset.RasterCount * gdal.GetDataTypeSize(band.DataType) // 8,
            interleaved=structure.get("INTERLEAVE") == "PIXEL" and dataset.RasterCount > 1,
            cached=structure.get("COMPRESSION", "NONE") != "NONE",
        )

    def over(self, sources: Sequence[Layout], is_plain: bool) -> Layout:
        """A VRT's true layout, given those of the files behind it. Its own blocks are made up.

        `is_plain` says that it passes values on as they are.
        """
        interleaved = any(source.interleaved for source in sources)
        whole = is_plain and all(source.pixel_bytes == self.pixel_bytes for source in sources)
        cached = (interleaved and not whole) or any(source.cached for source in sources)
        pixel_bytes = max(self.pixel_bytes, sources[0].pixel_bytes if interleaved else 0)
        return Layout(
            sources[0].block, pixel_bytes, interleaved, cached, interleaved and not is_plain
        )

    @property
    def by_pixel(self) -> bool:
        """Whether pixels arrive with their bands together. The cache holds each band apart."""
        return self.interleaved and not self.cached

    def window_size(self, shape: tuple[int, int]) -> tuple[int, int]:
        """Rows and columns of windows made of whole blocks, so that none is decoded twice."""
        rows, columns = min(self.block[0], shape[0]), min(self.block[1], shape[1])
        largest = min(LARGEST_WINDOW_BYTES // self.pixel_bytes, LARGEST_WINDOW_PIXELS)
        if rows * columns > largest:
            return max(largest // columns, 1), columns
        wanted = PIXEL_INTERLEAVED_BYTES if self.by_pixel else BAND_INTERLEAVED_BYTES
        blocks = max(min(wanted // self.pixel_bytes, WINDOW_PIXELS) // (rows * columns), 1)
        blocks = 1 if self.band_by_band and self.pixel_bytes >= MANY_BANDS else blocks
        across = -(-shape[1] // columns)
        return rows * max(blocks // across, 1), columns * min(blocks, across)

    def slabs(self, window: Window) -> list[Window]:
        """A window of large cached blocks in parts, for one thread to take from its cache."""
        most = min(SLAB_BYTES // self.pixel_bytes, WINDOW_PIXELS)
        rows = max(most // window.width, 1) if self.cached else window.height
        parts = tiles((window.height, window.width), (rows, window.width))
        return [window._replace(row=window.row + part.row, height=part.height) for part in parts]

    def blocks_under(self, window: Window) -> set[tuple[int, ...]]:
        spans = zip(window.slices, self.block)
        return set(product(*(range(s.start // n, (s.stop - 1) // n + 1) for s, n in spans)))

    @property
    def block_bytes(self) -> int:
        return self.block[0] * self.block[1] * self.pixel_bytes
