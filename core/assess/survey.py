"""What a model makes of a bounded sample of a scene, taken in small tiles from all over it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from .. import lazy_scipy as scipy
from ..grid.scene import Block, Scene, for_one_reading
from ..grid.windows import Window, tiles
from ..model import Model
from ..monitor import Monitor
from ..numerics.calibration import softmax
from ..samples import GOLDEN_RATIO

# A tile, and the margin of it that is read so that smoothing has neighbours to work with.
SIDE, MARGIN = 64, 12
# The survey ends at this many pixels of allowed ground, or where that is sparse, this many tiles.
ENOUGH_PIXELS, MOST_TILES = 2**18, 256
KEPT_A_TILE = 512
# An area is searched for the tiles that it touches in strips of this many.
STRIP_TILES = 256
# Ground is like no class below this probability of being of one. At a half, mixtures of two
# classes would count, and hide a missing one.
UNKNOWN = 0.05

# From a window to (rows, columns) booleans.
Where = Callable[[Window], np.ndarray]


class Allowed(NamedTuple):
    """The pixels that are `free`, as of samples, and `inside` an area if there is one."""

    free: Where
    inside: Where | None = None


class SurveyedGround(NamedTuple):
    """Each array has a row for each pixel.

    positions : its row and column in the scene.
    weights : the pixels that it stands for.
    features : the mean of its 3 x 3 pixels, along the axes that best tell the classes apart.
    roughness : how much those pixels differ. A rough one is on an edge, and hard to label.
    probabilities : of the classes.
    margins : by how much its best log score leads the next.
    unknown : whether it, and most pixels about it, are like no class.
    """

    positions: np.ndarray
    weights: np.ndarray
    features: np.ndarray
    roughness: np.ndarray
    probabilities: np.ndarray
    margins: np.ndarray
    unknown: np.ndarray

    def take(self, chosen: np.ndarray) -> SurveyedGround:
        return SurveyedGround(*(values[chosen] for values in self))


def survey(
    model: Model, scene: Scene, allowed: Allowed, rng: np.random.Generator, monitor: Monitor
) -> SurveyedGround | None:
    """None if no allowed pixel has data."""
    scene, reduction = for_one_reading(scene), model.reduction.of_stored(scene)
    parts: list[SurveyedGround] = []
    for tile in _scattered_tiles(_touched(scene.shape, allowed.inside, monitor), scene.shape, rng):
        monitor.check()
        grown = tile.grown(MARGIN, scene.shape)
        block, middle = scene.read(grown), tile.within(grown).slices
        wanted = np.zeros_like(block.valid)
        wanted[middle] = block.valid[middle] & allowed.free(tile)
        if allowed.inside:
            wanted[middle] &= allowed.inside(tile)
        if len(pixels := np.flatnonzero(wanted)):
            kept = rng.permutation(pixels)[:KEPT_A_TILE]
            weight = len(pixels) / len(kept)
            parts.append(_describe(model, reduction.of_block(block), grown, kept, weight))
        if len(parts) == MOST_TILES or sum(part.weights.sum() for part in parts) >= ENOUGH_PIXELS:
            break
    return SurveyedGround(*map(np.concatenate, zip(*parts))) if parts else None


def _touched(shape: tuple[int, int], inside: Where | None, monitor: Monitor) -> np.ndarray:
    """(tile rows, tile columns) whether any pixel of each tile is inside."""
    touched = np.ones((-(-shape[0] // SIDE), -(-shape[1] // SIDE)), bool)
    if inside:
        for strip in tiles(shape, (SIDE, SIDE * STRIP_TILES)):
            monitor.check()
            found = np.logical_or.reduceat(inside(strip).any(axis=0), range(0, strip.width, SIDE))
            touched[strip.row // SIDE, strip.column // SIDE :][: len(found)] = found
    return touched


def _scattered_tiles(
    touched: np.ndarray, shape: tuple[int, int], rng: np.random.Generator
) -> Iterator[Window]:
    """A lattice that grows finer, so that the first tiles, however many, are evenly spread.

    They also share few rows, which is what a file in strips takes time to decode.
    """
    down, across = (
        ((np.arange(n) * GOLDEN_RATIO + rng.random()) % 1).argsort().argsort() / n
        for n in touched.shape
    )
    rows, columns = np.nonzero(touched)
    for index in np.argsort(np.maximum(down[rows], across[columns]), kind="stable"):
        yield Window(SIDE * int(rows[index]), SIDE * int(columns[index]), SIDE, SIDE).grown(
            0, shape
        )


def _describe(
    model: Model, reduced: Block, window: Window, pixels: np.ndarray, weight: float
) -> SurveyedGround:
    """For the pixels of a block with these flat indices."""
    evidence, valid = model.evidence(reduced), reduced.valid
    at = np.unravel_index(pixels, valid.shape)
    cover = scipy.ndimage.uniform_filter(valid.astype(np.float32), 3)[at]

    def local_mean(plane: np.ndarray) -> np.ndarray:
        return scipy.ndimage.uniform_filter(np.where(valid, plane, 0.0), 3)[at] / cover

    seen = Block(model.tails(reduced.pixels), valid) if model.tails else reduced
    if model.smoothing:
        seen = model.smoothing.guide.of_block(seen)
    planes = seen.pixels.transpose(2, 0, 1)
    features = np.column_stack([local_mean(plane) for plane in planes])
    squares = local_mean(np.square(planes, dtype=float).sum(axis=0))
    unknown = np.zeros(len(pixels), bool)
    if model.novelty and evidence.distances is not None:
        strange = model.novelty.known(model.novelty.strangeness(evidence.distances)) < UNKNOWN
        unknown = strange[pixels] & (local_mean(strange.reshape(valid.shape)) > 0.5)
    scores = evidence.scores[pixels]
    second, best = np.sort(scores, axis=1)[:, -2:].T
    return SurveyedGround(
        np.column_stack(at) + window[:2],
        np.full(len(pixels), weight),
        features,
        squares - np.square(features).sum(axis=1),
        softmax(scores * model.sharpness),
        best - second,
        unknown,
    )
