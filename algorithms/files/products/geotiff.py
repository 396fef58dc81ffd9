"""Streaming bands into a GeoTIFF, from sources whose pixels nest in its grid."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
from osgeo import gdal

from ....core.grid.windows import Window
from ....core.monitor import Progress
from ..gdal_calls import close, gdal_errors, returned
from ..workers import in_parallel, thread_count
from ..write.raster_output import ADVICE
from .coding import Coding
from .description import SourceBand
from .place import Nesting, Place
from .sources import PIECE_BYTES, Source, piece_size

# Flat tiles, since a deep cube arrives a few rows at a time. Empty ones take no room.
TILE_HEIGHT, TILE_WIDTH = 64, 256
LAYOUT = [
    "TILED=YES", f"BLOCKYSIZE={TILE_HEIGHT}", f"BLOCKXSIZE={TILE_WIDTH}", "INTERLEAVE=BAND",
    "SPARSE_OK=TRUE", "BIGTIFF=IF_NEEDED", "PHOTOMETRIC=MINISBLACK",
]  # fmt: skip
COPIES = 6  # of a piece, that a thread has in work or waiting to be written

Write = Callable[[Window, Sequence[int], np.ndarray], None]


class Layer(NamedTuple):
    """Bands of one source, and their `numbers` in the image.

    mask : 1 where they are nodata.
    averaged : how many of the original pixels go into each of the source's.
    """

    bands: Sequence[SourceBand]
    numbers: Sequence[int]
    mask: Source | None = None
    averaged: int = 1

    @property
    def source(self) -> Source:
        return self.bands[0].source


class Piece(NamedTuple):
    layer: Layer
    window: Window

    @property
    def n_values(self) -> int:
        return len(self.layer.bands) * self.window.height * self.window.width


def in_order(layers: Sequence[Layer]) -> list[SourceBand]:
    numbered = {n: band for layer in layers for n, band in zip(layer.numbers, layer.bands)}
    return [numbered[number] for number in sorted(numbered)]


def write_geotiff(
    path: Path, layers: Sequence[Layer], grid: Place, coding: Coding, progress: Progress
) -> None:
    """It is not compressed, which would take longer than all else and slow every later step."""
    nestings = {
        source: cast(Nesting, source.place.nesting_in(grid))
        for layer in layers
        for source in filter(None, (layer.source, layer.mask))
    }

    def read(piece: Piece) -> np.ndarray:
        layer, window = piece
        bands, source, mask = layer.bands, layer.source, layer.mask
        under = _under(window, nestings[source])
        values = coding.encode(source.read(under, [band.index for band in bands]), bands)
        values = _enlarged(values, under, window, nestings[source])
        if mask:
            under = _under(window, nestings[mask])
            if (hidden := mask.read(under, [0])).any():
                hidden = _enlarged(hidden, under, window, nestings[mask]).view(bool)
                np.copyto(values, coding.dtype.type(coding.nodata), where=hidden)
        return values

    pieces = [piece for layer in layers for piece in _pieces(layer, grid, nestings, coding)]
    done = np.cumsum([piece.n_values for piece in pieces], dtype=float)
    largest = max((piece.n_values for piece in pieces), default=1) * coding.dtype.itemsize
    threads = thread_count(COPIES * largest, 1 if largest > 4 * PIECE_BYTES else 0)
    with (
        new_geotiff(path, in_order(layers), grid, coding) as write,
        in_parallel(read, pieces, threads) as results,
    ):
        for piece, values, count in zip(pieces, results, done):
            write(piece.window, piece.layer.numbers, values)
            progress(count / done[-1])


@contextmanager
def new_geotiff(
    path: Path, bands: Sequence[SourceBand], grid: Place, coding: Coding, compress: bool = False
) -> Iterator[Write]:
    """Give a function that writes a window of the bands with these numbers."""

    def write(window: Window, numbers: Sequence[int], values: np.ndarray) -> None:
        with writing(path):
            dataset.WriteArray(values, window.column, window.row, band_list=list(numbers))
            for number in numbers:
                dataset.GetRasterBand(number).FlushCache()

    options = [*LAYOUT, *(["COMPRESS=DEFLATE", "ZLEVEL=1"] if compress else [])]
    size = grid.shape[1], grid.shape[0], len(bands)
    with writing(path):
        create = gdal.GetDriverByName("GTiff").Create
        dataset = returned(create(str(path), *size, coding.gdal_type, options))
    try:
        with writing(path):
            coding.label(dataset, bands, grid)
        yield write
    finally:
        with writing(path):
            close(dataset)


def writing(path: Path) -> AbstractContextManager[None]:
    return gdal_errors(f"Cannot write {path.name}", ADVICE)


def _pieces(
    layer: Layer, grid: Place, nestings: dict[Source, Nesting], coding: Coding
) -> Iterator[Piece]:
    """Cover the part of the grid that a layer reaches, along its source's blocks."""
    source, (extent, down, across) = layer.source, nestings[layer.source]
    depth, rows, columns = source.block
    depth, rows, columns = piece_size(
        (depth, rows * down, columns * across), extent[2:], coding.dtype.itemsize * layer.averaged
    )
    reach = extent.intersection(grid.whole)
    if layer.mask:
        reach = reach.intersection(nestings[layer.mask].window)
    by_index = sorted(zip(layer.bands, layer.numbers), key=lambda pair: pair[0].index)
    for _, group in groupby(by_index, key=lambda pair: pair[0].index // depth):
        bands, numbers = zip(*group)
        some = layer._replace(bands=bands, numbers=numbers)
        for tile in reach.within(extent).tiles_under((rows, columns), extent[2:]):
            moved = tile._replace(row=tile.row + extent.row, column=tile.column + extent.column)
            if (window := moved.intersection(reach)).height and window.width:
                yield Piece(some, window)


def _under(window: Window, nesting: Nesting) -> Window:
    """The source's pixels under a window of the grid."""
    rows, columns = window.within(nesting.window).slices
    row, column = rows.start // nesting.down, columns.start // nesting.across
    bottom, right = -(-rows.stop // nesting.down), -(-columns.stop // nesting.across)
    return Window(row, column, bottom - row, right - column)


def _enlarged(values: np.ndarray, under: Window, window: Window, nesting: Nesting) -> np.ndarray:
    """The values of `under`, repeated to fill `window`."""
    extent, down, across = nesting
    if down == across == 1:
        return values
    wide = np.empty((*values.shape, across), values.dtype)
    for step in range(across):  # several times quicker than `repeat` on the last axis
        wide[..., step] = values
    large = wide.reshape(*values.shape[:2], -1).repeat(down, axis=1)
    corner = Window(extent.row + under.row * down, extent.column + under.column * across, 0, 0)
    return large[(slice(None), *window.within(corner).slices)]
