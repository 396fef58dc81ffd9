"""The part of a raster that lies inside a polygon layer."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...core.monitor import SILENT, Monitor
from ...core.runs import NO_OWNER, Runs
from ...core.windows import Window
from .features import FeatureInput
from .grid import Grid
from .shapes import lay_on_grid, no_overlap_error, read_features

ONE_OWNER = np.zeros(1, int)


@dataclass(frozen=True)
class Mask:
    """The pixels whose centre is inside any polygon. Safe to use from any thread."""

    runs: Runs

    @property
    def window(self) -> Window:
        return self.runs.bounds

    def inside(self, window: Window) -> np.ndarray:
        """(rows, columns) booleans."""
        return np.asarray(self.runs.paint(window, ONE_OWNER) != NO_OWNER)


def read_mask(layer: FeatureInput, grid: Grid, monitor: Monitor = SILENT) -> Mask:
    features = read_features(layer, [], grid, monitor)
    runs = lay_on_grid(features, grid, monitor).runs
    if not runs:
        raise no_overlap_error(features, grid)
    return Mask(runs.owned_by(np.zeros(len(runs), int)).merged(ONE_OWNER))
