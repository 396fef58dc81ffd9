"""Ways of holding samples out, so that they test a model as the map's pixels will."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .samples import Samples, thinned

N_FOLDS = 4
# The numbers of blocks into which groups may be gathered, finest first.
BLOCKS = (256, 128, 64, 32, 16, 8)
# Distances are compared on about this many pixels of the samples.
MEASURED_PIXELS = 600
# Distances are taken to at most this many pixels, for this many at a time: a table of 20 MB.
MOST_OTHERS, AT_ONCE = 20_000, 128
# Folds may lie this much nearer than the map's pixels. They learn from fewer samples than the
# final model, which costs about as much accuracy as the rest of the distance would.
NEAR_ENOUGH = 0.6


class Fold(NamedTuple):
    """Indices into the samples. Every class has a pixel in `train`."""

    train: np.ndarray
    test: np.ndarray


def near_folds(samples: Samples, seed: int, count: int = N_FOLDS) -> list[Fold]:
    """Deal each class's groups out over the folds, so that whole groups are left out."""
    rng = np.random.default_rng(seed)
    units, owners = _units(samples)
    order = np.lexsort((rng.random(len(owners)), owners))
    parts = np.empty(len(owners), int)
    parts[order] = np.arange(len(owners)) % count
    return _folds(samples, parts[units])


def distant_folds(samples: Samples, seed: int) -> list[Fold]:
    """Leave out whole regions of the scene."""
    return next(_ever_farther(samples, BLOCKS[-1:]), None) or near_folds(samples, seed)


def matched_folds(samples: Samples, seed: int, map_gaps: np.ndarray) -> list[Fold]:
    """Folds that test about as far from their training as the map's pixels lie from the samples.

    map_gaps : distances from pixels all over the map to the nearest labelled pixel.

    This is nearest-neighbour distance matching (kNNDM, in the R package CAST). Groups are gathered
    into ever larger blocks, until the typical distance is long enough.
    """
    best = near_folds(samples, seed)
    if not (best and len(map_gaps)):
        return best
    wanted, reached = NEAR_ENOUGH * _typical(map_gaps), _typical_gap(samples, best)
    for folds in _ever_farther(samples, BLOCKS) if reached < wanted else ():
        if (gap := _typical_gap(samples, folds)) > reached:
            best, reached = folds, gap
        if reached >= wanted:
            break
    return best


def gaps_between(positions: np.ndarray, others: np.ndarray) -> np.ndarray:
    """In pixels, from each of the (n, 2) positions to the nearest of the others."""
    # |x - y|² = |x|² + |y|² - 2 x'y, about a centre so that the difference keeps its digits.
    centre = others.mean(axis=0)
    others = others[:: math.ceil(len(others) / MOST_OTHERS)] - centre
    squares, gaps = np.square(others).sum(axis=1), [np.empty(0)]
    for start in range(0, len(positions), AT_ONCE):
        part = positions[start : start + AT_ONCE] - centre
        gaps.append((squares - 2 * part @ others.T).min(axis=1) + np.square(part).sum(axis=1))
    return np.sqrt(np.maximum(np.concatenate(gaps), 0))


def _typical(gaps: np.ndarray) -> float:
    """A geometric mean: a step from 2 to 4 pixels matters as much as one from 50 to 100."""
    return float(np.exp(np.log1p(gaps).mean()))


def _typical_gap(samples: Samples, folds: list[Fold]) -> float:
    positions, measured = samples.known_positions, np.zeros(len(samples), bool)
    measured[thinned(np.arange(len(samples)), MEASURED_PIXELS)] = True
    gaps = [
        gaps_between(positions[test[measured[test]]], positions[train]) for train, test in folds
    ]
    return _typical(np.concatenate(gaps))


def _ever_farther(samples: Samples, counts: tuple[int, ...]) -> Iterator[list[Fold]]:
    """Folds of blocks, for each count of blocks that is fewer than the groups."""
    if samples.positions is None:
        return
    units = _units(samples)[0]
    sizes = np.bincount(units)
    centres = np.column_stack([np.bincount(units, axis) / sizes for axis in samples.positions.T])
    for count in counts:
        if count < len(centres):
            blocks = _clusters(centres, count)[units]
            if folds := _folds(samples, _dealt(blocks, samples.labels)[blocks]):
                yield folds


def _units(samples: Samples) -> tuple[np.ndarray, np.ndarray]:
    """Number what is held out whole; return each pixel's unit and each unit's class.

    A class with only one group is cut into two distant parts, or it could not be tested.
    """
    units = samples.group_ids.astype(np.int64) - samples.group_ids.min()
    for label in range(samples.n_classes):
        own = np.flatnonzero(samples.labels == label)
        if len(own) > 1 and np.ptp(units[own]) == 0:
            positions = own[:, None] if samples.positions is None else samples.positions[own]
            units[own] = units.max() + 1 + _far_half(positions)
    _, first, units = np.unique(units, return_index=True, return_inverse=True)
    return units, samples.labels[first]


def _far_half(positions: np.ndarray) -> np.ndarray:
    """True for half of the positions, cut across their longest side."""
    along = positions[:, np.ptp(positions, axis=0).argmax()]
    return along.argsort(kind="stable").argsort() >= len(along) // 2


def _clusters(positions: np.ndarray, count: int) -> np.ndarray:
    """Each position's nearest of `count` seeds, picked one by one as far apart as may be."""
    gaps = np.square(positions - positions.mean(axis=0)).sum(axis=1)
    nearest = np.zeros(len(positions), int)
    for number in range(count):
        to_seed = np.square(positions - positions[gaps.argmax()]).sum(axis=1)
        closer = (to_seed < gaps) | (number == 0)
        nearest[closer], gaps[closer] = number, to_seed[closer]
    return nearest


def _dealt(blocks: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each block's fold: largest first, to the one that has least of its classes so far.

    A fold that took most of a class would teach its model that the class is rare.
    """
    shares = np.zeros((blocks.max() + 1, labels.max() + 1))
    np.add.at(shares, (blocks, labels), 1 / np.bincount(labels)[labels])
    held, parts = np.zeros((N_FOLDS, shares.shape[1])), np.empty(len(shares), int)
    for block in np.argsort(-shares.sum(axis=1), kind="stable"):
        # The second term breaks ties, in favour of the emptiest fold.
        parts[block] = (held @ shares[block] + 1e-6 * held.sum(axis=1)).argmin()
        held[parts[block]] += shares[block]
    return parts


def _folds(samples: Samples, parts: np.ndarray) -> list[Fold]:
    folds = []
    for part in np.unique(parts):
        held = parts == part
        # A class that would lose every pixel stays in training, untested.
        remaining = np.bincount(samples.labels[~held], minlength=samples.n_classes)
        held &= remaining[samples.labels] > 0
        if held.any():
            folds.append(Fold(np.flatnonzero(~held), np.flatnonzero(held)))
    return folds
