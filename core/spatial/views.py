"""The ways of looking at a pixel: alone, with its texture, or smoothed with its like neighbours."""

from __future__ import annotations

import numpy as np

from ..errors import HyperpursuitError
from ..grid.scene import Block
from .smoothing import Smoothing, smooth
from .steps import Steps

SPECTRUM, TEXTURED, SMOOTHED = "spectrum", "textured", "smoothed"


class Views:
    """`views[name]` is (pixels, features) for a block of features. Each is made on first use."""

    def __init__(self, block: Block, smoothing: Smoothing | None) -> None:
        self._block, self._smoothing = block, smoothing
        self._images = {SPECTRUM: block.pixels}
        self._steps: Steps | None = None
        self.dtype = block.pixels.dtype

    @property
    def steps(self) -> Steps:
        # Not `cached_property`, which before Python 3.12 makes threads wait for each other.
        if not self._smoothing:
            raise HyperpursuitError("Only a model that smooths can see a pixel's neighbours.")
        self._steps = self._steps or Steps.of(self._smoothing.guide, self._block)
        return self._steps

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._images:
            self._images[name] = self._image(name)
        return self._images[name].reshape(self._block.valid.size, -1)

    def _image(self, name: str) -> np.ndarray:
        if name == TEXTURED:
            return np.concatenate([self._block.pixels, self.steps.texture()], axis=2)
        if name == SMOOTHED and self._smoothing:
            return smooth(self._block.pixels, self.steps, self._smoothing.features)
        raise HyperpursuitError(f"There is no view '{name}'.")
