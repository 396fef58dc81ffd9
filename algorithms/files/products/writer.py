"""Writing any descriptions as one image: masks first, then each source is brought to the grid."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from ....core.descriptions import MAX_BANDS
from ....core.errors import HyperpursuitError
from ....core.grid.windows import Window
from ....core.monitor import Monitor, Progress
from .coding import Coding
from .common_grid import SAME_SIZE
from .description import Description, SourceBand
from .display import save_style
from .geotiff import Layer, write_geotiff
from .masks import MASK_CODING, cloud_share, write_mask
from .place import Place
from .sources import PIECE_BYTES, Raster, Source
from .vrt import write_vrt, write_warped

# The sides of a warped block. GDAL refuses less.
SMALLEST_BLOCK, LARGEST_BLOCK = 32, 512
# Where the progress bar stands after the masks, after any copies, and after the image.
MASKED, COPIED, WRITTEN = 0.1, 0.3, 0.98


def write_image(
    path: Path, parts: Sequence[Description], grid: Place, monitor: Monitor, progress: Progress
) -> bool:
    """Write a GeoTIFF or a VRT, and its style. False if it seems to hold nothing but nodata."""
    bands = [band for part in parts for band in part.bands]
    if len(bands) > MAX_BANDS:
        raise HyperpursuitError(
            f"The image would have {len(bands):,} bands, and the limit is {MAX_BANDS:,}."
        )
    is_virtual = path.suffix.lower() == ".vrt"
    with ExitStack() as stack:
        # A VRT keeps its side files. They are named after it.
        folder = (
            path.parent if is_virtual else stack.enter_context(TemporaryDirectory(dir=path.parent))
        )
        writer = _Writer(Path(folder) / path.name, grid, is_virtual, monitor, progress)
        masks = [writer.mask(part) for part in parts]
        has_gaps = any(masks) or not all(_fills(p, grid) for part in parts for p in part.places)
        coding = Coding.of(bands, has_gaps)
        layers = [writer.on_grid(layer, coding) for layer in _layers(parts, masks)]
        if is_virtual:
            write_vrt(path, layers, grid, coding)
        else:
            write_geotiff(path, layers, grid, coding, writer.stage(WRITTEN))
    return save_style(path, bands, coding, monitor)


class _Writer:
    """The side files of one image, and its progress."""

    def __init__(
        self, stem: Path, grid: Place, is_virtual: bool, monitor: Monitor, progress: Progress
    ) -> None:
        self._stem, self._grid, self._is_virtual = stem, grid, is_virtual
        self._monitor, self._progress = monitor, progress
        self._numbers, self._done = count(1), 0.0

    def stage(self, end: float) -> Progress:
        """Progress from here to `end`, which is also where Cancel takes effect."""
        start = self._done

        def report(fraction: float) -> None:
            self._monitor.check()
            self._done = start + fraction * max(end - start, 0)
            self._progress(self._done)

        return report

    def mask(self, part: Description) -> Source | None:
        """Where a part's flags are set, if they are anywhere."""
        if not part.flags:
            return None
        counts = write_mask(path := self._side_file("mask.tif"), part, self.stage(MASKED))
        if sentence := cloud_share(part, counts):
            self._monitor.log(sentence)
        if not any(counts.values()):
            path.unlink()
            return None
        layer = Layer([SourceBand(Raster.at(path), 0, "Masked")], [1])
        return self.on_grid(layer, MASK_CODING, shrinking="max").source

    def on_grid(self, layer: Layer, coding: Coding, shrinking: str = "average") -> Layer:
        """The same bands from a source whose pixels nest in the grid."""
        self._monitor.check()
        place = layer.source.place
        nests = place.nesting_in(self._grid) is not None
        if self._is_virtual or not nests:
            layer = self._as_raster(layer, coding)
        if nests:
            return layer
        ratio = place.coarseness_of(self._grid)
        if not ratio > SAME_SIZE:
            resampling = "near"
        else:
            resampling = "mode" if any(band.is_classes for band in layer.bands) else shrinking
        averaged = math.ceil(ratio**2) if ratio > 1 else 1
        side = math.isqrt(PIECE_BYTES // (len(layer.bands) * coding.dtype.itemsize * averaged))
        side = min(max(side // SMALLEST_BLOCK, 1) * SMALLEST_BLOCK, LARGEST_BLOCK)
        inner, outer = self._side_file("bands.vrt"), self._side_file("warped.vrt")
        write_vrt(inner, [_alone(layer)], replace(place, crs=place.crs or self._grid.crs), coding)
        write_warped(outer, inner, self._grid, resampling, side)
        warped = replace(Raster.at(outer), place=self._grid, block=(len(layer.bands), side, side))
        return layer._replace(bands=coding.encoded(layer.bands, warped), averaged=averaged)

    def _as_raster(self, layer: Layer, coding: Coding) -> Layer:
        """Bands that a VRT can name. Those that GDAL has no such name for are copied."""
        if raster := layer.source.as_raster():
            rows, columns = raster.place.shape
            raster.read(Window(rows - 1, columns - 1, 1, 1), [raster.n_bands - 1])  # is it whole?
            return layer._replace(bands=[replace(band, source=raster) for band in layer.bands])
        path = self._side_file("bands.tif")
        if self._is_virtual:
            self._monitor.log(f"A VRT cannot read this layout, so it is copied to {path.name}.")
        progress = self.stage(WRITTEN if self._is_virtual else COPIED)
        write_geotiff(path, [_alone(layer)], layer.source.place, coding, progress)
        return layer._replace(bands=coding.encoded(layer.bands, Raster.at(path)))

    def _side_file(self, ending: str) -> Path:
        return self._stem.with_name(f"{self._stem.name}.{next(self._numbers)}-{ending}")


def _layers(parts: Sequence[Description], masks: Sequence[Source | None]) -> Iterator[Layer]:
    numbers = count(1)
    for part, mask in zip(parts, masks):
        by_source: dict[Source, list[tuple[SourceBand, int]]] = {}
        for band, number in zip(part.bands, numbers):
            by_source.setdefault(band.source, []).append((band, number))
        for pairs in by_source.values():
            yield Layer([band for band, _ in pairs], [number for _, number in pairs], mask)


def _alone(layer: Layer) -> Layer:
    return Layer(layer.bands, range(1, len(layer.bands) + 1))


def _fills(place: Place, grid: Place) -> bool:
    nesting = place.nesting_in(grid)
    return nesting is not None and nesting.window.intersection(grid.whole) == grid.whole
