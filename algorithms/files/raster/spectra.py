"""The spectra under labelled pixels, and which of their bands are of any use."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ....core.grid.fill import zero_fill
from ....core.grid.windows import Window
from ....core.monitor import Monitor
from ..workers import in_parallel
from .scene import RasterScene

# Past this many values, spectra are kept in float32, as they are when a scene is mapped.
MOST_IN_FLOAT64 = 2**23


class Spectra(NamedTuple):
    """Stored values (pixels, bands), and which of them are missing."""

    stored: np.ndarray
    missing: np.ndarray
    zero_is_fill: bool

    def of_bands(self, chosen: np.ndarray) -> Spectra:
        if chosen.all():
            return self
        return self._replace(stored=self.stored[:, chosen], missing=self.missing[:, chosen])

    @property
    def blank(self) -> np.ndarray:
        """Pixels with no data at all: every band is missing, or all that are not are fill."""
        return self.missing.all(axis=1) | (
            self.zero_is_fill & zero_fill(np.where(self.missing, 0, self.stored))
        )

    @property
    def valid(self) -> np.ndarray:
        return ~self.missing.any(axis=1) & ~(self.zero_is_fill & zero_fill(self.stored))

    def true_values(self, scene: RasterScene) -> np.ndarray:
        """The valid pixels, with the scene's scale and offset applied."""
        stored = self.stored[self.valid]
        values = stored.astype(np.float64 if stored.size <= MOST_IN_FLOAT64 else np.float32)
        values *= scene.scale
        values += scene.offset
        return values


def read_spectra(scene: RasterScene, positions: np.ndarray, monitor: Monitor) -> Spectra:
    """The pixels at (n, 2) rows and columns. Only the windows that hold them are read."""
    file = scene.file
    shape = (len(positions), len(scene.bands))
    spectra = Spectra(
        np.empty(shape, file.dtype(scene.numbers)), np.zeros(shape, bool), file.finds_fill
    )

    groups = _by_window(positions, scene)
    if file.layout.cached:  # so that training and mapping need not decode these windows again
        scene.read_ahead([Window.around(positions[members]) for members in groups])

    def read(members: np.ndarray) -> None:
        monitor.check()
        window = Window.around(positions[members])
        pixels, (rows, columns) = scene.stored(window), (positions[members] - window[:2]).T
        spectra.stored[members] = pixels[rows, columns]
        if (missing := scene.missing(pixels, window)) is not None:
            spectra.missing[members] = missing[rows, columns]

    with in_parallel(read, groups, file.threads()) as reads:
        list(reads)
    return spectra


def useless_bands(spectra: Spectra) -> dict[str, np.ndarray]:
    """For each reason why a band adds nothing, a (bands,) mask. No band has two reasons."""
    covered = ~spectra.blank
    present = ~spectra.missing & covered[:, None]
    empty = ~present.any(axis=0)
    first_values = spectra.stored[present.argmax(axis=0), np.arange(len(empty))]
    constant = ~empty & ~((spectra.stored != first_values) & present).any(axis=0)
    repeated = ~empty & ~constant & _repeats(np.where(present, spectra.stored, 0))
    return {"empty": empty, "constant": constant, "a copy of an earlier band": repeated}


def _repeats(values: np.ndarray) -> np.ndarray:
    """Which columns equal an earlier one. Only those with equal sums are compared."""
    sums = values.sum(axis=0, dtype=np.float64)
    repeats = np.zeros(len(sums), bool)
    for band, column in enumerate(values.T):
        twins = np.flatnonzero(sums[:band] == sums[band])
        repeats[band] = any(np.array_equal(column, values[:, twin]) for twin in twins)
    return repeats


def _by_window(positions: np.ndarray, scene: RasterScene) -> list[np.ndarray]:
    """Indices of the positions, gathered by the window of the file that they fall in."""
    down, across = (positions // scene.file.window_size).T
    windows = down.astype(np.int64) * scene.shape[1] + across
    order = np.argsort(windows, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(windows[order])) + 1) if len(order) else []
