"""The style in which a prepared image opens: natural colour, or else infrared colour."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ....core.grid.windows import tiles
from ....core.monitor import Monitor
from ..write.image_output import STRETCH_PERCENTILES, STRETCH_SIDE
from ..write.styles import style_composite
from .coding import Coding
from .description import SourceBand
from .sources import Raster

# Nanometres for red, green and blue: as the eye sees, then with near infrared as red.
COMPOSITES = ((650, 555, 475), (850, 650, 555))
NEAR_ENOUGH = 50
MOST_MULTISPECTRAL = 13  # Sentinel-2's bands
STRIPS = 10  # the stretch is sampled in parts, so that GDAL's cache stays small


def shown_bands(bands: Sequence[SourceBand]) -> list[int]:
    """The indices of the bands for red, green and blue, or of one for grey."""
    wavelengths = np.array([band.wavelength or np.inf for band in bands])
    for composite in COMPOSITES:
        distances = np.abs(wavelengths - np.array(composite)[:, None])
        if distances.min(axis=1).max() <= NEAR_ENOUGH:
            return distances.argmin(axis=1).tolist()
    colours = [band.colour for band in bands]
    if {"Red", "Green", "Blue"} <= set(colours):
        return [colours.index(colour) for colour in ("Red", "Green", "Blue")]
    if (count := len(bands)) > MOST_MULTISPECTRAL:
        return [count - 1, count // 2, 0]
    # Bands usually rise from blue, so that the first three are natural colour or close to it.
    return [2, 1, 0] if count >= 3 else [0]


def save_style(path: Path, bands: Sequence[SourceBand], coding: Coding, monitor: Monitor) -> bool:
    """Stretch the written image by a sample of it. False if that held no data."""
    image, stretches, has_data = Raster.at(path), [], False
    for index, band in ((i, coding.encoded(bands, image)[i]) for i in shown_bands(bands)):
        stored = _sample(image, index, monitor)
        values = stored[np.isfinite(stored) & (stored != coding.nodata)] * band.scale + band.offset
        low, high = np.percentile(values, STRETCH_PERCENTILES) if values.size else (0, 1)
        stretches.append((index + 1, float(low), float(high)))
        has_data |= bool(values.size)
    style_composite(path, stretches)
    return has_data


def _sample(image: Raster, index: int, monitor: Monitor) -> np.ndarray:
    rows, columns = image.place.shape
    parts = []
    for strip in tiles((rows, columns), (max(rows // STRIPS, STRETCH_SIDE), columns)):
        monitor.check()
        height = min(-(-strip.height * STRETCH_SIDE // rows), strip.height)
        parts.append(image.overview(strip, index, (height, min(STRETCH_SIDE, columns))))
    return np.concatenate(parts)
