"""Any rasters as parts of a stack, with what the user set on their layers."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from osgeo import gdal

from ....core.descriptions import Band
from ....core.grid.fill import zero_fill
from ....core.grid.windows import Window
from ..raster.bands import alpha_bands, bad_bands, describe_bands, scaling
from ..raster.grid import gdal_wkt
from ..raster.nodata import Nodata
from ..raster.raster_file import RasterFile
from ..raster.raster_input import RasterInput
from ..raster.scene import RasterScene
from .description import FILL, Description, Flags, SourceBand
from .place import Place
from .sources import Raster, block_of

# B2, B02, B8A or band_2, as a word of its own.
BAND_NUMBER = re.compile(r"(?<![a-z])(?:b|band[ _-]?)(\d{1,3})(a?)(?![0-9a-z])")
# What else differs among a scene's band files: Sentinel-2's resolution, and Landsat's SR or ST.
BAND_KIND = re.compile(r"[_/]r?\d\dm\b|_s[rt](?=_)")


def describe_rasters(
    rasters: Sequence[tuple[RasterInput, RasterFile]], find_fill: bool, is_mixed: bool
) -> list[Description]:
    """A description of each, in the order in which they are stacked.

    Undeclared fill is known by having one value in all bands, so it has to be found before other
    bands join those. `is_mixed` says that a product or averaging will hide it in any case.
    """
    paths = [layer.source for layer, _ in rasters]
    scenes = [scene for scene in _scenes(paths) if len(scene) > 1]
    band_files = {index for scene in scenes for *_, index in scene}
    is_mixed |= len(scenes) + len(rasters) - len(band_files) > 1
    parts = []
    for index in stacking_order(paths):
        layer, file = rasters[index]
        file.monitor.check()
        part = _describe(layer, file)
        # A lone band is no picture: its zeros may well be the sea, or "no road".
        file.finds_fill = find_fill and is_mixed and (len(part.bands) > 1 or index in band_files)
        parts.append(_with_mask(part, file))
        file.release()
    return parts


def stacking_order(paths: Sequence[str]) -> list[int]:
    """The order given, except that one scene's numbered band files are sorted among themselves.

    >>> stacking_order(["june/B10.tif", "dem.tif", "june/B2.tif", "may/B1.tif"])
    [2, 1, 0, 3]
    """
    order = list(range(len(paths)))
    for files in _scenes(paths):
        for (*_, slot), (*_, index) in zip(files, sorted(files)):
            order[slot] = index
    return order


def named_apart(parts: Sequence[Description]) -> list[Description]:
    """Number the names that recur, alike in any such stack: "B2", then "B2 #2"."""
    uses: Counter[str] = Counter()

    def renamed(band: SourceBand) -> SourceBand:
        uses[band.name] += 1
        return (
            replace(band, name=f"{band.name} #{uses[band.name]}") if uses[band.name] > 1 else band
        )

    return [replace(part, bands=[renamed(band) for band in part.bands]) for part in parts]


def _scenes(paths: Sequence[str]) -> list[list[tuple[int, str, int]]]:
    """Each scene's band files: the band's number and letter, and the index in `paths`."""
    scenes = defaultdict(list)
    for index, path in enumerate(paths):
        folder, _, name = path.lower().replace("\\", "/").rpartition("/")
        if number := _band_number(name):
            scene = BAND_KIND.sub("", f"{folder}/{name[: number.start()]}{name[number.end() :]}")
            scenes[scene].append((int(number[1]), number[2], index))
    return list(scenes.values())


def _band_number(name: str) -> re.Match[str] | None:
    return next(reversed(list(BAND_NUMBER.finditer(name.lower()))), None)


def _describe(layer: RasterInput, file: RasterFile) -> Description:
    numbers, (path, *options) = range(1, file.n_bands + 1), layer.source.split("|option:")
    raster = Raster(
        os.path.abspath(file.source) if os.path.exists(file.source) else file.source,
        Place(file.shape, tuple(file.grid.geotransform), gdal_wkt(layer.crs)),
        file.dtype(numbers),
        file.n_bands,
        block_of(file.layout, file.n_bands),
        tuple(options),
        is_lasting=file.source == path,
    )
    bands = []
    for band, scale, offset in zip(describe_bands(file), *scaling(file, numbers)):
        stored = file.dataset.GetRasterBand(band.number)
        is_unnamed = file.n_bands == 1 and not stored.GetDescription()
        has_legend = stored.GetColorTable() or stored.GetCategoryNames() or layer.palette
        bands.append(
            SourceBand(
                raster, band.number - 1, _name_of(file) if is_unnamed else band.name,
                band.wavelength, float(scale), float(offset), Nodata(file, [band.number]).value,
                colour=gdal.GetColorInterpretationName(stored.GetColorInterpretation()),
                is_classes=bool(has_legend),
            )
        )  # fmt: skip
    part, unwanted = Description(file.name, bands), {"transparency": alpha_bands, "bad": bad_bands}
    for reason, find in unwanted.items():
        left_out = find(file)
        part = part.without([b.index + 1 in left_out for b in part.bands], f"marked as {reason}")
    return part


def _name_of(file: RasterFile) -> str:
    """A band file's name is without its scene's, so that a model fits the next scene too."""
    number = _band_number(file.name)
    return f"B{int(number[1])}{number[2].upper()}" if number else os.path.splitext(file.name)[0]


def _with_mask(part: Description, file: RasterFile) -> Description:
    """Where it takes more than a value for each band to say what is nodata."""
    if not file.finds_fill and all(Nodata(file, [b.index + 1]).is_one_value for b in part.bands):
        return part
    return replace(part, flags=[Flags(_Hidden(file, part), [0], {FILL: lambda found: found[0]})])


class _Hidden:
    """A `Source` that is true at fill, and where a mask or a range of values hides a pixel."""

    n_bands = 1

    def __init__(self, file: RasterFile, part: Description) -> None:
        source, self._file = part.bands[0].source, file
        self.place, self.dtype = source.place, source.dtype
        self.block = file.n_bands, source.block[1], source.block[2]  # it reads every band
        self._scene = RasterScene(file, [Band(b.index + 1, b.name, None) for b in part.bands])
        self._declared = np.array([band.nodata for band in part.bands], float)

    def read(self, window: Window, bands: Sequence[int]) -> np.ndarray:
        pixels = self._file.read(window, self._scene.numbers)
        is_zero_undeclared = (self._declared != 0).any()
        hidden = zero_fill(pixels) & self._file.finds_fill & is_zero_undeclared
        if hidden.any():
            self._file.note_fill("0 in all bands")
        if (missing := self._scene.missing(pixels, window)) is not None:
            # A band's own nodata value stays a gap in that band alone.
            hidden |= (missing & (pixels != self._declared) & ~np.isnan(pixels)).any(axis=2)
        self._file.release()
        return hidden[None]

    def as_raster(self) -> None:
        return None
