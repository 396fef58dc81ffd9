"""A map's class areas and thumbnail, gathered while it is written."""

from __future__ import annotations

import numpy as np

from ...core.model import NODATA, UNCLASSIFIED
from ...core.windows import Window
from .grid import Grid
from .ground_area import PixelAreas
from .results import MapSummary

THUMBNAIL_SIDE = 560


class MapTally:
    """Takes the class indices of windows within `extent`."""

    def __init__(self, grid: Grid, extent: Window, n_classes: int) -> None:
        self._extent, self._areas = extent, PixelAreas(grid)
        self._step = -(-max(extent.height, extent.width) // THUMBNAIL_SIDE)
        shape = (-(-extent.height // self._step), -(-extent.width // self._step))
        self._thumbnail = np.full(shape, NODATA, np.int16)
        # Indexed as the classes are, so NODATA and UNCLASSIFIED count from the end.
        self._pixels, self._hectares = np.zeros(n_classes + 2, np.int64), np.zeros(n_classes + 2)

    def add(self, window: Window, indices: np.ndarray) -> None:
        slots = (indices % len(self._pixels)).ravel()
        areas = np.broadcast_to(self._areas.over(window), indices.shape).ravel()
        self._pixels += np.bincount(slots, minlength=len(self._pixels))
        self._hectares += np.bincount(slots, areas, minlength=len(self._pixels))
        row, column, *_ = window.within(self._extent)
        thinned = indices[-row % self._step :: self._step, -column % self._step :: self._step]
        place = Window(-(-row // self._step), -(-column // self._step), *thinned.shape)
        self._thumbnail[place.slices] = thinned

    @property
    def summary(self) -> MapSummary:
        order = [*range(len(self._pixels) - 2), UNCLASSIFIED]
        hectares = self._hectares[order] if self._areas.known else None
        return MapSummary(self._thumbnail, self._pixels[order], hectares)
