"""NEON's airborne reflectance, a tile or a flight line, in HDF5 under the site's name."""

from __future__ import annotations

import re

import numpy as np

from ..containers import Container, Cube
from ..description import (
    CIRRUS,
    CLOUD,
    FILL,
    SHADOW,
    Description,
    Flags,
    Request,
    among,
    other_level,
    spectrum,
)
from ..place import epsg, geotransform_of

NAME = "NEON reflectance"
# NEON's water vapour windows in nanometres, for the cut-down files that do not state them.
BAD_WINDOWS = {"Band_Window_1_Nanometers": (1340, 1445), "Band_Window_2_Nanometers": (1790, 1955)}
# ATCOR's classes in Haze_Cloud_Water_Map.
CLASSES = {
    FILL: among(0),
    CLOUD: among(15, 16),
    CIRRUS: among(2, 3, 4, 8, 9, 10, 18, 19),
    SHADOW: among(1),
}


def recognises(container: Container) -> bool:
    return bool(_site(container))


def describe(container: Container, request: Request) -> Description:
    if (group := f"/{_site(container)}/Reflectance") not in container:
        raise other_level(container.name, "NEON radiance", NAME)
    path, metadata = f"{group}/Reflectance_Data", f"{group}/Metadata"
    crs = epsg(int(float(container.text(f"{metadata}/Coordinate_System/EPSG Code"))))
    grid = _geotransform(container.text(f"{metadata}/Coordinate_System/Map_Info"))
    about = container.attributes(path)
    wavelengths = container.values(f"{metadata}/Spectral_Data/Wavelength")
    cube = Cube(container, path, "yxb").placed(grid, crs)
    fill, scale = about.number("Data_Ignore_Value"), 1 / about.number("Scale_Factor")
    flags = []
    classes = f"{metadata}/Ancillary_Imagery/Haze_Cloud_Water_Map"
    if request.mask_clouds and classes in container:
        flags.append(Flags(Cube(container, classes, "yx").placed(grid, crs), [0], CLASSES))
    stated, absorbed = container.attributes(group), np.zeros(len(wavelengths), bool)
    for name, usual in BAD_WINDOWS.items():
        low, high = stated.numbers(name) if name in stated else usual
        absorbed |= (wavelengths >= low) & (wavelengths <= high)
    product = Description(f"NEON {container.name}", spectrum(cube, wavelengths, fill, scale), flags)
    return product.without(absorbed, "absorbed by water vapour")


def _site(container: Container) -> str:
    kinds = ("Reflectance", "Radiance")
    sites = (s for s in container.groups() for k in kinds if f"/{s}/{k}/Metadata" in container)
    return next(sites, "")


def _geotransform(map_info: str) -> tuple[float, ...]:
    """ENVI's map info: a pixel, from 1 at the image's corner, its place, and the pixel size."""
    column, row, x, y, width, height = map(float, map_info.split(",")[1:7])
    rotation = re.search(r"rotation\s*=\s*([-+.\d]+)", map_info, re.IGNORECASE)
    if rotation and float(rotation[1]):
        raise ValueError("its grid is rotated")
    return geotransform_of((x - (column - 1) * width, width, 0, y + (row - 1) * height, 0, -height))
