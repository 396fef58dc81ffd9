"""A kernel with fewer landmarks and axes that scores as a large one does.

Landmarks are most of the cost of a map. Taken at random, several times as many are needed as when
each is picked for what it adds.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..numerics.kernel_features import KernelFeatures, likenesses
from ..numerics.projection import Projection
from .kernel import JITTER, normal_matrix

# Axes are dropped this many at a time: BLAS makes four outputs as soon as one.
AXES_A_STEP = 4


@dataclass(frozen=True)
class Imitation:
    """The task of scoring some pixels as a `large` kernel does.

    A tolerance is a share of the weighted sum of its squared scores there.

    points : (pixels, axes) in that kernel's metric.
    roots : (pixels, 1) the roots of their weights.
    likeness : (pixels, landmarks) times the roots.
    """

    large: KernelFeatures
    ridge: float
    points: np.ndarray
    roots: np.ndarray
    likeness: np.ndarray

    @classmethod
    def of(
        cls, large: KernelFeatures, ridge: float, features: np.ndarray, weights: np.ndarray
    ) -> Imitation:
        points, roots = large.metric(features), np.sqrt(weights)[:, None]
        return cls(large, ridge, points, roots, roots * likenesses(points, large.landmarks))

    def with_fewer_landmarks(self, tolerance: float, most: int) -> KernelFeatures:
        large = self.large
        normal = normal_matrix(self.likeness, large.landmarks, self.ridge)
        kept = forward_selection(normal, large.output.matrix, tolerance, most)
        weights = np.linalg.solve(normal[np.ix_(kept, kept)], normal[kept] @ large.output.matrix)
        return KernelFeatures(
            large.metric, large.landmarks[kept], Projection(weights, large.output.offset)
        )

    def with_fewer_axes(self, small: KernelFeatures, tolerance: float) -> KernelFeatures:
        """The fewest leading axes that add no more than `tolerance` to the error of `small`."""
        wanted = self.likeness @ self.large.output.matrix
        reached = self.roots * likenesses(self.points, small.landmarks) @ small.output.matrix
        allowed = np.square(reached - wanted).sum() + tolerance * np.square(wanted).sum()
        for count in range(AXES_A_STEP, small.metric.n_outputs, AXES_A_STEP):
            landmarks = small.landmarks[:, :count]
            design = self.roots * likenesses(self.points[:, :count], landmarks)
            weights = np.linalg.solve(
                normal_matrix(design, landmarks, self.ridge), design.T @ wanted
            )
            if np.square(design @ weights - wanted).sum() <= allowed:
                output = Projection(weights, small.output.offset)
                return KernelFeatures(small.metric.first(count), landmarks, output)
        return small


def forward_selection(
    normal: np.ndarray, solution: np.ndarray, tolerance: float, most: int
) -> list[int]:
    """Columns of a least-squares problem, each the one that lowers the remaining error most.

    This is orthogonal least squares (Chen, Cowan and Grant 1991), as a Cholesky factorisation of
    the (columns, columns) `normal` matrix that picks its pivots. It stops within `tolerance` of
    what the (columns, outputs) `solution` of the whole problem explains.
    """
    pulls, unexplained = normal @ solution, normal.diagonal().copy()
    remaining = float((pulls * solution).sum())
    enough = tolerance * remaining
    factor = np.empty((min(most, len(normal)), len(normal)))
    kept: list[int] = []
    for done, row in enumerate(factor):
        gains = np.einsum("co,co->c", pulls, pulls) / np.maximum(unexplained, JITTER)
        gains[kept] = -1
        kept.append(best := int(gains.argmax()))
        remaining -= gains[best]
        if remaining <= enough:
            break
        length = np.sqrt(max(unexplained[best], JITTER))
        row[:] = (normal[best] - factor[:done, best] @ factor[:done]) / length
        pulls -= np.outer(row, pulls[best] / length)
        unexplained -= np.square(row)
    return kept
