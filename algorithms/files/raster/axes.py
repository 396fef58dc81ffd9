"""Cubes in HDF5 and netCDF, whose first axis GDAL takes for the bands, whatever it is."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from osgeo import gdal

from ....core.errors import HyperpursuitError
from ..gdal_calls import gdal_errors, returned

GROUND_AXES = re.compile(
    r"[xy](dim.*)?|lat(itude)?|lon(gitude)?|northing|easting|(down|along|cross|across)_?track"
    r"|(n|number_of_)?(row|col|column|line|scan|scanline|sample)s?|pixels_per_line"
)
SPECTRAL_AXES = re.compile(r".*(band|wavelength|channel).*|wl|wvl")
GROUPS_DOWN = 6  # HDF5 groups can be linked in a circle
# No scene is as narrow as this, and few multispectral sensors have more bands.
FEW = 16
# Spectra share a shape, so the means along the spectral axis vary this many times more than
# those along either axis of the ground.
PROFILE_RATIO = 10
# The two axes of the ground are about as rough as each other, within the first of these
# factors. Neighbouring bands of a spectrometer are smoother by more than the second.
ALIKE, SMOOTHER = 1.5, 2.5
LOOKED_AT = (64, 256, 512)  # the most that is read along each axis


def takes_rows_for_bands(dataset: gdal.Dataset) -> bool:
    """By the axes' names, else by the number of wavelengths, else by the cube's shape and values.

    Call this within `gdal_errors`.
    """
    if dataset.GetDriver().ShortName not in ("HDF5Image", "netCDF") or dataset.RasterCount == 1:
        return False
    shape = (dataset.RasterCount, dataset.RasterYSize, dataset.RasterXSize)
    is_placed = dataset.GetGeoTransform(can_return_null=True) is not None
    file = gdal.OpenEx(dataset.GetFileList()[0], gdal.OF_MULTIDIM_RASTER)
    arrays = list(_arrays(returned(file).GetRootGroup()))
    cubes = [array for array in arrays if _shape(array) == shape]
    source = dataset.GetDescription().replace(" ", "_")
    named = [cube for cube in cubes if source.endswith(cube.GetName().replace(" ", "_"))]
    if not cubes:  # GDAL has put the axes in order, or there are more than three
        return False
    first, *others = (axis.GetName().lower() for axis in (named or cubes)[0].GetDimensions())
    if GROUND_AXES.fullmatch(first) or any(map(SPECTRAL_AXES.fullmatch, others)):
        return True
    if is_placed or SPECTRAL_AXES.fullmatch(first) or all(map(GROUND_AXES.fullmatch, others)):
        return False
    lengths = {a.GetTotalElementsCount() for a in arrays if "wavelength" in a.GetName().lower()}
    if lengths.intersection(shape):
        return shape[0] not in lengths
    return shape[0] > FEW and (min(shape[1:]) <= FEW or _has_spectra_across(dataset, shape))


def _arrays(group: gdal.Group, depth: int = 0) -> Iterator[gdal.MDArray]:
    for name in group.GetMDArrayNames() or ():
        # An array of a type that GDAL lacks is no reason to refuse its neighbours.
        array = None
        with suppress(HyperpursuitError), gdal_errors(name, ""):
            array = group.OpenMDArray(name)
        if array:
            yield array
    for name in (group.GetGroupNames() or ()) if depth < GROUPS_DOWN else ():
        yield from _arrays(group.OpenGroup(name), depth + 1)


def _shape(array: gdal.MDArray) -> tuple[int, ...]:
    return tuple(axis.GetSize() for axis in array.GetDimensions())


def _has_spectra_across(dataset: gdal.Dataset, shape: tuple[int, int, int]) -> bool:
    n_bands, height, width = map(min, shape, LOOKED_AT)
    numbers = [(shape[0] - n_bands) // 2 + n + 1 for n in range(n_bands)]
    corner = (shape[2] - width) // 2, (shape[1] - height) // 2
    stored = dataset.ReadAsArray(*corner, width, height, band_list=numbers)
    cube = np.ma.masked_invalid(stored.astype(np.float32))
    cube = np.ma.masked_where((cube == cube.min()) | (cube == cube.max()), cube)  # perhaps fill
    first, *others = (cube.mean(axis=axes).var() for axes in ((1, 2), (0, 2), (0, 1)))
    if max(others) > PROFILE_RATIO * max(first, min(others)):
        return True
    first, *others = (np.ma.median(abs(np.diff(cube, axis=axis))) for axis in range(3))
    rough, smooth = max(others), min(others)
    return bool(rough > SMOOTHER * smooth and rough / ALIKE < first < rough * ALIKE)
