"""The ways of looking at a pixel: alone, with its texture, or smoothed with its like neighbours."""

from __future__ import annotations

from typing import Union

import numpy as np

from ..errors import HyperpursuitError
from ..grid.scene import Block
from ..numerics.projection import Projection
from .smoothing import Smoothing, smooth
from .steps import Steps

# The textured view is the spectrum and the texture side by side.
SPECTRUM, TEXTURE, TEXTURED, SMOOTHED = "spectrum", "texture", "textured", "smoothed"
# Some of a block's pixels, counted row by row.
Part = Union[slice, np.ndarray]


class Views:
    """The views of a block of features. What they need of the neighbours is made on first use."""

    def __init__(self, block: Block, smoothing: Smoothing | None) -> None:
        self._block, self._smoothing = block, smoothing
        self._texture: np.ndarray | None = None
        self._smoothed_images: dict[int, np.ndarray] = {}
        self._steps: Steps | None = None
        self.dtype = block.pixels.dtype

    @property
    def steps(self) -> Steps:
        # Not `cached_property`, which before Python 3.12 makes threads wait for each other.
        self._steps = self._steps or Steps.of(self._settings.guide, self._block)
        return self._steps

    def of(self, name: str, part: Part) -> np.ndarray:
        """(pixels, features) for those pixels."""
        if name == SPECTRUM:
            return self._flat(self._block.pixels)[part]
        if name == SMOOTHED:
            return self._smoothed(None)[part]
        if name == TEXTURED:
            return np.hstack([self.of(SPECTRUM, part), self.of(TEXTURE, part)])
        if name != TEXTURE:
            raise HyperpursuitError(f"There is no view '{name}'.")
        if self._texture is None:
            self._texture = self._flat(self.steps.texture())
        return self._texture[part]

    def projected(self, name: str, part: Part, step: Projection) -> np.ndarray:
        """`step` of that view. Smoothing is linear too, and is quicker done second."""
        if name == SMOOTHED:
            return self._smoothed(step)[part]
        return step(self.of(name, part), self.dtype)

    def forget_images(self) -> None:
        """Free their memory."""
        self._texture = None
        self._smoothed_images.clear()

    def _flat(self, image: np.ndarray) -> np.ndarray:
        return image.reshape(self._block.valid.size, -1)

    def _smoothed(self, step: Projection | None) -> np.ndarray:
        if id(step) not in self._smoothed_images:
            image = step.of_block(self._block).pixels if step else self._block.pixels.copy("K")
            smooth(image, self.steps, self._settings.features)
            self._smoothed_images[id(step)] = self._flat(image)
        return self._smoothed_images[id(step)]

    @property
    def _settings(self) -> Smoothing:
        if not self._smoothing:
            raise HyperpursuitError("Only a model that smooths can see a pixel's neighbours.")
        return self._smoothing
