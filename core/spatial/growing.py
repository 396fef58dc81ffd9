"""Growing a patch of like pixels from one, with no labels to say what "like" means."""

from __future__ import annotations

import numpy as np

from .. import lazy_scipy as scipy
from ..grid.scene import Block
from .steps import NEIGHBOURS

# A patch reaches no further. Several small samples teach more than one large one.
RADIUS = 20
# Beyond the leading few components, a small window holds little but noise.
AXES = 4
# A hole of this many pixels, within twice the tolerance, is the class's own variety, and is kept.
LARGEST_SPECK = 6


def unlikeness(block: Block, seed: tuple[int, int]) -> np.ndarray:
    """(rows, columns) distances from the seed's spectrum; infinite where there is no data.

    Each band is measured in its mean step between neighbours, so units and noisy bands do not
    matter. The distance is along the leading principal components, and its unit is the median
    step between neighbours there. So one tolerance suits any sensor.
    """
    values = np.where(block.valid[..., None], block.pixels, block.pixels[seed]).astype(np.float64)
    values -= values[seed].copy()
    if len(steps := _steps(values, block.valid)):
        noise = np.abs(steps).mean(axis=0)
        values /= np.where(noise > 0, noise, 1)
        centred = values[block.valid] - values[block.valid].mean(axis=0)
        values = values @ np.linalg.eigh(centred.T @ centred)[1][:, -AXES:]
        lengths = np.linalg.norm(_steps(values, block.valid), axis=1)
        # Where most of the window is flat, only the seed's very value is like it.
        values /= max(np.median(lengths), 1e-6)
    return np.where(block.valid, np.linalg.norm(values, axis=2), np.inf)


def grow(distances: np.ndarray, seed: tuple[int, int], tolerance: float) -> np.ndarray:
    """The pixels within RADIUS that are joined to the seed, side by side, by like ones.

    >>> grow(np.array([[0.0, 1.0, 5.0, 1.0]]), (0, 0), 2).tolist()
    [[True, True, False, False]]
    """
    rows, columns = np.indices(distances.shape)
    near = np.hypot(rows - seed[0], columns - seed[1]) <= RADIUS + 0.5
    patches = scipy.ndimage.label(near & (distances <= tolerance))[0]
    patch = patches == patches[seed]
    holes = scipy.ndimage.label(scipy.ndimage.binary_fill_holes(patch) & ~patch)[0]
    is_speck = (holes > 0) & (np.bincount(holes.ravel())[holes] <= LARGEST_SPECK)
    return np.asarray(patch | (is_speck & (distances <= 2 * tolerance)))


def _steps(values: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """(pairs, channels) differences between valid neighbours."""
    planes = values.transpose(2, 0, 1)
    return np.hstack([
        (planes[near] - planes[far])[:, valid[near] & valid[far]] for near, far in NEIGHBOURS
    ]).T  # fmt: skip
