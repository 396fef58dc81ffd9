"""EMIT L2A: a swath in netCDF with a look-up table to place it, and its masks in a second file."""

from __future__ import annotations

import re
from dataclasses import replace

from .....core.errors import HyperpursuitError
from ..containers import Container, Cube
from ..delivery import NO_FLAGS, Delivered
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
from ..place import geotransform_of
from ..swath import Swath

NAME = "EMIT L2A reflectance (RFL)"
PARAMETERS = "/sensor_band_parameters"
FILL_VALUE = -9999
NOT_ESTIMATED = -0.01  # in the bands that water vapour absorbs
# By name, since versions order them differently. The dilated flag stands in for shadow.
MASK_BANDS = {CLOUD: ("cloud flag", "dilated cloud flag"), CIRRUS: ("cirrus flag",)}


def recognises(container: Container) -> bool:
    return "/location/glt_x" in container


def is_companion(file: Delivered) -> bool:
    """Whether this is one of the files that are downloaded with the reflectance."""
    return file.name.startswith(("EMIT_L2A_MASK_", "EMIT_L2A_RFLUNCERT_"))


def describe(container: Container, request: Request) -> Description:
    if "/reflectance" not in container:
        held = ", ".join(container[""].GetMDArrayNames() or ())
        raise other_level(container.name, f"an EMIT file of {held or 'no cube'}", NAME)
    about = container.attributes()
    place = geotransform_of(about.numbers("geotransform").tolist()), about.text("spatial_ref")
    rows, columns = (Cube(container, f"/location/glt_{a}", "yx").placed(*place) for a in "yx")
    cube = Cube(container, "/reflectance", "yxb")
    bands = spectrum(cube, container.values(f"{PARAMETERS}/wavelengths"), FILL_VALUE)
    product = Description(f"EMIT {container.name}", bands)
    if (good := f"{PARAMETERS}/good_wavelengths") in container:
        product = product.without(container.values(good) == 0, "marked as bad")
    product = product.without_empty(NOT_ESTIMATED)
    flags = []
    if request.mask_clouds:
        masks, tests = _masks(container, cube)
        flags = [
            Flags(rows, [0], {FILL: lambda table: table[0] < 1}),
            Flags(Swath(masks, rows, columns, 0), range(masks.n_bands), tests),
        ]
    swath = Swath(cube, rows, columns, FILL_VALUE)
    return replace(product, bands=[replace(b, source=swath) for b in product.bands], flags=flags)


def _masks(reflectance: Container, cube: Cube) -> tuple[Cube, dict]:
    """The cube of masks, and the test for each kind of flag."""
    masks = Container(_mask_file(reflectance.file))
    layers = Cube(masks, "/mask", "yxb")
    if layers.place.shape != cube.place.shape:
        raise ValueError(f"{masks.name} is of another scene")
    names = [name.lower() for name in masks.values(f"{PARAMETERS}/mask_bands")]
    chosen = {kind: [names.index(name) for name in wanted] for kind, wanted in MASK_BANDS.items()}
    return layers, {
        kind: lambda pixels, bands=bands: among(1)(pixels[bands]) for kind, bands in chosen.items()
    }


def _mask_file(reflectance: Delivered) -> Delivered:
    """Its name has the same time, orbit and scene. Of several versions, the latest."""
    scene = re.search(r"\d{8}T\d{6}_\d+_\d+", reflectance.name)
    pattern = rf"EMIT_L2A_MASK_\d+_{scene[0]}.*\.nc" if scene else r"(?!)"
    if found := [file for file in reflectance.neighbours() if re.fullmatch(pattern, file.name)]:
        return found[-1]
    raise HyperpursuitError(
        f"The EMIT_L2A_MASK file of the same name is not beside {reflectance.name}: {NO_FLAGS}."
    )
