"""The ground around the samples, which sets the smoothing and gives them their other views."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..grid.scene import Block, Scene
from ..monitor import Monitor
from ..numerics.projection import Projection
from ..numerics.tails import Tails
from ..reduce.kernel import class_metric
from ..samples import Samples, thinned
from ..spatial.smoothing import OFF, Smoothing, Strength
from ..spatial.steps import guide_for
from ..spatial.surroundings import affordable_cover, read_mosaic
from ..spatial.views import Views

# The grain of each strength. Farmland has about 0.3, and a town at 4 to 30 m about 0.55. Reach
# and edge pass geometrically from one to the next, so that no scene sits on a cliff.
STRONG_GRAIN, LIGHT_GRAIN = 0.3, 0.55
GRAINS = (STRONG_GRAIN, LIGHT_GRAIN, 1.0)
REACHES, EDGES = (20.0, 8.0, 0.3), (8.0, 2.0, 2.0)
# Within a large field, a pixel that looks like another class is more often noise. These and the
# values above were chosen on the scenes of docs/reference/accuracy.md; `Strength` defines them.
SLACKS = (4.0, 2.0, 2.0)
ANCHOR = 0.4
# Features are smoothed until a field has about one spectrum. A wider edge loses small ponds.
FEATURES = Strength(1, 20.0, 2.8, returns=True)
UNLABELLED_PIXELS = 1000


class Ground:
    """One image of the features around samples whose spectra are those features."""

    def __init__(
        self,
        samples: Samples,
        scene: Scene,
        preprocessing: Projection,
        tails: Tails | None,
        monitor: Monitor,
    ) -> None:
        positions = samples.known_positions
        patches = affordable_cover(positions, scene.shape)
        block, members, indices = read_mosaic(scene, preprocessing, positions, patches, monitor)
        if tails:
            block = Block(tails(block.pixels), block.valid)
        self._samples, self._indices = samples, indices[members.argsort()]
        self._guide = guide_for(class_metric(samples.spectra, samples.labels), block)
        self._views = Views(block, Smoothing(self._guide, FEATURES, OFF))
        self._around = thinned(np.flatnonzero(block.valid), UNLABELLED_PIXELS)
        self.grain = self._views.steps.grain(block.valid)

    def seen_as(self, view: str) -> Samples:
        """The samples, with that view of their pixels for spectra."""
        return replace(self._samples, spectra=self._view(view, self._indices))

    def unlabelled(self, view: str) -> np.ndarray:
        """That view of some (pixels, features) from all over the ground."""
        return self._view(view, self._around)

    def smoothing(self, spatial: str, smoothed_share: float) -> Smoothing:
        """For a SPATIAL option, and the share of the scores that come from smoothed features.

        That share has been smoothed once already, so it takes a strong step towards a light one.
        """
        grain = {"light": LIGHT_GRAIN, "strong": STRONG_GRAIN}.get(spatial, self.grain)
        grain = max(grain, STRONG_GRAIN)
        eased = grain + smoothed_share * max(LIGHT_GRAIN - grain, 0)
        reach, edge = (float(np.exp(np.interp(eased, GRAINS, np.log(v)))) for v in (REACHES, EDGES))
        slack = float(np.interp(grain, GRAINS, SLACKS))
        scores = Strength(1, reach, edge, ANCHOR, slack)
        return Smoothing(self._guide, FEATURES if smoothed_share else OFF, scores)

    def _view(self, view: str, indices: np.ndarray) -> np.ndarray:
        return self._views.of(view, indices).astype(np.float64)
