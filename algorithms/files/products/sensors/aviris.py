"""AVIRIS reflectance in netCDF, already on a map grid. It flags no clouds."""

from __future__ import annotations

from ..containers import Container, Cube
from ..description import Description, Request, other_level, spectrum
from ..place import geotransform_of

NAME = "AVIRIS orthocorrected reflectance"
CUBE, PROJECTION = "/reflectance/reflectance", "/transverse_mercator"
FILL_VALUE = -9999
NOT_ESTIMATED = -0.01  # as in EMIT, which has the same atmospheric correction


def recognises(container: Container) -> bool:
    return "/radiance/radiance" in container or (CUBE in container and PROJECTION in container)


def describe(container: Container, request: Request) -> Description:
    if CUBE not in container:
        raise other_level(container.name, "AVIRIS radiance", NAME)
    about = container.attributes(PROJECTION)
    grid = geotransform_of(about.numbers("GeoTransform").tolist())
    cube = Cube(container, CUBE, "byx").placed(grid, about.text("spatial_ref"))
    wavelengths = container.values("/reflectance/wavelength")
    bands = spectrum(cube, wavelengths, container.nodata(CUBE, FILL_VALUE))
    return Description(f"AVIRIS {container.name}", bands).without_empty(NOT_ESTIMATED)
