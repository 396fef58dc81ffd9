"""PRISMA L2D: a cube for each of two detectors, in HDF-EOS5. It flags no clouds."""

from __future__ import annotations

import re

from ..containers import Container, Cube
from ..description import (
    FILL,
    Description,
    Flags,
    Request,
    SourceBand,
    other_level,
    spectrum,
    zero_in_all,
)
from ..place import epsg, geotransform_of

NAME = "PRISMA L2D"
SWATHS = "/HDFEOS/SWATHS"
PIXEL = 30  # metres
FULL_SCALE = 65535


def recognises(container: Container) -> bool:
    return SWATHS in container and bool(_level(container))


def describe(container: Container, request: Request) -> Description:
    if (level := _level(container)) != "L2D":
        raise other_level(container.name, f"PRISMA {level}", NAME)
    about = container.attributes()
    # These are the centre of the corner pixel.
    x, y = (about.number(f"Product_ULcorner_{axis}") for axis in ("easting", "northing"))
    grid = geotransform_of((x - PIXEL / 2, PIXEL, 0, y + PIXEL / 2, 0, -PIXEL))
    crs = epsg(int(about.number("Epsg_Code")))
    bands: list[SourceBand] = []
    notes: list[str] = []
    for detector in ("Vnir", "Swir"):
        label = detector.upper()
        path = f"{SWATHS}/PRS_L2D_HCO/Data Fields/{label}_Cube"
        low, high = (about.number(f"L2Scale{detector}{end}") for end in ("Min", "Max"))
        cube = Cube(container, path, "ybx").placed(grid, crs)
        wavelengths = about.numbers(f"List_Cw_{detector}")
        listed = spectrum(cube, wavelengths, None, (high - low) / FULL_SCALE, low, label)
        used = Description(f"the {label} cube", listed).without(wavelengths <= 0, "unused")
        bands += used.bands
        notes += used.notes
    # In one band, or all of the infrared over water, 0 is a measurement.
    visible = [band.index for band in bands if band.source is bands[0].source]
    fill = Flags(bands[0].source, visible, {FILL: zero_in_all})
    return Description(f"PRISMA {container.name}", bands, [fill], notes)


def _level(container: Container) -> str:
    found = re.search(r"PRS_(L\w+?)_HCO", " ".join(container.groups(SWATHS)))
    return found[1] if found else ""
