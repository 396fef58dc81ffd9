"""What a raster says about its bands, and lists of bands as users write them."""

from __future__ import annotations

import re
from collections.abc import Iterable

import numpy as np
from osgeo import gdal

from ....core.descriptions import MAX_BANDS, Band
from ....core.errors import HyperpursuitError
from ....core.reuse.band_metadata import BandMetadata
from .raster_file import RasterFile, runs


def band_metadata(file: RasterFile) -> BandMetadata:
    if file.n_bands > MAX_BANDS:
        raise HyperpursuitError(
            f"{file.name} has {file.n_bands:,} bands, and the limit is {MAX_BANDS:,}. "
            "Make a raster or VRT of fewer bands."
        )
    numbers = range(1, file.n_bands + 1)
    bands = [file.described.GetRasterBand(number) for number in numbers]
    scale, offset = own_scaling(file, numbers)
    return BandMetadata(
        [band.GetDescription() for band in bands],
        [band.GetMetadata("IMAGERY") | band.GetMetadata() for band in bands],
        file.described.GetMetadata(),
        file.described.GetMetadata("ENVI"),
        alpha_bands(file),
        bool((scale != 1).any() or offset.any()),
    )


def describe_bands(file: RasterFile) -> tuple[Band, ...]:
    return band_metadata(file).bands()


def wavelengths_of(bands: Iterable[Band]) -> np.ndarray | None:
    """The bands' wavelengths, if all are known."""
    wavelengths = [band.wavelength for band in bands]
    return None if None in wavelengths else np.array(wavelengths)


def alpha_bands(file: RasterFile) -> list[int]:
    return [
        number
        for number in range(1, file.n_bands + 1)
        if file.dataset.GetRasterBand(number).GetColorInterpretation() == gdal.GCI_AlphaBand
    ]


def bad_bands(file: RasterFile) -> list[int]:
    return band_metadata(file).bad_bands


def scaling(file: RasterFile, numbers: Iterable[int]) -> tuple[np.ndarray, np.ndarray]:
    """Each band's scale and offset: `stored * scale + offset` is its true value."""
    scale, offset = own_scaling(file, numbers)
    return scale / band_metadata(file).reflectance_factor, offset


def own_scaling(file: RasterFile, numbers: Iterable[int]) -> tuple[np.ndarray, np.ndarray]:
    """The same as GDAL and QGIS know it, without ENVI's `reflectance scale factor`."""
    bands = [file.described.GetRasterBand(number) for number in numbers]
    return (
        np.array([band.GetScale() or 1.0 for band in bands]),
        np.array([band.GetOffset() or 0.0 for band in bands]),
    )


def parse_bands(text: str, n_bands: int) -> list[int]:
    """The band numbers in a list such as "1-3, 7", in the file's order.

    >>> parse_bands("7, 1-3", 10)
    [1, 2, 3, 7]
    """
    numbers: set[int] = set()
    for part in re.split(r"[,;\s]+", re.sub(r"\s*[-\u2013]\s*", "-", text).strip(",; \t\n")):
        found = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", part)
        first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
        if not 1 <= first <= last <= n_bands:
            raise HyperpursuitError(
                f"BANDS is '{text}', in which '{part}' is not a band or a rising range of bands. "
                f"The raster has {n_bands} bands: give numbers from 1 to {n_bands}, "
                "in the form 1-3,5."
            )
        numbers.update(range(first, last + 1))
    return sorted(numbers)


def band_list(numbers: Iterable[int]) -> str:
    """The inverse of `parse_bands`."""
    return ",".join(str(a) if a == b else f"{a}-{b}" for a, b in runs(sorted(numbers)))


def name_bands(numbers: Iterable[int]) -> str:
    """Words for messages, such as "band 6" or "bands 1-3,7"."""
    numbers = list(numbers)
    return f"band{'s' if len(numbers) > 1 else ''} {band_list(numbers)}"


def write_wavelength(band: gdal.Band, nanometres: float | None) -> None:
    if nanometres is not None:
        band.SetMetadataItem("wavelength", f"{nanometres:.10g}")
        band.SetMetadataItem("wavelength_units", "Nanometers")
