"""What a model's inputs and outputs are called: its bands and its classes."""

from __future__ import annotations

from dataclasses import dataclass

MAX_BANDS = 2000
MAX_CLASSES = 256


@dataclass(frozen=True)
class Band:
    """A band's number in its file, from 1, its name, and its wavelength in nanometres."""

    number: int
    name: str
    wavelength: float | None


@dataclass(frozen=True)
class MapClass:
    """A class's pixel value in the map, its name, and its colour as "#rrggbb"."""

    value: int
    name: str
    colour: str
