"""A map's class areas and thumbnail, gathered while it is written."""

from __future__ import annotations

import numpy as np

from ...core.model import NODATA, UNCLASSIFIED
from ...core.thumbnail import Thumbnail
from ...core.windows import Window
from .grid import Grid
from .ground_area import PixelAreas
from .results import MapSummary


class MapTally:
    """Takes the class indices of windows within `extent`."""

    def __init__(self, grid: Grid, extent: Window, n_classes: int) -> None:
        self._areas, self._thinning = PixelAreas(grid), Thumbnail(extent)
        self._thumbnail = np.full(self._thinning.shape, NODATA, np.int16)
        # Indexed as the classes are, so NODATA and UNCLASSIFIED count from the end.
        self._pixels, self._hectares = np.zeros(n_classes + 2, np.int64), np.zeros(n_classes + 2)

    def add(self, window: Window, indices: np.ndarray) -> None:
        slots = (indices % len(self._pixels)).ravel()
        areas = np.broadcast_to(self._areas.over(window), indices.shape).ravel()
        self._pixels += np.bincount(slots, minlength=len(self._pixels))
        self._hectares += np.bincount(slots, areas, minlength=len(self._pixels))
        self._thumbnail[self._thinning.target(window)] = indices[self._thinning.source(window)]

    @property
    def summary(self) -> MapSummary:
        order = [*range(len(self._pixels) - 2), UNCLASSIFIED]
        hectares = self._hectares[order] if self._areas.known else None
        return MapSummary(self._thumbnail, self._pixels[order], hectares)
