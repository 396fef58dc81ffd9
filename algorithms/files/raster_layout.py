"""How a raster lies in its file, and so which windows are quick to read."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

from osgeo import gdal

from ...core.windows import Window

# Small enough to stay in the processor's cache between reading and projecting.
PIXEL_INTERLEAVED_BYTES = 2**22
# Where each band is a separate read, or even a separate file, longer reads pay.
BAND_INTERLEAVED_BYTES = 2**24
# With few bands, the class scores of a window outweigh its pixels.
WINDOW_PIXELS = 2**17
# A block beyond either of these is read in parts.
LARGEST_WINDOW_BYTES = 2**27
LARGEST_WINDOW_PIXELS = 2**20


@dataclass(frozen=True)
class Layout:
    """A file's (rows, columns) a block, its bytes a pixel over all bands, and their order."""

    block: tuple[int, int]
    pixel_bytes: int
    by_pixel: bool
    compressed: bool

    @classmethod
    def of(cls, dataset: gdal.Dataset) -> Layout:
        band = dataset.GetRasterBand(1)
        structure = dataset.GetMetadata("IMAGE_STRUCTURE")
        columns, rows = band.GetBlockSize()
        pixel_bytes = dataset.RasterCount * gdal.GetDataTypeSize(band.DataType) // 8
        compressed = structure.get("COMPRESSION", "NONE") != "NONE"
        # Compressed pixels come through GDAL's cache, which holds each band apart.
        by_pixel = structure.get("INTERLEAVE") == "PIXEL" and not compressed
        return cls((rows, columns), pixel_bytes, by_pixel, compressed)

    def over(self, source: Layout) -> Layout:
        """A VRT's true layout, given that of a file behind it. Its own blocks are made up."""
        whole_pixels = source.by_pixel and source.pixel_bytes == self.pixel_bytes
        return Layout(source.block, self.pixel_bytes, whole_pixels, source.compressed)

    def window_size(self, shape: tuple[int, int]) -> tuple[int, int]:
        """Rows and columns of windows made of whole blocks, so that none is decoded twice."""
        rows, columns = min(self.block[0], shape[0]), min(self.block[1], shape[1])
        largest = min(LARGEST_WINDOW_BYTES // self.pixel_bytes, LARGEST_WINDOW_PIXELS)
        if rows * columns > largest:
            return max(largest // columns, 1), columns
        wanted = PIXEL_INTERLEAVED_BYTES if self.by_pixel else BAND_INTERLEAVED_BYTES
        blocks = max(min(wanted // self.pixel_bytes, WINDOW_PIXELS) // (rows * columns), 1)
        across = -(-shape[1] // columns)
        return rows * max(blocks // across, 1), columns * min(blocks, across)

    def blocks_under(self, window: Window) -> set[tuple[int, ...]]:
        spans = zip(window.slices, self.block)
        return set(product(*(range(s.start // n, (s.stop - 1) // n + 1) for s, n in spans)))

    @property
    def block_bytes(self) -> int:
        return self.block[0] * self.block[1] * self.pixel_bytes


def shared_part(first: Window, second: Window) -> Window:
    """Where two windows overlap. Its height or width is 0 if they do not."""
    row, column = max(first.row, second.row), max(first.column, second.column)
    bottom = min(first.row + first.height, second.row + second.height)
    right = min(first.column + first.width, second.column + second.width)
    return Window(row, column, max(bottom - row, 0), max(right - column, 0))
