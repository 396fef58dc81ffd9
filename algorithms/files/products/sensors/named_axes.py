"""Any other cube in HDF5 or netCDF whose x and y axes are named, as the CF conventions have it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from osgeo import gdal

from .....core.errors import HyperpursuitError
from .....core.reuse.band_metadata import nanometres_in
from ...raster.grid import NO_GEOTRANSFORM
from ..containers import Container, Cube
from ..description import Description, Request, SourceBand, spectrum
from ..place import ALIGNED_WITHIN, geotransform_of

NAME = "a cube with named axes"
AXIS_NAMES = {
    "x": {"x", "lon", "longitude", "easting", "column", "columns", "sample", "samples"},
    "y": {"y", "lat", "latitude", "northing", "row", "rows", "line", "lines"},
}
WAVELENGTH_NAMES = ("wavelength", "wavelengths")
LONGEST_AXIS = 2**22


def recognises(container: Container) -> bool:
    return bool(_cubes(container))


def describe(container: Container, request: Request) -> Description:
    cubes = _cubes(container)
    likeliest = [path for path in cubes if path.lower().endswith("reflectance")] or cubes
    if len(likeliest) > 1:
        raise HyperpursuitError(
            f"{container.name} holds several cubes ({', '.join(cubes[:5])}), and PRODUCT takes a "
            "file of one: copy the one that you want with gdalmdimtranslate -array."
        )
    path = likeliest[0]
    array = container[path]
    axes = _axes(array)
    coordinates = {
        axis: variable.GetFullName()
        for axis, dimension in zip(axes, array.GetDimensions())
        if (variable := dimension.GetIndexingVariable()) is not None
    }
    cube = Cube(container, path, axes)
    if (grid := _geotransform(container, coordinates)) != NO_GEOTRANSFORM:
        crs = array.GetSpatialRef()
        cube.placed(grid, crs.ExportToWkt() if crs else "")
    scale, offset = array.GetScale() or 1.0, array.GetOffset() or 0.0
    nodata = container.nodata(path)
    if (wavelengths := _wavelengths(container, path)) is not None:
        bands = spectrum(cube, wavelengths, nodata, scale, offset)
    else:
        first = SourceBand(cube, 0, "", None, scale, offset, nodata)
        bands = [replace(first, index=i, name=f"Band {i + 1}") for i in range(cube.n_bands)]
    note = "It is of no known sensor, so its values keep the units that the file gives them."
    return Description(f"{path} in {container.name}", bands, notes=[note])


def _cubes(container: Container) -> list[str]:
    return [path for path in container.arrays() if sorted(_axes(container[path])) == [*"bxy"]]


def _axes(array: gdal.MDArray) -> str:
    names = [dimension.GetName().lower() for dimension in array.GetDimensions()]
    return "".join(next((a for a in "xy" if name in AXIS_NAMES[a]), "b") for name in names)


def _geotransform(container: Container, coordinates: dict[str, str]) -> tuple[float, ...]:
    """From the coordinates of the pixels' centres, if the file has them."""
    if not {"x", "y"} <= coordinates.keys():
        return NO_GEOTRANSFORM
    (x, width), (y, height) = (_edge_and_step(container, coordinates[axis]) for axis in "xy")
    return geotransform_of((x, width, 0, y, 0, height))


def _edge_and_step(container: Container, path: str) -> tuple[float, float]:
    stored, array = container.values(path, LONGEST_AXIS), container[path]
    centres = stored.astype(float) * (array.GetScale() or 1) + (array.GetOffset() or 0)
    even, step = np.linspace(centres[0], centres[-1], len(centres), retstep=True)
    rounding = np.spacing(np.abs(stored).max()) if stored.dtype.kind == "f" else 0
    if not np.abs(centres - even).max() <= ALIGNED_WITHIN * abs(step) + rounding:
        raise HyperpursuitError(
            f"{container.name} has uneven steps in {path}, and only regular grids are supported."
        )
    return float(centres[0] - step / 2), float(step)


def _wavelengths(container: Container, cube: str) -> np.ndarray | None:
    """In nanometres, from an array beside the cube or at the root."""
    beside = cube.rpartition("/")[0]
    for path in (f"{group}/{name}" for group in (beside, "") for name in WAVELENGTH_NAMES):
        if path in container:
            values = container.values(path).astype(float)
            return values * nanometres_in(container[path].GetUnit().lower(), values.max())
    return None
