"""The one type behind every linear step."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import DTypeLike

from ..grid.scene import Block, Scene
from .blas import padded, pieces, product

# Up to this many inputs, BLAS turns pixels into planes at no cost. With more, it is sooner if the
# features keep the order of the spectra.
FEW_INPUTS = 32


@dataclass(frozen=True)
class Projection:
    """The map `x @ matrix + offset`, with matrix (inputs, outputs) and offset (outputs,)."""

    matrix: np.ndarray
    offset: np.ndarray

    @classmethod
    def linear(cls, matrix: np.ndarray) -> Projection:
        return cls(matrix, np.zeros(matrix.shape[1]))

    @classmethod
    def scaling(cls, scale: np.ndarray, offset: np.ndarray) -> Projection:
        """A gain and an offset for each input."""
        return cls(np.diag(scale), offset)

    @classmethod
    def side_by_side(cls, steps: list[Projection]) -> Projection:
        """The outputs of several steps that take the same inputs."""
        return cls(np.hstack([s.matrix for s in steps]), np.hstack([s.offset for s in steps]))

    @property
    def n_inputs(self) -> int:
        return self.matrix.shape[0]

    @property
    def n_outputs(self) -> int:
        return self.matrix.shape[1]

    def then(self, later: Projection) -> Projection:
        """This step and the next, folded into one: (x A + a) B + b = x (A B) + (a B + b).

        >>> total = Projection.linear(np.ones((2, 1)))
        >>> doubled = total.then(Projection.scaling(np.array([2.0]), np.array([1.0])))
        >>> doubled(np.array([[3.0, 4.0]])).tolist()
        [[15.0]]
        """
        return Projection(self.matrix @ later.matrix, self.offset @ later.matrix + later.offset)

    def of_stored(self, scene: Scene) -> Projection:
        """The same step for the scene's stored values, before their scale and offset."""
        return Projection.scaling(scene.scale, scene.offset).then(self)

    def centred_on(self, spectra: np.ndarray) -> Projection:
        """With an offset that takes their mean to 0, where float32 is finest."""
        return Projection(self.matrix, -spectra.mean(axis=0, dtype=np.float64) @ self.matrix)

    def first(self, count: int) -> Projection:
        """Only the leading outputs."""
        return Projection(self.matrix[:, :count], self.offset[:count])

    def __call__(self, spectra: np.ndarray, dtype: DTypeLike = np.float64) -> np.ndarray:
        """(pixels, outputs) from (pixels, inputs) values of any type, cast a piece at a time."""
        # Values that `dtype` cannot hold keep their precision until the offset is added.
        working = np.promote_types(spectra.dtype, dtype)
        matrix, offset = padded(self.matrix, working), padded(self.offset[None], working)
        order: Literal["F", "K"] = "F" if self.n_inputs <= FEW_INPUTS else "K"
        features = np.empty_like(spectra, working, order, shape=(len(spectra), matrix.shape[1]))
        for piece in pieces(len(spectra), self.n_inputs):
            product(spectra[piece].astype(working, copy=False), matrix, features[piece])
        features += offset
        return features[:, : self.n_outputs].astype(dtype, copy=False)

    def of_block(self, block: Block) -> Block:
        """Project a (rows, columns, inputs) window in float32. Invalid pixels become 0."""
        with np.errstate(all="ignore"):  # nodata may be NaN or huge
            features = self(block.pixels.reshape(-1, self.n_inputs), np.float32)
        features = features.reshape(*block.valid.shape, self.n_outputs)
        if not block.valid.all():
            np.copyto(features, 0, where=~block.valid[..., None])
        return Block(features, block.valid)
