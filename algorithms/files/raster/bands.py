"""What a raster says about its bands, and lists of bands as users write them."""

from __future__ import annotations

import re
from collections.abc import Iterable

import numpy as np
from osgeo import gdal

from ....core.descriptions import MAX_BANDS, Band
from ....core.errors import HyperpursuitError
from .raster_file import RasterFile, runs

NUMBER = r"[-+]?\d+\.?\d*(?:[eE][-+]?\d+)?"
NANOMETRES_IN = {"nano": 1.0, "nm": 1.0, "micro": 1e3, "um": 1e3, "µm": 1e3, "μm": 1e3}
# ENVI headers may keep band numbers or frequencies in their list of wavelengths.
NOT_LENGTHS = ("index", "wavenumber", "ghz", "mhz")


def describe_bands(file: RasterFile) -> tuple[Band, ...]:
    """Every band of a raster. Either all have a wavelength, alpha aside, or none has."""
    if file.n_bands > MAX_BANDS:
        raise HyperpursuitError(
            f"{file.name} has {file.n_bands:,} bands, and the limit is {MAX_BANDS:,}. "
            "Make a raster or VRT of fewer bands."
        )
    numbers = range(1, file.n_bands + 1)
    alpha = alpha_bands(file)
    wavelengths = _wavelengths(file.dataset, [n for n in numbers if n not in alpha])
    return tuple(
        Band(n, file.dataset.GetRasterBand(n).GetDescription() or f"Band {n}", wavelengths.get(n))
        for n in numbers
    )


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
    """Bands that an ENVI bad-band list marks with 0, in the header or copied to each band."""
    listed = re.findall(NUMBER, file.dataset.GetMetadataItem("bbl", "ENVI") or "")
    if len(listed) != file.n_bands:
        bands = map(file.dataset.GetRasterBand, range(1, file.n_bands + 1))
        listed = [band.GetMetadataItem("bbl") or "1" for band in bands]
    return [n for n, flag in enumerate(listed, 1) if re.fullmatch(r"0(\.0*)?(e\+0+)?", flag)]


def scaling(file: RasterFile, numbers: Iterable[int]) -> tuple[np.ndarray, np.ndarray]:
    """Each band's scale and offset: `stored * scale + offset` is its true value."""
    bands = [file.dataset.GetRasterBand(number) for number in numbers]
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


def _wavelengths(dataset: gdal.Dataset, numbers: list[int]) -> dict[int, float]:
    stated = [_stated_wavelength(dataset, number) for number in numbers]
    if not all(re.fullmatch(NUMBER, text) and unit not in NOT_LENGTHS for text, unit in stated):
        return {}
    values = [float(text) for text, _ in stated]
    if not all(0 < value < 1e9 for value in values):
        return {}
    unstated = 1e3 if max(values, default=0) < 100 else 1.0  # no sensor works below 100 nm
    factors = [
        next((nm for start, nm in NANOMETRES_IN.items() if unit.startswith(start)), unstated)
        for _, unit in stated
    ]
    return {n: round(value * factor, 6) for n, value, factor in zip(numbers, values, factors)}


def _stated_wavelength(dataset: gdal.Dataset, number: int) -> tuple[str, str]:
    """A band's wavelength and its unit as text, from wherever the format keeps them."""
    band = dataset.GetRasterBand(number)
    items = {key.lower(): text for key, text in band.GetMetadata().items()}
    for key in ("wavelength", "netcdf_dim_wavelength", "netcdf_dim_wavelengths"):
        if key in items:
            unit = items.get("wavelength_units") or dataset.GetMetadataItem("wavelength_units")
            return items[key].strip(), (unit or "").lower()
    if micrometres := band.GetMetadataItem("CENTRAL_WAVELENGTH_UM", "IMAGERY"):
        return micrometres, "um"
    pattern = r"(\d+\.?\d*) ?(nanomet|micromet|nm\b|[uµμ]m\b)"
    in_name = re.search(pattern, band.GetDescription().lower())
    return (in_name[1], in_name[2]) if in_name else ("", "")
