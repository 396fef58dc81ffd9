"""Telling from its content which product a file, folder or archive is."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import ParseError  # nosec B405: only the error

from ....core.errors import HyperpursuitError
from .containers import HDF5_SIGNATURE, NETCDF_SIGNATURE, Container
from .delivery import Delivered
from .description import Description, Request
from .sensors import (
    aviris,
    desis,
    emit,
    enmap,
    landsat,
    named_axes,
    neon,
    prisma,
    sentinel2,
    tanager,
)

WITH_METADATA = (landsat, sentinel2, enmap, desis)
IN_CONTAINERS = (emit, prisma, neon, tanager, aviris, named_axes)
SUPPORTED = (
    "Landsat Collection 2 level 2, Sentinel-2 L2A, EnMAP L2A, DESIS L2A, PRISMA L2D, EMIT L2A, "
    "NEON, Tanager, AVIRIS netCDF, and other HDF5 or netCDF cubes with named axes"
)
HEAD_BYTES = 2**13  # every metadata file names its mission within its first lines
TAR_SIGNATURE_AT = 257
# Which files of a folder or archive are worth a look.
METADATA_NAMES = r"(_MTL\.(txt|xml|json)|MTD_MSIL\w+\.xml|METADATA\.xml)$"
CONTAINER_NAMES = r"\.(h5|he5|hdf5|nc4?)$"


def describe_product(path: Path, request: Request) -> Description:
    """The product at `path`, with its bands in order of wavelength."""
    file = _main_file(Delivered(path.resolve().as_posix()))
    head = file.head(HEAD_BYTES)
    if head.startswith((HDF5_SIGNATURE, NETCDF_SIGNATURE)):
        container = Container(file)
        sensor = next((each for each in IN_CONTAINERS if each.recognises(container)), None)
        if sensor is None:
            raise _unknown(f"{file.name} holds no cube whose x and y axes are named")
        with _expecting(file, sensor.NAME):
            product = sensor.describe(container, request)
    else:
        sensor = next((each for each in WITH_METADATA if re.search(each.SIGNATURE, head)), None)
        if sensor is None:
            raise _unknown(f"{file.name} is no known product's metadata, container or archive")
        with _expecting(file, sensor.NAME):
            product = sensor.describe(file, request)
    return replace(product, bands=sorted(product.bands, key=lambda band: band.wavelength or 0))


def _main_file(given: Delivered) -> Delivered:
    """The file itself, or the one in a folder or archive that describes the product."""
    if given.is_folder:
        return _only_product(given.name, given.contents())
    head = given.head(HEAD_BYTES)
    if head.startswith(b"\x1f\x8b"):
        raise HyperpursuitError(
            f"{given.name} is compressed with gzip, and only .zip and .tar archives are read: "
            "unpack it first."
        )
    is_zip = head.startswith(b"PK\x03\x04")
    if not (is_zip or head[TAR_SIGNATURE_AT:].startswith(b"ustar")):
        return given
    archive = Delivered(f"/vsi{'zip' if is_zip else 'tar'}/{{{given.path}}}")
    if not (files := archive.contents()):
        raise HyperpursuitError(f"{given.name} is an archive that is cut short: download it again.")
    return _only_product(given.name, files)


def _only_product(name: str, files: list[Delivered]) -> Delivered:
    for pattern in (METADATA_NAMES, CONTAINER_NAMES):
        # Landsat has its metadata in three formats.
        found = {
            file.path.rpartition(".")[0]: file
            for file in files
            if re.search(pattern, file.name, re.IGNORECASE) and not emit.is_companion(file)
        }
        if len(found) > 1:
            shown = ", ".join("/".join(each.path.split("/")[-2:]) for each in [*found.values()][:3])
            raise HyperpursuitError(
                f"{name} holds {len(found)} products, such as {shown}, and PRODUCT takes one."
            )
        if found:
            return next(iter(found.values()))
    raise _unknown(f"{name} holds no product's metadata or container")


def _unknown(found: str) -> HyperpursuitError:
    return HyperpursuitError(
        f"{found}; PRODUCT takes {SUPPORTED}, and any other raster goes in INPUTS."
    )


@contextmanager
def _expecting(file: Delivered, sensor: str) -> Iterator[None]:
    """Readers say what they miss with a `KeyError`, and what they cannot use with the others."""
    try:
        yield
    except HyperpursuitError:
        raise
    except (LookupError, ValueError, ZeroDivisionError, ParseError) as error:
        fault = f"lacks {error}" if isinstance(error, KeyError) else f"cannot be used ({error})"
        raise HyperpursuitError(
            f"{file.name} looks like {sensor} but {fault}, and only the whole product as "
            "delivered is supported."
        ) from error
