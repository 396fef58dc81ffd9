"""The part of a raster that lies inside a polygon layer."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ....core.grid.runs import NO_OWNER, Runs
from ....core.grid.windows import Window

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
