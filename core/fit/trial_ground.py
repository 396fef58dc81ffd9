"""The ground around the samples, on which ways of smoothing are tried."""

from __future__ import annotations

import numpy as np

from ..grid.scene import Scene
from ..monitor import Monitor
from ..numerics.projection import Projection
from ..reduce.kernel import class_metric
from ..samples import Samples
from ..spatial.smoothing import OFF, Smoothing, Strength, guide_for, smooth
from ..spatial.surroundings import area, cover, read_mosaic

# The widest of these margins that fits the area is read. A narrow one understates what strong
# smoothing does, but every fold of every candidate classifies all of this ground.
MARGINS, AREA = (16, 8, 4), 80_000


class TrialGround:
    """One image of preprocessed features. `indices` finds each sample among its pixels."""

    def __init__(
        self, samples: Samples, preprocessing: Projection, scene: Scene, monitor: Monitor
    ) -> None:
        for margin in MARGINS:
            if area(patches := cover(samples.known_positions, margin, scene.shape)) <= AREA:
                break
        block, members, pixels = read_mosaic(
            scene, preprocessing, samples.known_positions, patches, monitor
        )
        self.indices = pixels[members.argsort()]
        self.guide = guide_for(class_metric(samples.spectra, samples.labels), block)
        self.links = Smoothing(self.guide, OFF, OFF).links(block)
        self._images = {OFF: block.pixels}

    def features(self, strength: Strength) -> np.ndarray:
        """(pixels, d), after smoothing."""
        if strength not in self._images:
            self._images[strength] = smooth(self._images[OFF], self.links, strength)
        return self._images[strength].reshape(-1, self.guide.n_inputs)
