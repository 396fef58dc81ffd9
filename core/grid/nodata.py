"""Values that are nodata for certain: those declared so, NaN, infinity and the absurdly large."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

# Beyond this a value is a marker, often one that was rounded when it was declared.
HUGE = 1e30


def missing_values(pixels: np.ndarray, ranges: Sequence[np.ndarray] = ()) -> np.ndarray | None:
    """Which of the (..., bands) values are nodata, or None if none is.

    Each of `ranges` is (2, bands): the lowest and the highest value that is nodata in each band.
    """
    if not ranges and pixels.dtype.kind != "f":
        return None
    # The extremes are quick to find, and usually rule nodata out.
    least, most = float(pixels.min()), float(pixels.max())
    missing = None
    if not -HUGE < least <= most < HUGE:  # NaN too
        missing = ~((pixels > -HUGE) & (pixels < HUGE))
    for low, high in ranges:
        if not ((low > most) | (high < least)).all():
            found = _within(pixels, low, high)
            missing = found if missing is None else missing | found
    return missing


def as_stored(low: float, high: float, dtype: np.dtype) -> tuple[float, float]:
    """A range, with its ends moved to values that the type can hold. It may come out empty."""
    if dtype.kind == "f":
        low, high = np.array([max(low, -HUGE), min(high, HUGE)]).clip(-2 * HUGE, 2 * HUGE)
        return float(dtype.type(low)), float(dtype.type(high))
    slack = 1e-3  # undoing a scale leaves rounding errors
    low, high = np.ceil(low - slack), np.floor(high + slack)
    return max(low, float(np.iinfo(dtype).min)), min(high, float(np.iinfo(dtype).max))


def _within(pixels: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    if (low == low[0]).all() and (high == low[0]).all():  # one value: no conversion needed
        return pixels == pixels.dtype.type(low[0])
    return (pixels >= low) & (pixels <= high)
