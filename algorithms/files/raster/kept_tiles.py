"""A scene set aside in scratch space, to be read back in overlapping tiles."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np

from ....core.grid.scene import Block
from ....core.grid.windows import Window, tiles
from ....core.model import Model
from ....core.numerics.blas import in_planes, pieces
from ....core.numerics.projection import Projection
from .scene import RasterScene
from .scratch import NoScratchSpace, Scratch, scratch_space


@dataclass(frozen=True)
class KeptTiles:
    """Takes stored values in any windows, and gives reduced features by the tile.

    tiles : those that touch the extent. They are fixed to the scene's corner, so the file's
        layout leaves no trace.
    columns : each column of tiles with its margins, by its first pixel. A tile lies in one piece.
    as_stored : whether values are kept before the reduction, as few bands take less room so.
    """

    tiles: list[Window]
    columns: dict[int, Scratch]
    shape: tuple[int, int]
    overlap: int
    reduction: Projection
    as_stored: bool

    @property
    def depth(self) -> int:
        return self.reduction.n_outputs

    def write(self, window: Window, stored: Block) -> None:
        block = stored if self.as_stored else self.reduction.of_block(stored)
        for column in self.columns.values():
            column.write(window, block)

    def read(self, tile: Window) -> tuple[Block, Window]:
        """The features of a tile with its margins, and where they lie."""
        grown = tile.grown(self.overlap, self.shape)
        shape = grown.height, grown.width
        features = in_planes(grown.height * grown.width, self.depth, np.float32)
        block = Block(features.reshape(*shape, -1), np.empty(shape, bool))
        for rows in pieces(grown.height, grown.width * self.depth):  # so the tile is held only once
            strip = grown._replace(row=grown.row + rows.start, height=len(block.valid[rows]))
            kept = self.columns[tile.column].read(strip)
            block.pixels[rows], block.valid[rows] = (
                self.reduction.of_block(kept) if self.as_stored else kept
            )
        return block, grown


@contextmanager
def set_aside(scene: RasterScene, extent: Window, model: Model) -> Iterator[KeptTiles]:
    """Room for the `extent` of a scene that `model` is to map."""
    shape, reduction = scene.shape, model.reduction.of_stored(scene)
    needed = [t for t in tiles(shape, (model.tile, model.tile)) if all(t.intersection(extent)[2:])]
    columns = {
        tile.column: tile._replace(row=0, height=shape[0]).grown(model.overlap, shape)
        for tile in needed
    }
    stored = (reduction.n_inputs, scene.file.dtype(scene.numbers))
    reduced = (reduction.n_outputs, np.dtype(np.float32))
    kept = min(stored, reduced, key=lambda form: form[0] * form[1].itemsize)
    room = partial(scratch_space, [each.intersection(extent) for each in columns.values()], *kept)
    with ExitStack() as stack:
        try:
            spaces = stack.enter_context(room())
        except NoScratchSpace:  # what training has decoded only saves time, and must make way
            scene.release()
            spaces = stack.enter_context(room())
        by_column = dict(zip(columns, spaces))
        yield KeptTiles(needed, by_column, shape, model.overlap, reduction, kept is stored)
