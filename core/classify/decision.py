"""The decision rule: from extracted features to a score for each class."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..errors import HyperpursuitError
from .gaussian import Gaussians


@dataclass(frozen=True)
class Decision:
    """Gaussians, of which a class has one for each subclass.

    owners : (components,) the class of each, ascending.
    tempering : the power to which densities are raised before they meet the priors. Below 1,
        it allows for their being surer than held-out pixels bear out.
    cuts : (components,) squared distances beyond which a pixel is left unclassified.
    """

    gaussians: Gaussians
    owners: np.ndarray
    tempering: float = 1.0
    cuts: np.ndarray | None = None

    def __post_init__(self) -> None:
        steps = np.diff(self.owners, prepend=-1)
        if steps.shape != self.gaussians.priors.shape or steps[0] != 1 or set(steps) - {0, 1}:
            raise HyperpursuitError("Every class needs its own Gaussians, in order.")

    @property
    def n_classes(self) -> int:
        return int(self.owners[-1]) + 1

    @property
    def priors(self) -> np.ndarray:
        """Of the classes."""
        return np.bincount(self.owners, self.gaussians.priors)

    @property
    def log_weights(self) -> np.ndarray:
        """What each component adds to minus half its squared distance."""
        return self.gaussians.log_weights + self._extra_prior

    @property
    def _extra_prior(self) -> np.ndarray:
        return np.log(self.gaussians.priors) * (1 / self.tempering - 1)

    def scores(self, features: np.ndarray) -> np.ndarray:
        """Log posteriors, (pixels, classes), up to a constant for each pixel."""
        scores = self.gaussians.scores(features)
        if self.tempering != 1:
            scores += self._extra_prior.astype(scores.dtype)
            scores *= scores.dtype.type(self.tempering)
        if len(self.owners) == self.n_classes:
            return scores
        return np.logaddexp.reduceat(scores, np.unique(self.owners, return_index=True)[1], axis=1)

    def likeliest(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each pixel's winning component and its squared distance to it."""
        distances = self.gaussians.distances(features)
        winners = (self.log_weights.astype(distances.dtype) - distances / 2).argmax(axis=1)
        return winners, distances[np.arange(len(winners)), winners]
