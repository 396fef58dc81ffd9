"""Planet's Tanager, ortho surface reflectance: a grid in HDF-EOS5."""

from __future__ import annotations

import re

from ..containers import Container, Cube
from ..description import (
    CIRRUS,
    CLOUD,
    FILL,
    Description,
    Flags,
    Request,
    among,
    other_level,
    spectrum,
)
from ..place import epsg, geotransform_of

NAME = "Tanager ortho surface reflectance"
GRID = "/HDFEOS/GRIDS/HYP"
FIELDS = f"{GRID}/Data Fields"
FILL_VALUE = -9999
MASKS = {
    "nodata_pixels": {FILL: lambda pixels: pixels[0] != 0},
    "beta_cloud_mask": {CLOUD: among(1)},
    "beta_cirrus_mask": {CIRRUS: among(1)},
}
UTM_NORTH, UTM_SOUTH = 32600, 32700  # the EPSG code of a zone is this plus its number


def recognises(container: Container) -> bool:
    return GRID in container or "/HDFEOS/SWATHS/HYP" in container


def describe(container: Container, request: Request) -> Description:
    if (path := f"{FIELDS}/surface_reflectance") not in container:
        found = "Tanager radiance" if GRID in container else "a basic Tanager product"
        raise other_level(container.name, found, NAME)
    cube = Cube(container, path, "byx")
    place = _place(container, *cube.place.shape)
    about = container.attributes(path)
    fill = container.nodata(path, FILL_VALUE)
    bands = spectrum(cube.placed(*place), about.numbers("wavelengths"), fill)
    flags = [
        Flags(Cube(container, f"{FIELDS}/{name}", "yx").placed(*place), [0], tests)
        for name, tests in MASKS.items()
        if (request.mask_clouds or FILL in tests) and f"{FIELDS}/{name}" in container
    ]
    product = Description(f"Tanager {container.name}", bands, flags)
    if "good_wavelengths" in about:
        return product.without(about.numbers("good_wavelengths") == 0, "marked as bad")
    return product


def _place(container: Container, rows: int, columns: int) -> tuple[tuple[float, ...], str]:
    """HDF-EOS describes a grid in text, by its outer corners."""
    text = container.text("/HDFEOS INFORMATION/StructMetadata.0")
    stated = dict(re.findall(r"(\w+)=\(?([^)\s]*)", text))
    west, north = map(float, stated["UpperLeftPointMtrs"].split(","))
    east, south = map(float, stated["LowerRightMtrs"].split(","))
    grid = geotransform_of((west, (east - west) / columns, 0, north, 0, (south - north) / rows))
    for about in map(container.attributes, (GRID, "")):
        if "epsg_code" in about:
            return grid, epsg(int(about.number("epsg_code")))
    if "UTM" not in stated["Projection"]:
        raise KeyError("epsg_code")
    zone = int(stated["ZoneCode"])
    return grid, epsg((UTM_NORTH if zone > 0 else UTM_SOUTH) + abs(zone))
