"""How much a pixel differs from the next: what edges, texture and a scene's grain are made of."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..grid.scene import Block
from ..numerics.projection import Projection

# The leading axes of the class metric that find edges, and those of them whose texture counts.
GUIDE_AXES, TEXTURE_AXES = 8, 3
# A step of this many typical ones passes nothing. It also keeps a saturated pixel out of the
# texture of its neighbours.
WALL = 60
# In squared typical steps. Flat ground, as of a saturated roof, has no logarithm without it.
LEAST_TEXTURE = 1e-3
# The grain compares pixels this far apart, after means of 3 x 3 have taken the noise down.
GRAIN_LAG = 4
GRAIN_PAIRS = 20_000
# The pixels above and below, then those to the left and right, in (..., rows, columns).
NEIGHBOURS = (np.s_[..., :-1, :], np.s_[..., 1:, :]), (np.s_[..., :-1], np.s_[..., 1:])


class Steps(NamedTuple):
    """Distances to the next pixel in a guide's space; infinite beside nodata and at a wall.

    down : (rows - 1, columns); across : (rows, columns - 1).
    points : (axes, rows, columns) the pixels in that space.
    """

    down: np.ndarray
    across: np.ndarray
    points: np.ndarray

    @classmethod
    def of(cls, guide: Projection, block: Block) -> Steps:
        points = np.ascontiguousarray(guide.of_block(block).pixels.transpose(2, 0, 1))
        steps = []
        for near, far in NEIGHBOURS:
            lengths = np.sqrt(sum(_squared_steps(plane, near, far) for plane in points))
            lengths[~(block.valid[near] & block.valid[far] & (lengths < WALL))] = np.inf
            steps.append(lengths)
        return cls(steps[0], steps[1], points)

    def texture(self) -> np.ndarray:
        """(rows, columns, axes): the log of the mean squared step about a pixel, along each axis.

        The steps to four neighbours are averaged over 3 x 3 pixels. Wider windows tell more
        classes apart inside objects, but lose more at their edges.
        """
        passable = [np.isfinite(self.down), np.isfinite(self.across)]
        counts = np.maximum(_blurred(_sums_about_pixels(passable)), 1)
        texture = np.empty_like(self.points[:TEXTURE_AXES])
        for plane, logs in zip(self.points, texture):  # one at a time stays in the cache
            squares = [_squared_steps(plane, near, far) for near, far in NEIGHBOURS]
            for values, counted in zip(squares, passable):
                values[~counted] = 0
            means = _blurred(_sums_about_pixels(squares)) / counts
            np.log(means + np.float32(LEAST_TEXTURE), out=logs)
        return texture.transpose(1, 2, 0)

    def grain(self, valid: np.ndarray) -> float:
        """How unlike near pixels are, beside any two: 1 for salt and pepper, 0 for one wide field.

        It is a ratio of median distances, and needs no labels.
        """
        means = _blurred(self.points) / np.maximum(_blurred(valid.astype(np.float32)), 1)
        rng = np.random.default_rng(0)
        width, flat = valid.shape[1], means.reshape(len(means), -1)
        first, anywhere = rng.choice(np.flatnonzero(valid), (2, GRAIN_PAIRS))
        near = np.minimum(first + GRAIN_LAG * rng.choice([1, width], GRAIN_PAIRS), valid.size - 1)
        paired = valid.ravel()[near]
        if not paired.any():
            return 1.0
        close, apart = (
            np.median(np.linalg.norm(flat[:, first[paired]] - flat[:, other[paired]], axis=0))
            for other in (near, anywhere)
        )
        return float(min(close / apart, 1)) if apart else 0.0


def guide_for(metric: Projection, block: Block) -> Projection:
    """The metric's leading axes, in units of the median step between the block's neighbours."""
    guide = metric.first(GUIDE_AXES)
    steps = np.concatenate([each[np.isfinite(each)] for each in Steps.of(guide, block)[:2]])
    # The metric's unit is the spread of a class. The floor is for images that are mostly flat.
    typical = max(float(np.median(steps)) if len(steps) else 1, 0.01)
    return Projection(guide.matrix / typical, guide.offset / typical)


def _squared_steps(plane: np.ndarray, near: Any, far: Any) -> np.ndarray:
    gaps = plane[near] - plane[far]
    return np.square(gaps, out=gaps)


def _sums_about_pixels(steps: list[np.ndarray]) -> np.ndarray:
    """(rows, columns) sums over each pixel's four steps, from values down and values across."""
    sums = np.zeros((len(steps[1]), steps[0].shape[1]), np.float32)
    for (near, far), values in zip(NEIGHBOURS, steps):
        sums[near] += values
        sums[far] += values
    return sums


def _blurred(planes: np.ndarray) -> np.ndarray:
    """Sums over 3 x 3 pixels of (..., rows, columns) values, with the weights 1, 2, 1 each way."""
    for near, far in NEIGHBOURS:
        sums = 2 * planes
        sums[near] += planes[far]
        sums[far] += planes[near]
        planes = sums
    return planes
