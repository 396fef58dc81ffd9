"""A raster as an image to train on or to map: not a class map, and in colours if paletted."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from osgeo import gdal

from ....core.errors import HyperpursuitError
from ....core.grid.windows import Window, spread
from .bands import alpha_bands
from .nodata import Nodata
from .raster_file import RasterFile
from .raster_input import RasterInput

# A band is a class map if it has no more values than a long legend (CORINE has 44), and this
# share of its pixels equals the next. Photographs, even in 16 colours, are far rougher.
MOST_CLASSES, LEVEL_SHARE = 48, 0.8
FEWEST_PAIRS = 100  # of pixels, to judge that by


def refuse_class_map(file: RasterFile, layer: RasterInput, by_its_pixels: bool) -> None:
    """Stop if the file says that it holds classes or, if asked, if its pixels show that."""
    if file.n_bands - len(alpha_bands(file)) != 1:
        return
    band = file.dataset.GetRasterBand(1)
    if any(band.GetCategoryNames() or ()) or band.GetDescription() == "Class":
        sign = "its values are named as classes"
    elif 0 < len(layer.palette) <= MOST_CLASSES and not band.GetColorTable():
        sign = "its layer is styled by unique values"
    elif by_its_pixels and _has_level_patches(file):
        sign = "it has a few whole numbers in level patches"
    else:
        return
    raise HyperpursuitError(
        f"{file.name} is a class map, not an image: {sign}. As INPUT, give the image that the "
        "sensor took. To test a map, use Assess a map's accuracy (assess)."
    )


def _has_level_patches(file: RasterFile) -> bool:
    nodata, found = Nodata(file, [1]), []
    for window in spread(file.shape, side=64):
        pixels = file.read(window, [1])
        valid = nodata.valid(pixels, window)
        both = valid[:, 1:] & valid[:, :-1]
        found.append(np.column_stack([pixels[:, 1:, 0][both], pixels[:, :-1, 0][both]]))
    pairs = np.concatenate(found)
    values, counts = np.unique(pairs, return_counts=True)
    if not 2 <= len(values) <= MOST_CLASSES or (values != values.round()).any():
        return False
    # The commonest value may be fill, which is level in any image.
    pairs = pairs[(pairs != values[counts.argmax()]).all(axis=1)]
    return len(pairs) >= FEWEST_PAIRS and bool(np.mean(pairs[:, 0] == pairs[:, 1]) >= LEVEL_SHARE)


def is_paletted(file: RasterFile) -> bool:
    is_whole = file.dtype([1]).kind in "iu"
    return file.n_bands == 1 and is_whole and bool(file.dataset.GetRasterBand(1).GetColorTable())


class ColourFile(RasterFile):
    """A paletted raster as red, green and blue. Its nodata and its clear colours are a mask."""

    def __init__(self, indexed: RasterFile) -> None:
        vars(self).update(vars(indexed))
        self._indexed, self._nodata = indexed, Nodata(indexed, [1])
        table = indexed.dataset.GetRasterBand(1).GetColorTable()
        colours = [table.GetColorEntry(index) for index in range(table.GetCount())]
        self._colours = np.array([*colours, (0, 0, 0, 0)], np.uint8)  # the last: not in the table
        self.n_bands, self._types = 3, dict.fromkeys((1, 2, 3), np.dtype(np.uint8))
        self.ignores_file_nodata, self.user_nodata = set(), {1: [], 2: [], 3: []}
        self._description = gdal.GetDriverByName("MEM").Create("", 1, 1, 3)
        self._description.CreateMaskBand(gdal.GMF_PER_DATASET)
        for number, name in enumerate(("Red", "Green", "Blue"), 1):
            self._description.GetRasterBand(number).SetDescription(name)

    @property
    def dataset(self) -> gdal.Dataset:
        """It describes the three bands, and holds none of their pixels."""
        return self._description

    def read(self, window: Window, numbers: Sequence[int]) -> np.ndarray:
        indices = self._indexed.read(window, [1])[..., 0]
        return self._colours[:, np.subtract(numbers, 1)].take(indices, axis=0, mode="clip")

    def read_mask(self, window: Window, number: int) -> np.ndarray:
        indices = self._indexed.read(window, [1])
        is_shown = self._colours[:, 3].take(indices[..., 0], mode="clip") > 0
        return np.asarray(is_shown & self._nodata.valid(indices, window))

    def release(self) -> None:
        self._indexed.release()
