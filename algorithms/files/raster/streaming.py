"""The one path by which every algorithm's pixels go from a scene to its outputs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Optional, TypeVar

import numpy as np

from ....core.errors import HyperpursuitError
from ....core.grid.scene import Block
from ....core.grid.windows import Window, tiles
from ....core.model import Model
from ....core.monitor import SILENT, Monitor
from ....core.numerics.blas import as_planes
from ..workers import in_parallel, thread_count
from .gaps import COSTLY, Gaps
from .mask import Mask
from .scene import RasterScene
from .scratch import scratch_space

Result = TypeVar("Result")
# From a block, in any thread, to arrays that begin with its (rows, columns).
Compute = Callable[[Block], Sequence[np.ndarray]]
# Takes each window's arrays in the calling thread, or None where no pixel is valid.
Consume = Callable[[Window, Optional[Sequence[np.ndarray]]], None]

# The bytes that computing holds for each feature and class of a pixel: a few float32 copies.
WORKING_BYTES = 16
READING_SHARE = 0.3  # of the progress bar, when a spatial step follows


@dataclass(frozen=True)
class Stream:
    """A pass over the part of a scene that lies inside `mask`.

    Each way of running it returns warnings about fill, and pixels lost to gaps in some bands.
    """

    scene: RasterScene
    mask: Mask | None = None
    monitor: Monitor = SILENT
    progress: Callable[[float], None] = lambda fraction: None

    @property
    def extent(self) -> Window:
        return self.mask.window if self.mask else Window(0, 0, *self.scene.shape)

    def windows(self) -> list[Window]:
        parts = (window.intersection(self.extent) for window in self.scene.file.windows())
        return [part for part in parts if part.height and part.width]

    def read(self, window: Window) -> tuple[Block | None, Gaps]:
        """A window's stored values, or None if no pixel is valid. Masked out, it is not read."""
        inside = self.mask.inside(window) if self.mask else np.True_
        if not inside.any():
            return None, Gaps()
        block, gaps = self.scene.read_with_gaps(window, inside)
        return block if gaps.complete else None, gaps

    def of_stored(self, compute: Compute, consume: Consume) -> list[str]:
        """Compute on the stored values, pixel by pixel."""
        return self._read_all(lambda _, block: compute(block), consume, depth=0, share=1)

    def of_reduced(self, model: Model, compute: Compute, consume: Consume) -> list[str]:
        """Compute on the model's reduced features, with the overlap that it asks for."""
        reduction = model.reduction.of_stored(self.scene)
        depth = reduction.n_outputs + model.n_classes
        if not model.overlap:
            return self._read_all(lambda _, b: compute(reduction.of_block(b)), consume, depth, 1)
        # Few bands take less room as they are stored, and are then reduced a tile at a time.
        dtype, n_bands = self.scene.file.dtype(self.scene.numbers), reduction.n_inputs
        as_stored = n_bands * dtype.itemsize <= reduction.n_outputs * 4
        kept = (n_bands, dtype) if as_stored else (reduction.n_outputs, np.dtype(np.float32))
        every = tiles(self.scene.shape, (model.tile, model.tile))
        needed = [tile for tile in every if all(tile.intersection(self.extent)[2:])]
        # Each column of tiles is kept apart with its margins, so that a tile is one read.
        columns = {tile.column: self._column_of(tile, model.overlap) for tile in needed}
        with scratch_space(list(columns.values()), *kept) as spaces:
            space_of = dict(zip(columns, spaces))

            def keep(window: Window, block: Block) -> None:
                block = block if as_stored else reduction.of_block(block)
                for space in spaces:
                    space.write(window, block)

            def work(tile: Window) -> tuple[Window, Sequence[np.ndarray] | None]:
                self.monitor.check()
                grown = tile.grown(model.overlap, self.scene.shape)
                block, part = space_of[tile.column].read(grown), tile.intersection(self.extent)
                if not block.valid[middle := part.within(grown).slices].any():
                    return part, None
                block = Block(as_planes(block.pixels), block.valid)
                block = reduction.of_block(block) if as_stored else block
                return part, [array[middle] for array in compute(block)]

            warnings = self._read_all(keep, lambda *_: None, reduction.n_outputs, READING_SHARE)
            tile_bytes = (model.tile + 2 * model.overlap) ** 2 * depth * WORKING_BYTES
            threads = thread_count(tile_bytes, self.scene.file.max_threads)
            with in_parallel(work, needed, threads) as results:
                for done, (part, arrays) in enumerate(results, 1):
                    consume(part, arrays)
                    self.progress(READING_SHARE + (1 - READING_SHARE) * done / len(needed))
        return warnings

    def _column_of(self, tile: Window, overlap: int) -> Window:
        shape = self.scene.shape
        return tile._replace(row=0, height=shape[0]).grown(overlap, shape).intersection(self.extent)

    def _read_all(
        self,
        work: Callable[[Window, Block], Result],
        consume: Callable[[Window, Result | None], None],
        depth: int,
        share: float,
    ) -> list[str]:
        def read_and_work(slab: Window) -> tuple[Window, Result | None, Gaps]:
            self.monitor.check()
            block, gaps = self.read(slab)
            return slab, None if block is None else work(slab, block), gaps

        def each_slab(window: Window) -> list[tuple[Window, Result | None, Gaps]]:
            return [read_and_work(slab) for slab in file.layout.slabs(window)]

        self.scene.file.release()
        file, windows, total = self.scene.file, self.windows(), Gaps()
        with in_parallel(each_slab, windows, file.threads(WORKING_BYTES * depth)) as results:
            for done, slabs in enumerate(results, 1):
                for slab, result, gaps in slabs:
                    consume(slab, result)
                    total += gaps
                self.progress(share * done / len(windows))
        return [*self.judge(total), *file.new_notes()]

    def judge(self, gaps: Gaps) -> list[str]:
        """Refuse a scene without a valid pixel, and warn of bands that cost much of it."""
        place = f"{self.scene.name}{' inside MASK' if self.mask else ''}"
        if not gaps.complete and not gaps.partial:
            raise HyperpursuitError(
                f"Every pixel of {place} is nodata. "
                f"Check the area and {self.scene.file.nodata_causes}."
            )
        if not gaps.complete:
            raise HyperpursuitError(gaps.explain(self.scene.numbers, f"every pixel of {place}"))
        cost = f"{gaps.share:.0%} of {place}, which stays nodata"
        return [gaps.explain(self.scene.numbers, cost)] if gaps.share >= COSTLY else []
