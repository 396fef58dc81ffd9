"""Gaussian maximum likelihood."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics.blas import in_planes, pieces, product
from ..numerics.projection import Projection


@dataclass(frozen=True)
class Gaussians:
    """Normal densities with prior weights: one for each class or subclass.

    means : (components, d)
    covariances : (components, d, d), positive definite; or (1, d, d) if all share one.
    priors : (components,), summing to 1.
    """

    means: np.ndarray
    covariances: np.ndarray
    priors: np.ndarray

    @cached_property
    def _whiteners(self) -> np.ndarray:
        """W with W W' the inverse covariance, so that a distance is a plain sum of squares."""
        return np.linalg.inv(np.linalg.cholesky(self.covariances)).transpose(0, 2, 1)

    @cached_property
    def log_weights(self) -> np.ndarray:
        """ln prior - ln|covariance| / 2 of each component."""
        return np.log(self.priors) - np.linalg.slogdet(self.covariances)[1] / 2

    def distances(self, features: np.ndarray) -> np.ndarray:
        """Squared Mahalanobis distances, (pixels, components), in the type of `features`."""
        count, size = self.means.shape
        whiteners = np.broadcast_to(self._whiteners, (count, size, size))
        side_by_side = np.hstack(list(whiteners)).astype(features.dtype)
        centres = (self.means[:, None] @ whiteners).ravel().astype(features.dtype)
        distances = in_planes(len(features), count, features.dtype)
        for piece in pieces(len(features), count * size):
            part = features[piece]
            gaps = product(part, side_by_side, in_planes(len(part), count * size, part.dtype)).T
            gaps -= centres[:, None]
            gaps = gaps.reshape(count, size, -1)
            np.einsum("cdp,cdp->cp", gaps, gaps, out=distances[piece].T)
        return distances

    def scores(self, features: np.ndarray) -> np.ndarray:
        """ln prior + ln density, (pixels, components), up to a constant for each pixel."""
        if len(self.covariances) == 1:  # the quadratic term is then such a constant
            return self._linear_scores(features, features.dtype.type)
        scores = self.distances(features)
        scores *= -0.5
        scores += self.log_weights.astype(features.dtype)
        return scores

    @cached_property
    def _linear_scores(self) -> Projection:
        centre = self.means.mean(axis=0)
        slopes = np.linalg.solve(self.covariances[0], (self.means - centre).T)
        halfway = (self.means + centre) / 2
        return Projection(slopes, np.log(self.priors) - (halfway * slopes.T).sum(axis=1))
