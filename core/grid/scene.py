"""What the mathematics needs from an image, wherever it is stored."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from .windows import Window


class Block(NamedTuple):
    """Pixels of one window.

    pixels : (rows, columns, bands), of any number type and memory order. Where `valid` is
        false they may hold anything, NaN included.
    valid : (rows, columns) booleans.
    """

    pixels: np.ndarray
    valid: np.ndarray


class Scene(Protocol):
    """An image that is read a window at a time.

    Blocks hold stored values; `stored * scale + offset` gives the values that models see.
    """

    @property
    def shape(self) -> tuple[int, int]: ...

    @property
    def scale(self) -> np.ndarray: ...

    @property
    def offset(self) -> np.ndarray: ...

    def read(self, window: Window) -> Block: ...


@runtime_checkable
class ReadingAhead(Protocol):
    """A scene that gives many windows sooner if it is told of them first, and keeps them."""

    def read_ahead(self, windows: Sequence[Window]) -> None: ...

    def keeping_nothing(self) -> Scene: ...


def announce(scene: Scene, windows: Sequence[Window]) -> None:
    """Say that these windows are about to be read."""
    if isinstance(scene, ReadingAhead):
        scene.read_ahead(windows)


def for_one_reading(scene: Scene) -> Scene:
    """The same pixels, for windows that will not be asked for again."""
    return scene.keeping_nothing() if isinstance(scene, ReadingAhead) else scene


class ArrayScene:
    """A (rows, columns, bands) array as a scene. By default, finite pixels are valid."""

    def __init__(self, pixels: np.ndarray, valid: np.ndarray | None = None) -> None:
        self._pixels, self._valid = pixels, valid
        self.shape: tuple[int, int] = (pixels.shape[0], pixels.shape[1])
        self.scale: np.ndarray = np.ones(pixels.shape[2])
        self.offset: np.ndarray = np.zeros(pixels.shape[2])

    def read(self, window: Window) -> Block:
        pixels = self._pixels[window.slices]
        finite = np.asarray(np.isfinite(pixels).all(axis=2))
        return Block(pixels, finite if self._valid is None else finite & self._valid[window.slices])
