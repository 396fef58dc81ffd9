"""The ways of looking at a pixel: alone, with its texture, or smoothed with its like neighbours."""

from __future__ import annotations

import numpy as np

from ..errors import HyperpursuitError
from ..grid.scene import Block
from .smoothing import Smoothing, smooth
from .steps import Steps

SPECTRUM, TEXTURED, SMOOTHED = "spectrum", "textured", "smoothed"


class Views:
    """The views of a block of features. What they need of the neighbours is made on first use."""

    def __init__(self, block: Block, smoothing: Smoothing | None) -> None:
        self._block, self._smoothing = block, smoothing
        self._images: dict[str, np.ndarray] = {}
        self._steps: Steps | None = None
        self.dtype = block.pixels.dtype

    @property
    def steps(self) -> Steps:
        # Not `cached_property`, which before Python 3.12 makes threads wait for each other.
        if not self._smoothing:
            raise HyperpursuitError("Only a model that smooths can see a pixel's neighbours.")
        self._steps = self._steps or Steps.of(self._smoothing.guide, self._block)
        return self._steps

    def of(self, name: str, part: slice | np.ndarray) -> np.ndarray:
        """(pixels, features) for a part of the block's pixels, counted row by row."""
        if name == SPECTRUM:
            return self._flat(self._block.pixels)[part]
        if name not in self._images:
            self._images[name] = self._flat(self._image(name))
        if name == TEXTURED:
            return np.concatenate([self.of(SPECTRUM, part), self._images[name][part]], axis=1)
        return self._images[name][part]

    def forget_images(self) -> None:
        """Free their memory."""
        self._images.clear()

    def _flat(self, image: np.ndarray) -> np.ndarray:
        return image.reshape(self._block.valid.size, -1)

    def _image(self, name: str) -> np.ndarray:
        if name == TEXTURED:
            return self.steps.texture()
        if name == SMOOTHED and self._smoothing:
            return smooth(self._block.pixels, self.steps, self._smoothing.features)
        raise HyperpursuitError(f"There is no view '{name}'.")
