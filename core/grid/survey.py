"""A sample of an image's pixels, at a cost that does not grow with the image."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..samples import GOLDEN_RATIO
from .scene import Scene
from .windows import Window

# What a survey may decode: a fraction of a second's worth. Larger images are read in patches.
MOST_BYTES, MOST_PIXELS, MOST_PATCHES = 2**26, 2**22, 256
FEWEST_PATCHES = 4
# Empty patches do not count, up to this many times the number wanted.
PATIENCE = 4
# The spectra that it keeps, and their values in all: enough to show a cover of 1 in 1,000.
KEPT_PIXELS, KEPT_VALUES = 20_000, 2**22
# A part of the image may be missed if it is likely to get fewer kept pixels, or patches, than this.
SURE_PIXELS, SURE_PATCHES = 100, 4
# The plastic number spreads points over a plane as the golden ratio does over a line.
PLASTIC = 1.324717957244746


class Survey(NamedTuple):
    """Pixels from all over an image.

    spectra : (pixels, bands) true values. Any number of the first are a fair sample too.
    n_pixels : about how many pixels of the image have data.
    unseen_pixels : the size of a part of it that may well have been missed.
    is_whole : whether every pixel was read.
    """

    spectra: np.ndarray
    n_pixels: int
    unseen_pixels: int
    is_whole: bool


def survey(
    scene: Scene, extent: Window, block: tuple[int, int], pixel_bytes: int, effort: int = 1
) -> Survey:
    """Sample the `extent` of a scene that is stored in blocks of (rows, columns) `block`.

    Pixels are picked by their place, so two whole surveys of one grid pick the same ones.
    """
    affordable = effort * min(MOST_BYTES // pixel_bytes, MOST_PIXELS)
    area, n_bands = extent.height * extent.width, len(scene.scale)
    # Thin strips are joined, until it takes no more than MOST_PATCHES to spend the allowance.
    joined = max(affordable // (effort * MOST_PATCHES * math.prod(block)), 1)
    size = (block[0] * joined, block[1])
    wanted = max(affordable // math.prod(size), effort * FEWEST_PATCHES)
    n_kept = min(KEPT_PIXELS, KEPT_VALUES // n_bands)

    keys, stored = np.empty(0), np.empty((0, n_bands), np.float32)
    n_read = n_valid = n_patches = 0
    for tried, patch in enumerate(_scattered(extent, size)):
        if area > affordable and n_patches and (n_patches >= wanted or tried >= PATIENCE * wanted):
            break
        pixels, valid = scene.read(patch)
        n_read, n_valid = n_read + valid.size, n_valid + int(np.count_nonzero(valid))
        n_patches += bool(valid.any())
        ranks = patch.pixel_numbers(scene.shape[1]) * (GOLDEN_RATIO - 1) % 1
        chosen = valid & (ranks < (keys.max() if len(keys) >= n_kept else 1))
        keys, stored = np.r_[keys, ranks[chosen]], np.vstack([stored, pixels[chosen]])
        if len(keys) > 2 * n_kept:
            first = keys.argpartition(n_kept)[:n_kept]
            keys, stored = keys[first], stored[first]

    spectra = stored[keys.argsort()[:n_kept]] * scene.scale + scene.offset
    n_pixels = n_valid * area // n_read
    unseen = SURE_PIXELS * n_pixels // max(len(spectra), 1)
    if n_read < area:
        unseen = max(unseen, SURE_PATCHES * n_pixels // n_patches)
    return Survey(spectra, n_pixels, min(unseen, n_pixels), n_read == area)


def _scattered(extent: Window, size: tuple[int, int]) -> Iterator[Window]:
    """The tiles under an extent, cut to it, in an order whose every start is evenly spread."""
    rows, columns = (
        np.arange(span.start // step, (span.stop - 1) // step + 1)
        for span, step in zip(extent.slices, size)
    )
    ranks = (0.5 + rows[:, None] / PLASTIC + columns / PLASTIC**2) % 1
    for index in ranks.argsort(axis=None):
        row, column = divmod(int(index), len(columns))
        tile = Window(int(rows[row]) * size[0], int(columns[column]) * size[1], *size)
        yield tile.intersection(extent)
