"""Reading only the ground around chosen pixels, packed into a few images."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..grid.runs import Runs
from ..grid.scene import Block, Scene, announce
from ..grid.windows import Window
from ..monitor import Monitor
from ..numerics.projection import Projection
from ..samples import GOLDEN_RATIO

LONGEST_SIDE = 384
MOSAIC_PIXELS = 2**17
# Reading one more window costs about as much as this many pixels.
WINDOW_COST = 50
# Margins of ground to train and test on. The widest shows no seam; narrower ones serve where
# the samples are so many and so scattered that their ground would pass this many pixels.
MARGINS, AFFORDABLE_AREA = (16, 8, 4), 2**18
# A scene is sampled in this many square plots of this side, at every other pixel.
N_PLOTS, PLOT = 24, 24


class Patch(NamedTuple):
    """A window, and the indices of the positions that it surrounds."""

    window: Window
    members: np.ndarray


class Mosaic(NamedTuple):
    """Patches side by side, parted by nodata. `pixels` finds each member in the flat block."""

    block: Block
    members: np.ndarray
    pixels: np.ndarray


def cover(positions: np.ndarray, margin: int, shape: tuple[int, int]) -> list[Patch]:
    """Windows of a small total area that hold each (row, column) position with its margin."""

    def divide(members: np.ndarray) -> list[Patch]:
        tight = Window.around(positions[members])
        whole, side = [Patch(tight.grown(margin, shape), members)], max(tight[2:])
        if side <= 2 * margin + 4:
            return whole
        axis = int(tight.width > tight.height)
        first = positions[members, axis] <= tight[axis] + (side - 1) // 2
        parts = divide(members[first]) + divide(members[~first])
        return parts if side > LONGEST_SIDE or area(parts) < area(whole) else whole

    return divide(np.arange(len(positions))) if len(positions) else []


def area(patches: list[Patch]) -> int:
    return sum(window.height * window.width + WINDOW_COST for window, _ in patches)


def affordable_cover(
    positions: np.ndarray, shape: tuple[int, int], most: int = AFFORDABLE_AREA
) -> list[Patch]:
    """The cover with the widest margin that keeps within `most` pixels, or else the narrowest."""
    for margin in MARGINS:
        if area(patches := cover(positions, margin, shape)) <= most:
            break
    return patches


def read_mosaic(
    scene: Scene,
    reduction: Projection,
    positions: np.ndarray,
    patches: list[Patch],
    monitor: Monitor,
    cell: int = 1,
) -> Mosaic:
    """The reduced features of the patches, as one image that keeps the scene's grid of cells."""
    reduction = reduction.of_stored(scene)
    announce(scene, [patch.window for patch in patches])
    slots, shape = _shelved([patch.window for patch in patches], cell)
    block = Block(np.zeros((*shape, reduction.n_outputs), np.float32), np.zeros(shape, bool))
    pixels = []
    for (window, members), slot in zip(patches, slots):
        monitor.check()
        block.pixels[slot.slices], block.valid[slot.slices] = reduction.of_block(scene.read(window))
        pixels.append((positions[members] - window[:2] + slot[:2]) @ (shape[1], 1))
    return Mosaic(block, np.concatenate([patch.members for patch in patches]), np.hstack(pixels))


def gather(
    scene: Scene,
    reduction: Projection,
    positions: np.ndarray,
    patches: list[Patch],
    compute: Callable[[Block], np.ndarray],
    monitor: Monitor,
    cell: int = 1,
) -> tuple[np.ndarray, np.ndarray]:
    """What `compute` makes of the reduced scene at the positions that are valid, and their indices.

    `patches` cover the positions, with the margin that `compute` needs.
    """
    values, members = [], []
    for batch in _batches(patches):
        mosaic = read_mosaic(scene, reduction, positions, batch, monitor, cell)
        valid = mosaic.block.valid.ravel()[mosaic.pixels]
        at = np.unravel_index(mosaic.pixels[valid], mosaic.block.valid.shape)
        values.append(compute(mosaic.block)[at])
        members.append(mosaic.members[valid])
    order = np.concatenate(members).argsort()
    return np.concatenate(values)[order], np.concatenate(members)[order]


def spread_positions(scene: Scene, within: Runs | None = None) -> np.ndarray:
    """(pixels, 2) positions from all over a scene, or the part `within`.

    They lie in a few plots, which are quick to read. Some may be nodata.
    """
    region = within or _whole(scene.shape)
    if region.n_pixels <= N_PLOTS * (PLOT + 2 * MARGINS[1]) ** 2:
        return _drawn(region, N_PLOTS * (PLOT // 2) ** 2)
    # Where much is nodata, further plots are tried.
    candidates = _drawn(region, 8 * N_PLOTS)
    order = np.argsort(np.arange(len(candidates)) * GOLDEN_RATIO % 1)
    announce(scene, [Window(r, c, 1, 1) for r, c in candidates[order[:N_PLOTS]].tolist()])
    usable = (
        c for c in candidates[order] if scene.read(Window(int(c[0]), int(c[1]), 1, 1)).valid.all()
    )
    centres = np.array(list(islice(usable, N_PLOTS)) or candidates[:1])
    offsets = 2 * np.argwhere(np.ones((PLOT // 2, PLOT // 2))) - PLOT // 2
    positions = (centres[:, None] + offsets).reshape(-1, 2).astype(np.int64)
    positions = positions[((positions >= 0) & (positions < scene.shape)).all(axis=1)]
    numbers = positions[:, 0] * region.width + positions[:, 1]
    run = np.searchsorted(region.starts, numbers, side="right") - 1
    return positions[(run >= 0) & (numbers < region.ends[run])]


def _whole(shape: tuple[int, int]) -> Runs:
    starts = np.arange(shape[0], dtype=np.int64) * shape[1]
    return Runs(starts, starts + shape[1], np.zeros(shape[0], int), shape[1])


def _drawn(region: Runs, count: int) -> np.ndarray:
    counts = np.array([min(count, region.n_pixels)])
    pixels = region.owned_by(np.zeros(len(region), int)).draw(counts, np.random.default_rng(0))[0]
    return np.column_stack(np.divmod(pixels, region.width))


def _batches(patches: list[Patch]) -> Iterator[list[Patch]]:
    filled = np.cumsum([area([patch]) for patch in patches]) // MOSAIC_PIXELS
    for batch in np.unique(filled):
        yield [patches[index] for index in np.flatnonzero(filled == batch)]


def _shelved(windows: list[Window], cell: int) -> tuple[list[Window], tuple[int, int]]:
    """A slot for each window, tallest first in rows, and the shape that holds them all."""
    total = sum(window.height * window.width for window in windows)
    width = max(int(np.sqrt(total)), *(window.width for window in windows)) + cell - 1
    slots, row, column, bottom = list(windows), 0, 0, 0
    for index in sorted(range(len(windows)), key=lambda index: -windows[index].height):
        window = windows[index]
        if column + cell - 1 + window.width > width:
            row, column = bottom + 1, 0
        top, left = row + (window.row - row) % cell, column + (window.column - column) % cell
        slots[index] = window._replace(row=top, column=left)
        column, bottom = left + window.width + 1, max(bottom, top + window.height)
    return slots, (bottom, width)
