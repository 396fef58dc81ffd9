"""Which bands of another raster answer to a saved model's."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from .. import lazy_scipy as scipy
from ..descriptions import Band
from ..errors import HyperpursuitError
from .band_metadata import BandMetadata
from .saved import SavedModel

# Two bands are the same if their centres differ by less than this share of the wavelength,
# and by less than half the usual spacing of the model's bands.
WAVELENGTH_TOLERANCE = 0.02
# Names that programs give to bands by their position.
POSITIONAL = re.compile(r"((band|layer|lyr|channel)[\W_]*)?\d*")
# A sensor's own number for a band, as in B2, SR_B2 and T33UUU_20220601_B02_10m.
SENSOR_BAND = re.compile(r"(?<![^\W_])b0*(\d+a?)(?![^\W_])")


class Match(NamedTuple):
    """A raster's `bands` in the model's order, `how` they were found, and any `doubt` of that."""

    bands: tuple[Band, ...]
    how: str
    doubt: str = ""


def match_bands(saved: SavedModel, metadata: BandMetadata, name: str) -> Match:
    """By wavelength if both sides have them, else by name, else by position."""
    bands = metadata.bands(saved.reads_envi_keys)
    named = _by_name(saved.bands, bands, _whole_name) or _by_name(saved.bands, bands, _sensor_band)
    used = len(saved.bands)
    counts = (
        f"The model was trained on a raster of {saved.n_raster_bands} bands"
        f"{f' (it uses {used})' if used < saved.n_raster_bands else ''}, "
        f"and {name} has {len(bands)}."
    )
    spectral = [band for band in bands if band.wavelength is not None]
    if spectral and all(band.wavelength is not None for band in saved.bands):
        return Match(_by_wavelength(saved, spectral, named, counts), "wavelength")
    if named:
        return Match(named, "name")

    # The raster has all of the training raster's bands, or else just those in use.
    sizes = (len(bands), len(bands) - len(metadata.alpha))
    if saved.n_raster_bands in sizes:
        placed = tuple(bands[band.number - 1] for band in saved.bands)
    elif used in sizes:
        placed = bands[:used]
    else:
        raise HyperpursuitError(
            f"{counts} Without the same names, or wavelengths on both sides, bands are matched "
            "by position. Use a raster with the same bands, or train on this one."
        )
    how = "position, for want of wavelengths or the same names"
    return Match(placed, how, _doubt(saved.bands, placed, name))


def _whole_name(band: Band) -> str:
    """Empty if the name says nothing of the band."""
    name = " ".join(band.name.casefold().split())
    return "" if POSITIONAL.fullmatch(name) else name


def _sensor_band(band: Band) -> str:
    found = SENSOR_BAND.findall(band.name.casefold())
    return found[0] if len(found) == 1 else ""


def _distinct(bands: Sequence[Band], key: Callable[[Band], str]) -> list[str]:
    """Each band's key, or nothing unless all have one of their own."""
    keys = [key(band) for band in bands]
    return keys if all(keys) and len(set(keys)) == len(keys) else []


def _by_name(
    wanted: Sequence[Band], bands: Sequence[Band], key: Callable[[Band], str]
) -> tuple[Band, ...]:
    """Nothing, unless each wanted band has one namesake."""
    keys, found = _distinct(wanted, key), [key(band) for band in bands]
    if any(found.count(each) != 1 for each in keys):
        return ()
    return tuple(bands[found.index(each)] for each in keys)


def _doubt(wanted: Sequence[Band], placed: Sequence[Band], name: str) -> str:
    """Words for names that show a match by position to be wrong."""
    for key in (_whole_name, _sensor_band):
        keys = _distinct(wanted, key)
        for mine, expected, theirs in zip(wanted, keys, placed):
            found = key(theirs)
            if found and found != expected and (found in keys or key is _sensor_band):
                return (
                    f"Band {theirs.number} of {name} is '{theirs.name}', where the model expects "
                    f"'{mine.name}', and not all of the model's bands can be found by name."
                )
    return ""


def _by_wavelength(
    saved: SavedModel, bands: Sequence[Band], named: Sequence[Band], counts: str
) -> tuple[Band, ...]:
    wanted = np.array([band.wavelength for band in saved.bands])
    distances = np.abs(wanted[:, None] - np.array([band.wavelength for band in bands]))
    spacing = np.median(np.diff(np.unique(wanted))) if np.ptp(wanted) else np.inf
    too_far = distances > np.minimum(WAVELENGTH_TOLERANCE * wanted, spacing / 2)[:, None]
    # Where dates are stacked or two spectrometers overlap, the name or the position decides.
    namesakes = [bands.index(band) for band in named if band in bands]
    same = [band.number - 1 for band in saved.bands] if len(bands) == saved.n_raster_bands else []
    for indices in (namesakes, same):
        if len(indices) == len(wanted) and not too_far[range(len(wanted)), indices].any():
            return tuple(bands[index] for index in indices)
    rows, columns = scipy.optimize.linear_sum_assignment(np.where(too_far, 1e12, distances**2))
    if len(lacking := np.delete(wanted, rows[~too_far[rows, columns]])):
        shown = ", ".join(f"{wavelength:g}" for wavelength in lacking[:5])
        raise HyperpursuitError(
            f"{counts} It has no band for {len(lacking)} of the model's wavelengths "
            f"({shown}{', ...' if len(lacking) > 5 else ''} nm). Use a raster from the same "
            "sensor, or train again with BANDS set to those that both rasters have."
        )
    return tuple(bands[index] for index in columns)
