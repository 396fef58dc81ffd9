"""The one non-linear step: features from a pixel's likeness to landmark pixels."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import DTypeLike

from .blas import in_planes, padded, pieces, product
from .projection import Projection


@dataclass(frozen=True)
class KernelFeatures:
    """Features that are linear in a pixel's likeness 1 / (1 + d^2) to each landmark.

    This Cauchy kernel classifies as well as the Gaussian one, and needs no exponential.

    metric : into the space where the distance d is measured.
    landmarks : (landmarks, dimensions) in that space.
    output : from the likenesses to the features.
    """

    metric: Projection
    landmarks: np.ndarray
    output: Projection

    @property
    def n_outputs(self) -> int:
        return self.output.n_outputs

    def then(self, later: Projection) -> KernelFeatures:
        return replace(self, output=self.output.then(later))

    def __call__(self, features: np.ndarray, dtype: DTypeLike = np.float64) -> np.ndarray:
        """(pixels, outputs) from (pixels, inputs) features."""
        return self.of_points(self.metric(features, dtype))

    def of_points(self, points: np.ndarray) -> np.ndarray:
        """The same from (pixels, dimensions) to which `metric` has been applied."""
        dtype = points.dtype
        dual, output = _dual(self.landmarks).astype(dtype), padded(self.output.matrix, dtype)
        extracted = in_planes(len(points), output.shape[1], dtype)
        for part in pieces(len(points), len(dual) // 4 + 1):
            lifted = _lifted(points[part])
            for piece in pieces(len(lifted), len(self.landmarks)):
                product(_likeness(lifted[piece], dual), output, extracted[part][piece])
        extracted = extracted[:, : self.n_outputs]
        extracted += self.output.offset.astype(dtype)
        return extracted


def likenesses(points: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """1 / (1 + d^2) between (points, d) and (landmarks, d), as (points, landmarks)."""
    return _likeness(_lifted(points), _dual(landmarks))


def _lifted(points: np.ndarray) -> np.ndarray:
    """Rows (x, |x|^2, 1), whose products with `_dual` columns are 1 + d^2."""
    lifted = in_planes(len(points), points.shape[1] + 2, points.dtype)
    lifted[:, :-2], lifted[:, -2], lifted[:, -1] = points, np.einsum("pd,pd->p", points, points), 1
    return lifted


def _dual(landmarks: np.ndarray) -> np.ndarray:
    squares = np.square(landmarks).sum(axis=1)
    return np.ascontiguousarray(np.vstack([-2 * landmarks.T, np.ones_like(squares), 1 + squares]))


def _likeness(lifted: np.ndarray, dual: np.ndarray) -> np.ndarray:
    distances = product(lifted, dual, in_planes(len(lifted), dual.shape[1], lifted.dtype))
    return np.divide(1, distances, out=distances)
