"""The one path by which every algorithm's pixels go from a scene to its outputs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Optional, TypeVar

import numpy as np

from ....core.errors import HyperpursuitError
from ....core.grid.scene import Block
from ....core.grid.windows import Window
from ....core.model import Model
from ....core.monitor import SILENT, Monitor, Progress
from ..memory import reusing_memory
from ..workers import in_parallel, thread_count
from .gaps import COSTLY, Gaps
from .kept_tiles import KeptTiles, set_aside
from .mask import Mask
from .scene import RasterScene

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
    progress: Progress = lambda fraction: None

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
        if not model.overlap:
            depth = reduction.n_outputs + model.n_classes
            return self._read_all(lambda _, b: compute(reduction.of_block(b)), consume, depth, 1)
        with set_aside(self.scene, self.extent, model) as kept:
            warnings = self._read_all(kept.write, lambda *_: None, kept.depth, READING_SHARE)
            self.scene.release()
            self._compute_tiles(kept, model, compute, consume)
        return warnings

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
        threads = file.threads(WORKING_BYTES * depth)
        with reusing_memory(), in_parallel(each_slab, windows, threads) as results:
            for done, slabs in enumerate(results, 1):
                for slab, result, gaps in slabs:
                    consume(slab, result)
                    total += gaps
                self.progress(share * done / len(windows))
        return [*self.judge(total), *file.new_notes()]

    def _compute_tiles(
        self, kept: KeptTiles, model: Model, compute: Compute, consume: Consume
    ) -> None:
        def work(tile: Window) -> tuple[Window, Sequence[np.ndarray] | None]:
            self.monitor.check()
            (block, grown), part = kept.read(tile), tile.intersection(self.extent)
            middle = part.within(grown).slices
            if not block.valid[middle].any():
                return part, None
            return part, [array[middle] for array in compute(block)]

        depth = model.reduction.n_outputs + model.n_classes
        tile_bytes = (model.tile + 2 * model.overlap) ** 2 * depth * WORKING_BYTES
        threads = thread_count(tile_bytes, self.scene.file.max_threads)
        with reusing_memory(), in_parallel(work, kept.tiles, threads) as results:
            for done, (part, arrays) in enumerate(results, 1):
                consume(part, arrays)
                self.progress(READING_SHARE + (1 - READING_SHARE) * done / len(kept.tiles))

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
