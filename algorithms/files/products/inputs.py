"""Any rasters as parts of a stack, with what the user set on their layers."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from osgeo import gdal
from qgis.core import QgsCoordinateReferenceSystem

from ....core.grid.windows import Window
from ....core.monitor import Monitor
from ..raster.bands import alpha_bands, bad_bands, describe_bands, scaling
from ..raster.nodata import Nodata
from ..raster.raster_file import RasterFile
from ..raster.raster_input import RasterInput
from .description import FILL, Description, Flags, SourceBand
from .place import Place
from .sources import Raster, block_of

# B2, B02, B8A or band_2, as a word of its own.
BAND_NUMBER = re.compile(r"(?<![a-z])(?:b|band[ _-]?)(\d{1,3})(a?)(?![0-9a-z])")
# What else differs among a scene's band files: Sentinel-2's resolution, and Landsat's SR or ST.
BAND_KIND = re.compile(r"[_/]r?\d\dm\b|_s[rt](?=_)")


def describe_rasters(layers: Sequence[RasterInput], monitor: Monitor) -> list[Description]:
    """A description of each, in the order in which they are stacked."""
    parts = []
    for index in stacking_order([layer.source for layer in layers]):
        monitor.check()
        with RasterFile(layers[index]) as file:
            parts.append(_describe(file, layers[index]))
    return _named_apart(parts)


def stacking_order(paths: Sequence[str]) -> list[int]:
    """The order given, except that one scene's numbered band files are sorted among themselves.

    >>> stacking_order(["june/B10.tif", "dem.tif", "june/B2.tif", "may/B1.tif"])
    [2, 1, 0, 3]
    """
    scenes = defaultdict(list)
    for index, path in enumerate(paths):
        folder, _, name = path.lower().replace("\\", "/").rpartition("/")
        if found := list(BAND_NUMBER.finditer(name)):
            number = found[-1]
            scene = BAND_KIND.sub("", f"{folder}/{name[: number.start()]}{name[number.end() :]}")
            scenes[scene].append((int(number[1]), number[2], index))
    order = list(range(len(paths)))
    for files in scenes.values():
        for (*_, slot), (*_, index) in zip(files, sorted(files)):
            order[slot] = index
    return order


def _describe(file: RasterFile, layer: RasterInput) -> Description:
    numbers = range(1, file.n_bands + 1)
    path, *options = layer.source.split("|option:")
    raster = Raster(
        os.path.abspath(path) if os.path.exists(path) else path,
        Place(file.shape, tuple(file.grid.geotransform), _wkt(layer.crs)),
        file.dtype(numbers),
        file.n_bands,
        block_of(file.layout, file.n_bands),
        tuple(options),
    )
    bands = []
    for band, scale, offset in zip(describe_bands(file), *scaling(file, numbers)):
        stored = file.dataset.GetRasterBand(band.number)
        is_alone = file.n_bands == 1 and not stored.GetDescription()
        has_legend = stored.GetColorTable() or stored.GetCategoryNames() or layer.palette
        bands.append(
            SourceBand(
                raster, band.number - 1, layer.name if is_alone else band.name, band.wavelength,
                float(scale), float(offset), Nodata(file, [band.number]).value,
                colour=gdal.GetColorInterpretationName(stored.GetColorInterpretation()),
                is_classes=bool(has_legend),
            )
        )  # fmt: skip
    part = Description(file.name, bands)
    for left_out, reason in (
        (alpha_bands(file), "transparency"),
        (bad_bands(file), "marked as bad"),
    ):
        part = part.without([band.index + 1 in left_out for band in part.bands], reason)
    kept = [band.index + 1 for band in part.bands]
    if all(Nodata(file, [number]).is_one_value for number in kept):
        return part
    hidden = _Hidden(layer, part.bands, raster.place, (file.n_bands, *raster.block[1:]))
    return replace(part, flags=[Flags(hidden, [0], {FILL: lambda found: found[0]})])


@dataclass(frozen=True, eq=False)
class _Hidden:
    """A `Source` that is true where a mask, an alpha band or a range of values hides a pixel."""

    layer: RasterInput
    bands: Sequence[SourceBand]
    place: Place
    block: tuple[int, int, int]
    dtype = np.dtype(float)  # for the size of pieces: it reads the pixels themselves
    n_bands = 1

    def read(self, window: Window, bands: Sequence[int]) -> np.ndarray:
        numbers = [band.index + 1 for band in self.bands]
        with RasterFile(self.layer) as file:
            pixels = file.read(window, numbers)
            missing = Nodata(file, numbers).missing(pixels, window)
        if missing is None:
            return np.zeros((1, window.height, window.width), bool)
        # A band's own nodata value stays a gap in that band alone.
        own = np.array([band.nodata for band in self.bands], float)
        return (missing & (pixels != own) & ~np.isnan(pixels)).any(axis=2)[None]

    def as_raster(self) -> None:
        return None


def _wkt(crs: QgsCoordinateReferenceSystem) -> str:
    variant = QgsCoordinateReferenceSystem.WktVariant.WKT_PREFERRED_GDAL
    return crs.toWkt(variant) if crs.isValid() else ""


def _named_apart(parts: list[Description]) -> list[Description]:
    """Put its file's name before each band's name that another file has too."""
    uses = Counter(name for part in parts for name in {band.name for band in part.bands})
    return [
        replace(
            part,
            bands=[
                replace(band, name=f"{Path(part.title).stem}: {band.name}")
                if uses[band.name] > 1
                else band
                for band in part.bands
            ],
        )
        for part in parts
    ]
