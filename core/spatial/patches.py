"""The patches of a class map that are below a minimum size, found a strip of rows at a time.

A patch is pixels of one class that are joined by their sides. GDAL's sieve merges a small patch
only into one that is large already. This merges the small ones that have no such way out.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..grid.components import components


class _Pieces(NamedTuple):
    """The parts of patches that lie in one strip.

    labels : (rows, columns), each pixel's piece.
    classes, sizes : (pieces,).
    touching : (2, pairs) of pieces of different classes.
    """

    labels: np.ndarray
    classes: np.ndarray
    sizes: np.ndarray
    touching: np.ndarray


class SmallPatches:
    """A survey of a map that comes as (rows, columns) strips, from top to bottom.

    n_islands : small patches that touch only nodata and the map's edge.
    n_mergeable : the other small patches.
    """

    def __init__(self, strips: Iterable[np.ndarray], nodata: int, min_pixels: int) -> None:
        classes, piece_sizes, pairs = _join(strips, min_pixels)
        alike = classes[pairs[0]] == classes[pairs[1]]
        patch_of = components(pairs[:, alike], len(classes))
        sizes = np.bincount(patch_of, piece_sizes)
        patch_classes = np.empty(len(sizes), classes.dtype)
        patch_classes[patch_of] = classes
        is_small = (sizes < min_pixels) & (patch_classes != nodata)
        pairs = patch_of[pairs[:, ~alike & (classes[pairs] != nodata).all(axis=0)]]
        own, other = np.c_[pairs, pairs[::-1]]
        own, other = own[is_small[own]], other[is_small[own]]
        self.n_mergeable = len(np.unique(own))
        self.n_islands = int(is_small.sum()) - self.n_mergeable
        self._new_classes = patch_classes[_absorbers(sizes, own, other)][patch_of]

    def merged(self, strips: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """The same strips, with each small patch in its largest neighbour, if that is larger.

        The patches that result may still be small.
        """
        first = 0
        for pieces in map(_pieces, strips):
            yield self._new_classes[first:][pieces.labels]
            first += len(pieces.sizes)


def _absorbers(sizes: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The patch that each ends up in, by steps to larger ones. Of equals, the later is larger."""
    order = np.argsort(sizes, kind="stable")
    ranks = np.argsort(order)
    best = ranks.copy()
    np.maximum.at(best, own, ranks[other])
    into = order[best]
    while not np.array_equal(further := into[into], into):
        into = further
    return into


def _join(strips: Iterable[np.ndarray], min_pixels: int) -> tuple[np.ndarray, ...]:
    """The class and size of every strip's pieces, and those (2, pairs) that touch and matter."""
    classes, sizes, pairs = [], [], []
    first, last_row = 0, None
    for pieces in map(_pieces, strips):
        has_small = (pieces.sizes[pieces.touching] < min_pixels).any(axis=0)
        pairs.append(pieces.touching[:, has_small] + first)
        edges = pieces.labels[[0, -1]].astype(np.int64) + first
        if last_row is not None:
            across = np.array([last_row, edges[0]])
            pairs.append(across[:, np.r_[True, np.diff(across).any(axis=0)]])
        classes.append(pieces.classes)
        sizes.append(pieces.sizes)
        first, last_row = first + len(pieces.sizes), edges[1]
    return np.concatenate(classes), np.concatenate(sizes), np.concatenate(pairs, axis=1)


def _pieces(strip: np.ndarray) -> _Pieces:
    """Works on runs of one class along a row, of which there are far fewer than pixels."""
    is_start = np.ones(strip.shape, bool)
    is_start[:, 1:] = strip[:, 1:] != strip[:, :-1]
    starts = np.flatnonzero(is_start)
    run_classes, lengths = strip.ravel()[starts], np.diff(starts, append=strip.size)
    # Two runs in neighbouring rows first meet where one of them starts.
    meetings = np.flatnonzero(is_start[:-1] | is_start[1:])
    stacked = np.searchsorted(starts, [meetings, meetings + strip.shape[1]], "right") - 1
    following = np.flatnonzero(starts % strip.shape[1])
    pairs = np.c_[stacked, [following - 1, following]]
    alike = run_classes[pairs[0]] == run_classes[pairs[1]]
    piece_of = components(pairs[:, alike], len(starts))
    sizes = np.bincount(piece_of, lengths)
    classes = np.empty(len(sizes), strip.dtype)
    classes[piece_of] = run_classes
    labels = piece_of.repeat(lengths).reshape(strip.shape)
    return _Pieces(labels, classes, sizes, piece_of[pairs[:, ~alike]].astype(np.int64))
