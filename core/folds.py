"""Ways of holding pixels out: near the samples, and on new ground."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .samples import Samples

N_FOLDS = 4
# Pixels this close to a held-out pixel of their class probably share its field.
BUFFER = 10
# A buffer may take no more of a class's training pixels than this.
MOST_BUFFERED = 0.6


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
    return _folds(samples, parts[units], buffered=False)


def distant_folds(samples: Samples, seed: int) -> list[Fold]:
    """Leave out a spatial cluster of each class's groups, and a buffer around it."""
    if samples.positions is None:
        return near_folds(samples, seed)
    rng = np.random.default_rng(seed)
    units, owners = _units(samples)
    sizes = np.bincount(units)
    centres = np.column_stack([np.bincount(units, axis) / sizes for axis in samples.positions.T])
    parts = np.empty(len(owners), int)
    for label in np.unique(owners):
        own = owners == label
        parts[own] = rng.permutation(N_FOLDS)[_clusters(centres[own], N_FOLDS)]
    return _folds(samples, parts[units], buffered=True)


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
    """k-means from the positions that lie farthest apart, which needs no random start."""
    centres = positions[[_squared_distances(positions, positions.mean(axis=0)[None]).argmax()]]
    while (
        len(centres) < count and (gaps := _squared_distances(positions, centres).min(axis=1)).any()
    ):
        centres = np.vstack([centres, positions[gaps.argmax()]])
    for _ in range(5):
        nearest = _squared_distances(positions, centres).argmin(axis=1)
        centres = np.array([positions[nearest == each].mean(axis=0) for each in np.unique(nearest)])
    return nearest


def _squared_distances(positions: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Exact, unlike the matrix product in `geometry`, so that ties on the grid stay ties."""
    rows, columns = (positions[:, None, axis] - others[None, :, axis] for axis in range(2))
    return rows**2 + columns**2


def _folds(samples: Samples, parts: np.ndarray, buffered: bool) -> list[Fold]:
    folds = []
    for part in np.unique(parts):
        held = parts == part
        # A class that would lose every pixel stays in training, untested.
        remaining = np.bincount(samples.labels[~held], minlength=samples.n_classes)
        held &= remaining[samples.labels] > 0
        if held.any():
            train = ~held & ~_buffer(samples, held) if buffered else ~held
            folds.append(Fold(np.flatnonzero(train), np.flatnonzero(held)))
    return folds


def _buffer(samples: Samples, held: np.ndarray) -> np.ndarray:
    """The pixels that lie too close to held-out pixels of their own class."""
    close = np.zeros(len(samples), bool)
    for label in np.unique(samples.labels[held]):
        own = samples.labels == label
        kept, gone = np.flatnonzero(own & ~held), np.flatnonzero(own & held)
        gone = gone[:: -(-len(gone) // 500)]
        gaps = _squared_distances(samples.known_positions[kept], samples.known_positions[gone]).min(
            axis=1
        )
        close[kept] = gaps < min(BUFFER**2, np.quantile(gaps, MOST_BUFFERED))
    return close
