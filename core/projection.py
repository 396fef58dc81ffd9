"""The one type behind every linear step."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from .pieces import pieces, product
from .scene import Block

# BLAS makes eight columns sooner than seven, so matrices are padded to a multiple of this.
LANES = 4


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

    @property
    def n_inputs(self) -> int:
        return self.matrix.shape[0]

    @property
    def n_outputs(self) -> int:
        return self.matrix.shape[1]

    def then(self, later: Projection) -> Projection:
        """This step and the next, folded into one."""
        return Projection(self.matrix @ later.matrix, self.offset @ later.matrix + later.offset)

    def first(self, count: int) -> Projection:
        """Only the leading outputs."""
        return Projection(self.matrix[:, :count], self.offset[:count])

    def __call__(self, spectra: np.ndarray, dtype: DTypeLike = np.float64) -> np.ndarray:
        """Project (pixels, inputs) values of any type, converting a piece at a time."""
        matrix = np.zeros((self.n_inputs, -(-self.n_outputs // LANES) * LANES), dtype)
        matrix[:, : self.n_outputs] = self.matrix
        features = np.empty((len(spectra), matrix.shape[1]), dtype)
        for piece in pieces(len(spectra), self.n_inputs):
            product(spectra[piece].astype(dtype, copy=False), matrix, out=features[piece])
        return features[:, : self.n_outputs] + self.offset.astype(dtype)

    def of_block(self, block: Block) -> Block:
        """Project a window in float32. Invalid pixels become 0."""
        with np.errstate(all="ignore"):  # nodata may be NaN or huge
            features = self(block.pixels.reshape(-1, self.n_inputs), np.float32)
        features = features.reshape(*block.valid.shape, self.n_outputs)
        features[~block.valid] = 0
        return Block(features, block.valid)
