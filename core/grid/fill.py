"""Fill: pixels without data, in an image that does not declare them as nodata.

All values here are stored ones, before any scale and offset.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import product

import numpy as np

from .border import Border, find_border
from .scene import Block
from .windows import Window, spread, tiles

# What producers write for "no data": rows of nines, the least integers, and MODIS's -28672.
MARKERS = (-9999, -28672, -32768, -99999, -999999, -(2**31))
# The greatest integers mark fill too, but also saturation. Noise can reach -999.
ALL_BAND_MARKERS = (-999, 32767, 65535, 2**31 - 1, 2**32 - 1)
# Relative tolerances: -9999.99 and -32767 are markers, and -3.28e4 may be typed for -32768.
MARKER_TOLERANCE, TYPED_TOLERANCE = 1e-4, 5e-3
# Snow and roofs can saturate blue, green, red and near infrared, but not the bands beyond.
CAMERA_BANDS = 4
WHITE = 255
# Resampling smears a marker into a few pixels, so this share may lie near a negative one.
SMEARED_SHARE = 0.01
# Saturated ground fades in: within two JPEG blocks of it, this share of the other pixels is
# this near to its value. Around fill, even compressed, most are ordinary ground.
RIM, FADING_SHARE, FADING_NEARNESS = 16, 2 / 3, 0.15
# How much is looked at before a whole pass: short stretches of each side, and places on a rim.
PROBES_PER_SIDE, PROBE_LENGTH, RIM_PLACES = 9, 12, 32


def zero_fill(pixels: np.ndarray) -> np.ndarray:
    """Which pixels of (..., bands) imagery are zero in every band, as most fill is."""
    if pixels.shape[-1] == 1:
        return np.zeros(pixels.shape[:-1], bool)
    fill = pixels[..., pixels.shape[-1] // 2] == 0
    if fill.any():
        fill[fill] = ~pixels[fill].any(axis=-1)
    return fill


def is_flat(pixels: np.ndarray, among: np.ndarray | bool = True) -> np.ndarray:
    """Which pixels of (..., bands) have one value in all bands, other than `zero_fill`."""
    first = pixels[..., 0]
    flat = among & (first == pixels[..., -1])
    if pixels.shape[-1] > 1 and flat.any():
        flat &= (first != 0) & (first == pixels[..., pixels.shape[-1] // 2])
        flat[flat] = (pixels[flat] == first[flat][:, None]).all(axis=-1)
    return flat


class FillFinder:
    """Finds the fill of one image, other than `zero_fill`, in any window and from any thread.

    Whether a value is fill is decided once, when a window first shows it, and from fixed places
    in the image. So a clean image is hardly read, and the windows leave no trace in the result.

    read : gives a window's stored values, valid where no band is declared as nodata.
    declared : the image's nodata values, which someone may have typed rounded.
    window_size : rows and columns that are quick to read, for a pass along a border.
    note : is told of each kind of fill that is found, in words, perhaps many times.
    """

    def __init__(
        self,
        read: Callable[[Window], Block],
        shape: tuple[int, int],
        declared: Sequence[float] = (),
        window_size: tuple[int, int] = (256, 256),
        note: Callable[[str], object] = lambda words: None,
    ) -> None:
        self._read, self._shape, self._window_size, self._note = read, shape, window_size, note
        self._typed = [value for value in declared if value]
        self._borders: dict[float, Border | None] = {}
        self._apart: dict[float, np.ndarray] = {}
        self._lock = threading.Lock()

    def add_to(
        self, missing: np.ndarray | None, pixels: np.ndarray, window: Window
    ) -> np.ndarray | None:
        """A window's `missing` (rows, columns, bands) with its fill added.

        None means that no value is missing. If there is no fill, `missing` itself comes back.
        """
        for marker, found in self._markers_in(pixels, missing):
            with self._lock:
                found &= self._is_apart(marker)
            if found.any():
                self._note(f"{marker:.10g}")
                missing = found if missing is None else missing | found
        flat = is_flat(pixels, missing is None or ~missing[..., 0])
        if flat.any() and (fill := self._flat_fill(pixels, flat, window)).any():
            missing = np.zeros_like(pixels, bool) if missing is None else missing.copy("K")
            missing[fill] = True
        return missing

    def _markers_in(
        self, pixels: np.ndarray, missing: np.ndarray | None
    ) -> Iterator[tuple[float, np.ndarray]]:
        """Each of MARKERS that a window holds undeclared, and where, band by band."""
        highest = MARKERS[0] * (1 - TYPED_TOLERANCE)
        if pixels.dtype.kind == "u" or float(pixels.min()) > highest:
            return
        low = pixels <= highest
        values = pixels[low if missing is None else low & ~missing]
        for marker, tolerance in self._markers(MARKERS, pixels.dtype):
            if marker <= highest and _is_near(values, marker, tolerance).any():
                yield marker, _is_near(pixels, marker, tolerance)

    def _markers(self, known: Sequence[float], dtype: np.dtype) -> list[tuple[float, float]]:
        """Values, each with its tolerance. Whole numbers are typed as they are."""
        typed = self._typed if dtype.kind == "f" else []
        return [(m, MARKER_TOLERANCE) for m in known] + [(m, TYPED_TOLERANCE) for m in typed]

    def _flat_fill(self, pixels: np.ndarray, flat: np.ndarray, window: Window) -> np.ndarray:
        """Which of the pixels that have one value in all bands are fill."""
        values, n_bands = pixels[..., 0][flat], pixels.shape[2]
        fill = np.zeros(len(values), bool)
        if pixels.dtype.itemsize > 1:
            for marker, tolerance in self._markers([*MARKERS, *ALL_BAND_MARKERS], pixels.dtype):
                found = _is_near(values, marker, tolerance)
                if found.any() and self._is_marker(marker, n_bands):
                    self._note(f"{marker:.10g}")
                    fill |= found
        with self._lock:
            candidates = [] if fill.all() else self._edge_values
        for value in candidates:
            if (found := ~fill & (values == value)).any():
                fill[found] = self._on_border(value, np.argwhere(flat)[found] + window[:2])
        flat[flat] = fill
        return flat

    def _is_marker(self, marker: float, n_bands: int) -> bool:
        """Whether this marker is fill wherever all bands have it."""
        if marker in MARKERS and n_bands > 1:
            return True
        if marker > 0 and marker not in self._typed and n_bands <= CAMERA_BANDS:
            return False
        with self._lock:
            return bool(self._is_apart(marker).all())

    def _on_border(self, value: float, positions: np.ndarray) -> np.ndarray | bool:
        """Which of these (n, 2) pixels, with `value` in all bands, are fill by their place."""
        with self._lock:
            if value not in self._borders:
                self._borders[value] = self._border(value)
            if (border := self._borders[value]) is None:
                return False
            everywhere = value not in (0, WHITE) and self._is_apart(value).all()
        self._note(f"{value:.10g}" if everywhere else f"a border of {value:.10g}")
        return True if everywhere else border.holds(*positions.T)

    @cached_property
    def _sample(self) -> np.ndarray:
        """(pixels, bands) from all over the image."""
        blocks = map(self._read, spread(self._shape))
        return np.concatenate([block.pixels[block.valid] for block in blocks])

    def _is_apart(self, value: float) -> np.ndarray:
        """For each band, whether its measurements stay short of even half of `value`."""
        if value not in self._apart:
            sample = self._sample
            near = sample < value / 2 if value < 0 else sample > value / 2
            for marker in {value, *MARKERS}:
                near[near] = ~_is_near(sample[near], marker, TYPED_TOLERANCE)
            allowed = SMEARED_SHARE * len(sample) if value < 0 else 0
            self._apart[value] = near.sum(axis=0) <= allowed
        return self._apart[value]

    @cached_property
    def _edge_values(self) -> list[float]:
        """The values that fill all bands along some stretch of the image's edge."""
        height, width = self._shape
        down, across = min(PROBE_LENGTH, height), min(PROBE_LENGTH, width)
        rows = np.linspace(0, height - down, PROBES_PER_SIDE).astype(int).tolist()
        columns = np.linspace(0, width - across, PROBES_PER_SIDE).astype(int).tolist()
        probes = {Window(r, c, 1, across) for r, c in product((0, height - 1), columns)}
        probes |= {Window(r, c, down, 1) for r, c in product(rows, (0, width - 1))}
        values = set()
        for pixels, valid in map(self._read, sorted(probes)):
            value = float(pixels[0, 0, 0])
            is_even = is_flat(pixels, valid).all() and (pixels == value).all()
            # One band may well be level, as the sea is in a model of heights.
            is_limit = value in (WHITE, *MARKERS, *ALL_BAND_MARKERS)
            is_black = value == 0 and pixels.dtype.kind == "u"
            if is_even and (pixels.shape[2] > 1 or is_limit or is_black):
                values.add(value)
        return sorted(values)

    def _border(self, value: float) -> Border | None:
        border = find_border(self._strips(value), self._shape)
        return border if border.n_pixels and not self._fades_in(border, value) else None

    def _strips(self, value: float) -> Iterator[np.ndarray]:
        """Where all bands have `value`, some whole rows at a time."""
        parts = []
        for window in tiles(self._shape, self._window_size):
            pixels, valid = self._read(window)
            parts.append(valid & (pixels == value).all(axis=2))
            if window.column + window.width == self._shape[1]:
                yield np.hstack(parts)
                parts = []

    def _fades_in(self, border: Border, value: float) -> bool:
        """Whether the ground beside a region comes near its value, as around saturated snow."""
        ends, near, others = border.inner_ends(), 0, 0
        for row, column in ends[:: max(len(ends) // RIM_PLACES, 1)].tolist():
            pixels, valid = self._read(Window(row, column, 1, 1).grown(RIM, self._shape))
            distances = np.abs(pixels[valid].astype(float) - value).max(axis=1)
            scale = max(value, WHITE) if pixels.dtype.kind == "u" else abs(value)
            near += np.sum((distances > 0) & (distances <= FADING_NEARNESS * scale))
            others += np.sum(distances > 0)
        return bool(near > FADING_SHARE * others)


def _is_near(values: np.ndarray, marker: float, tolerance: float) -> np.ndarray:
    reach = abs(marker) * tolerance
    return (values >= marker - reach) & (values <= marker + reach)
