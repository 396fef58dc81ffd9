"""A heavy-tailed density for each class, which can say "certainly not".

A kernel's scores are bounded, so it finds a black pond only a little unlike a forest, and a cloud
much like one. Distances to the classes grow without bound.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .gaussian import Gaussians

# Student's degrees of freedom. From 1 to 6 score alike; a normal density does worse.
FREEDOM = 2


@dataclass(frozen=True)
class Novelty:
    """Says which pixels are like no class.

    A pixel's strangeness is its least squared distance to any class, each in units of `scales`.

    scales : (classes,) the usual squared distance of a class's held-out pixels.
    limit : the strangeness at which a pixel is as likely to be of no class as of one.
    cut : the strangeness beyond which THRESHOLD leaves it unclassified.
    """

    scales: np.ndarray
    limit: float
    cut: float | None

    def strangeness(self, distances: np.ndarray) -> np.ndarray:
        """(pixels,) from (pixels, classes) squared distances."""
        # numpy reduces a long axis far faster than many short ones.
        scales = self.scales.astype(distances.dtype)[:, None]
        return np.divide(distances.T, scales, order="C").min(axis=0)

    def known(self, strangeness: np.ndarray) -> np.ndarray:
        """The probability that a pixel is of some class: 1 / (1 + (strangeness / limit)^4)."""
        return 1 / (1 + np.square(np.square(np.minimum(strangeness / self.limit, 1e6))))


def student_scores(gaussians: Gaussians, distances: np.ndarray) -> np.ndarray:
    """Log densities of Student's t, up to a constant, from (pixels, classes) squared distances.

    -ln|S| / 2 - (f + d) / 2 ln(1 + D^2 / f), for f degrees of freedom in d dimensions
    """
    scores = np.log(distances + FREEDOM)
    scores *= -(FREEDOM + gaussians.means.shape[1]) / 2
    scores += gaussians.log_weights.astype(scores.dtype)
    return scores
