"""What every reader returns, and all that the writer knows of a product."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ....core.errors import HyperpursuitError
from ....core.grid.windows import Window
from ..raster.bands import name_bands
from .place import Place
from .sources import Raster, Source

# What a quality layer can say of a pixel. Where it says several, the first counts.
FILL, CLOUD, CIRRUS, SHADOW = KINDS = ("fill", "cloud", "cirrus", "shadow")
# Bands that a product leaves empty are so everywhere. This many rows, evenly spaced, show them.
ROWS_SAMPLED = 9


class Request(NamedTuple):
    """What the user asked for that bears on which files are read."""

    mask_clouds: bool = True
    resolution: float = 0


@dataclass(frozen=True)
class SourceBand:
    """Band `index` of a source, from 0. Its true value is `stored * scale + offset`.

    wavelength : in nanometres.
    nodata, saturated : stored values that are no measurement.
    colour : "Red", "Green" or "Blue", if the file says that it is shown so.
    is_classes : whether its values are labels, which must not be averaged.
    """

    source: Source
    index: int
    name: str
    wavelength: float | None = None
    scale: float = 1.0
    offset: float = 0.0
    nodata: float | None = None
    saturated: int | None = None
    colour: str = ""
    is_classes: bool = False


class Flags(NamedTuple):
    """Some bands of a quality layer, and a test of their values for each of some `KINDS`.

    A test takes (bands, rows, columns), and is true for the (rows, columns) of its kind.
    """

    source: Source
    bands: Sequence[int]
    tests: Mapping[str, Callable[[np.ndarray], np.ndarray]]


@dataclass(frozen=True)
class Description:
    """A product or raster: its bands in order, its mask, and sentences for the log."""

    title: str
    bands: Sequence[SourceBand]
    flags: Sequence[Flags] = ()
    notes: Sequence[str] = ()

    @property
    def places(self) -> list[Place]:
        return list(dict.fromkeys(band.source.place for band in self.bands))

    @property
    def files(self) -> list[Path]:
        """The images that it reads, which an output must not replace."""
        sources = {each.source for group in (self.bands, self.flags) for each in group}
        return [Path(source.path) for source in sources if isinstance(source, Raster)]

    def without(self, bad: Iterable[bool], reason: str) -> Description:
        """Leave some bands out, and say so."""
        marked = list(zip(self.bands, bad))
        kept = [band for band, is_bad in marked if not is_bad]
        if not kept:
            raise HyperpursuitError(f"Every band of {self.title} is {reason}: download it again.")
        if not (numbers := [band.index + 1 for band, is_bad in marked if is_bad]):
            return self
        note = f"Left out {name_bands(numbers)} of {self.title}: {reason}."
        return replace(self, bands=kept, notes=[*self.notes, note])

    def without_empty(self, marker: float) -> Description:
        """Leave out the bands of a cube that hold only nodata and `marker`."""
        source, indices = self.bands[0].source, [band.index for band in self.bands]
        rows, columns = source.place.shape
        sampled = np.unique((np.arange(ROWS_SAMPLED) * 2 + 1) * rows // (2 * ROWS_SAMPLED))
        blanks = np.array([marker, self.bands[0].nodata], source.dtype)
        empty = np.ones(len(indices), bool)
        for row in sampled.tolist():
            empty &= np.isin(source.read(Window(row, 0, 1, columns), indices), blanks).all((1, 2))
        return self if empty.all() else self.without(empty, "empty")


def spectrum(
    source: Source,
    wavelengths: Sequence[float] | np.ndarray,
    nodata: float | None,
    scale: float | Sequence[float] = 1.0,
    offset: float | Sequence[float] = 0.0,
    prefix: str = "Band",
) -> list[SourceBand]:
    """Every band of a cube, named by its number there and its wavelength."""
    if len(wavelengths) != source.n_bands or not np.isfinite(wavelengths).all():
        raise ValueError(f"{len(wavelengths)} wavelengths for {source.n_bands} bands")
    columns = zip(*(each.tolist() for each in np.broadcast_arrays(wavelengths, scale, offset)))
    return [
        SourceBand(source, i, f"{prefix} {i + 1} ({nm:.1f} nm)", round(nm, 3), gain, shift, nodata)
        for i, (nm, gain, shift) in enumerate(columns)
    ]


def among(*values: float) -> Callable[[np.ndarray], np.ndarray]:
    """A test for `Flags`: whether any band has one of these values."""

    def test(pixels: np.ndarray) -> np.ndarray:
        return np.logical_or.reduce([band == value for band in pixels for value in values])

    return test


def zero_in_all(pixels: np.ndarray) -> np.ndarray:
    """A test for `Flags`."""
    return np.asarray(~pixels.any(axis=0))


def other_level(name: str, found: str, supported: str) -> HyperpursuitError:
    return HyperpursuitError(f"{name} is {found}, and only {supported} is supported.")
