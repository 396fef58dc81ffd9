"""The map of just the part of an image that is in view."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.grid.scene import Block
from ...core.grid.windows import Window, tiles
from ...core.model import NODATA, Mapped
from ...core.monitor import Monitor
from ..files.raster.scene import RasterScene
from ..files.raster.streaming import WORKING_BYTES
from ..files.workers import in_parallel, thread_count
from .learning import Fitted
from .live_image import LiveImage, Pixel

# A view of up to a full HD screen of pixels is mapped pixel for pixel. A wider one is thinned to
# the second number, which bounds what is kept of it in memory.
FULL_PIXELS, THINNED_PIXELS = 2**21, 2**18
# Small tiles share out evenly among threads, and a cancelled task soon ends. With this margin,
# a third of that of `classify`, about one pixel in a thousand differs from its map.
TILE, MARGIN = 256, 8
# Stored values are projected while they are still in the processor's cache.
SLAB_BYTES = 2**22
# Seconds before a slow map is first shown in part, and between drafts, which take time to draw.
FIRST_DRAFT, NEXT_DRAFT = 0.2, 0.8


class ViewMap(NamedTuple):
    """Every `step`-th row and column of `window`.

    classes : indices into `fitted.labels`, or NODATA.
    confidence : from 0 to 1, if the model is calibrated.
    """

    fitted: Fitted
    window: Window
    step: int
    classes: np.ndarray
    confidence: np.ndarray
    is_draft: bool = False

    def serves(self, fitted: Fitted, view: Window) -> bool:
        covered = self.window.intersection(view) == view and not self.is_draft
        return fitted is self.fitted and covered and self.step <= step_for(view)


def step_for(view: Window) -> int:
    n_pixels = view.height * view.width
    return 1 if n_pixels <= FULL_PIXELS else math.ceil(math.sqrt(n_pixels / THINNED_PIXELS))


class ViewMapper:
    """For one thread at a time. It keeps the thinned pixels of the last wide view."""

    def __init__(self, image: LiveImage) -> None:
        self._image = image
        self._thinned: dict[tuple[Window, int, tuple[int, ...]], Block] = {}

    def __call__(
        self,
        fitted: Fitted,
        view: Window,
        before: ViewMap | None,
        focus: Pixel | None,
        monitor: Monitor,
    ) -> Iterator[ViewMap]:
        """The map, last of all. If that is slow, drafts come first.

        In them it spreads out from `focus` over the map that was shown `before`.
        """
        step = step_for(view)
        shape = (-(-view.height // step), -(-view.width // step))
        classes, confidence = np.full(shape, NODATA, np.int16), np.zeros(shape, np.float32)
        made = ViewMap(fitted, view, step, classes, confidence)
        if step == 1:
            parts = self._fully(fitted, view, focus or view[:2], monitor)
            if before:
                _underlay(made, before)
        else:
            parts = self._roughly(fitted, view, step, shape, monitor)
        due = time.monotonic() + FIRST_DRAFT
        for place, mapped in parts:
            classes[place.slices] = mapped.classes
            if mapped.confidence is not None:
                confidence[place.slices] = mapped.confidence
            if step == 1 and time.monotonic() > due:
                yield ViewMap(fitted, view, step, classes.copy(), confidence.copy(), is_draft=True)
                due = time.monotonic() + NEXT_DRAFT
        yield made

    def _fully(
        self, fitted: Fitted, view: Window, focus: Pixel, monitor: Monitor
    ) -> Iterator[tuple[Window, Mapped]]:
        """In equal tiles, each with a margin for smoothing, from beyond the view too."""
        scene, model = fitted.training.scene, fitted.model
        reduction = model.reduction.of_stored(scene)

        def work(place: Window) -> tuple[Window, Mapped]:
            tile = place._replace(row=place.row + view.row, column=place.column + view.column)
            grown = tile.grown(MARGIN, scene.shape)
            rows = max(SLAB_BYTES // (scene.file.layout.pixel_bytes * grown.width), 1)
            slabs = []
            for slab in grown.tiles_under((rows, scene.shape[1]), scene.shape):
                monitor.check()
                slabs.append(reduction.of_block(scene.read(slab.intersection(grown))))
            mapped = model.classify(Block(*map(np.concatenate, zip(*slabs))), fitted.calibrated)
            middle, confidence = tile.within(grown).slices, mapped.confidence
            return place, Mapped(
                mapped.classes[middle], None, None if confidence is None else confidence[middle]
            )

        height, width = (math.ceil(side / math.ceil(side / TILE)) for side in view[2:])
        depth = reduction.n_outputs + model.n_classes
        threads = thread_count((TILE + 2 * MARGIN) ** 2 * depth * WORKING_BYTES)
        corner = (focus[0] - view.row - height / 2, focus[1] - view.column - width / 2)
        places = sorted(tiles(view[2:], (height, width)), key=lambda at: math.dist(at[:2], corner))
        with in_parallel(work, places, threads) as results:
            yield from results

    def _roughly(
        self, fitted: Fitted, view: Window, step: int, shape: tuple[int, int], monitor: Monitor
    ) -> Iterator[tuple[Window, Mapped]]:
        """Thinned pixels have no neighbours, so each is judged by its spectrum alone."""
        file, model = self._image.plain, fitted.model.per_pixel()
        scene = RasterScene(file, fitted.training.scene.bands)
        reduction, numbers = model.reduction.of_stored(scene), tuple(scene.numbers)
        places = {}
        for window in view.tiles_under(file.window_size, file.shape):
            part = window.intersection(view).within(view)
            (top, bottom), (left, right) = (
                (-(-span.start // step), -(-span.stop // step)) for span in part.slices
            )
            if top < bottom and left < right:
                size = ((bottom - top - 1) * step + 1, (right - left - 1) * step + 1)
                source = Window(view.row + top * step, view.column + left * step, *size)
                places[source, step, numbers] = Window(top, left, bottom - top, right - left)
        self._thinned = kept = {key: self._thinned[key] for key in places.keys() & self._thinned}

        def work(key: tuple[Window, int, tuple[int, ...]]) -> Block:
            monitor.check()
            if key not in kept:
                block = scene.read_with_gaps(key[0])[0]
                kept[key] = Block(*(values[::step, ::step].copy() for values in block))
            return reduction.of_block(kept[key])

        whole = Block(np.zeros((*shape, reduction.n_outputs), np.float32), np.zeros(shape, bool))
        with in_parallel(work, places, file.threads()) as results:
            for place, block in zip(places.values(), results):
                whole.pixels[place.slices], whole.valid[place.slices] = block
        for place in tiles(shape, (TILE, TILE)):
            monitor.check()
            block = Block(*(values[place.slices] for values in whole))
            yield place, model.classify(block, fitted.calibrated)


def _underlay(made: ViewMap, before: ViewMap) -> None:
    """Fill a new map with what an older one shows of the same pixels."""
    shared = made.window.intersection(before.window)
    if before.step > 1 or not all(shared[2:]) or made.fitted.calibrated > before.fitted.calibrated:
        return
    new, old = shared.within(made.window).slices, shared.within(before.window).slices
    indices = {label: index for index, label in enumerate(made.fitted.labels)}
    renumbered = [*(indices.get(label, NODATA) for label in before.fitted.labels), NODATA]
    made.classes[new] = np.take(renumbered, before.classes[old])
    made.confidence[new] = before.confidence[old]
