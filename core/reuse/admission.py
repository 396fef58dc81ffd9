"""Letting another image in to a saved model: as it is, adjusted, or not at all."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..descriptions import Band
from ..errors import HyperpursuitError
from ..grid.scene import Scene
from ..grid.survey import Survey, survey
from ..grid.windows import Window
from ..monitor import SILENT, Monitor
from .band_matching import match_bands
from .band_metadata import BandMetadata
from .judgement import MOST_KNOWN, Verdict, brightness_of, judge, judge_by_brightness
from .saved import SavedModel

IF_UNLIKE = ("stop", "adjust", "map")
IF_UNLIKE_LABEL = "If the image is unlike the training image"
SETTING = f"'{IF_UNLIKE_LABEL}' (IF_UNLIKE)"
# Before a large image is refused, this many times the usual survey is searched for like ground.
LAST_EFFORT = 8


class Scaling(NamedTuple):
    """`stored * scale + offset` gives the values that the model is to see, band by band."""

    scale: np.ndarray
    offset: np.ndarray


@dataclass(frozen=True)
class Admission:
    """The checks of `predict`, for a model and the raster called `name`.

    First find its `bands`, then ask for the `scaling` of a scene of those. Either raises
    HyperpursuitError with the likely cause, unless `if_unlike` allows the raster.
    """

    saved: SavedModel
    metadata: BandMetadata
    name: str = "The image"
    if_unlike: str = IF_UNLIKE[0]
    monitor: Monitor = SILENT

    def __post_init__(self) -> None:
        if self.if_unlike not in IF_UNLIKE:
            raise HyperpursuitError(
                f"IF_UNLIKE is {self.if_unlike!r}; choose one of {', '.join(IF_UNLIKE)}."
            )
        if self.if_unlike == "adjust" and not self.saved.appearance:
            raise HyperpursuitError(
                "This model was saved by version 1.0, and keeps nothing of its training image to "
                f"adjust another to. Train it again, or set {SETTING} to stop or map."
            )

    def bands(self) -> tuple[Band, ...]:
        """The raster's bands that the model reads, in the model's order."""
        bands, how, doubt = match_bands(self.saved, self.metadata, self.name)
        # Version 1.0 went by position, which is right for bands that were only renumbered.
        if doubt and self.if_unlike == "stop" and self.saved.appearance:
            raise HyperpursuitError(
                f"{doubt} Use a raster with the model's bands. If only the names differ, set "
                f"{SETTING} to map or adjust, which goes by position."
            )
        self.monitor.log(f"Matched {len(bands)} bands of {self.name} to the model's by {how}.")
        if doubt:
            self.monitor.warn(doubt)
        return bands

    def scaling(
        self, scene: Scene, block: tuple[int, int], pixel_bytes: int, part: Survey | None = None
    ) -> Scaling:
        """Judge a scene whose scale and offset are its bands' own, without ENVI's factor.

        block, pixel_bytes : how it is stored, as for `survey`.
        part : a survey of the part that is to be mapped. If that fits, no more is read.
        """
        factor, stated = self.saved.reflectance_factor, self.metadata.reflectance_factor
        gains = [factor / stated if factor else 1.0]
        if gains[0] != 1 and 1 in (factor, stated):
            gains.append(1.0)  # most copies of an ENVI file keep its values and lose its factor
        refused = []
        for seen in _surveys(scene, block, pixel_bytes, part):
            for gain in gains:
                scaled = seen._replace(spectra=seen.spectra * gain)
                if not (verdict := self._judge(scaled)).is_unlike:
                    return self._scaling(scene, gain, verdict, scaled)
                refused.append((gain, verdict, scaled))
        if not refused:  # nothing but nodata
            return Scaling(scene.scale * gains[0], scene.offset * gains[0])
        # Of causes that explain it equally well, one in the file's own numbers is the plainest.
        best = max(refused, key=lambda each: (round(each[1].known_after, 1), each[0] == 1))
        return self._scaling(scene, *best)

    def _judge(self, seen: Survey) -> Verdict:
        self.monitor.check()
        saved = self.saved
        if saved.appearance:
            return judge(saved.appearance, seen, saved.brightness, saved.fit.predict)
        return judge_by_brightness(seen, saved.brightness)

    def _scaling(self, scene: Scene, gain: float, verdict: Verdict, seen: Survey) -> Scaling:
        """Act on a verdict, and say so."""
        scale, offset = scene.scale * gain, scene.offset * gain
        if self.if_unlike == "adjust" and (change := verdict.change):
            say = self.monitor.log if verdict.known_after >= MOST_KNOWN else self.monitor.warn
            say(
                f"Adjusted each band of {self.name}, since it seems that {change.cause}. "
                f"{verdict.known_after:.0%} of its pixels are now like some in the training "
                f"image, against {verdict.known:.0%} before."
            )
            return Scaling(scale * change.gain, offset * change.gain + change.offset)
        if not verdict.is_unlike:
            self._tell(verdict)
            return Scaling(scale, offset)
        problem, remedy = self._problem(verdict, seen)
        if self.if_unlike != "map":
            raise HyperpursuitError(f"{problem} {remedy}")
        self.monitor.warn(f"{problem} Going on, as IF_UNLIKE asks: the result may well be wrong.")
        return Scaling(scale, offset)

    def _tell(self, verdict: Verdict) -> None:
        if verdict.known is None:
            self.monitor.log("A model from version 1.0 checks only the image's brightness.")
            return
        share = f"{verdict.known:.0%} of {self.name}'s pixels are like some in the training image."
        if verdict.change:
            self.monitor.warn(
                f"{share} It seems that {verdict.change.cause}, which may cost accuracy. To match "
                f"it to the training image, set {SETTING} to adjust."
            )
        elif verdict.known < MOST_KNOWN:
            self.monitor.warn(
                f"Only {share} The rest may be cloud, sea or other cover that the model has not "
                "seen, or the image may be of another date. See where its CONFIDENCE is low."
            )
        else:
            self.monitor.log(share)

    def _problem(self, verdict: Verdict, seen: Survey) -> tuple[str, str]:
        """What is wrong with an unlike image, and what to do."""
        unlike = f"{self.name} is unlike the image that the model was trained on."
        if verdict.order:
            return (
                f"{unlike} Its bands seem to be in another order.",
                "Stack them in the training image's order, or give both rasters' bands the same "
                f"names. To go on regardless, set {SETTING} to map.",
            )
        if verdict.change:
            cause = verdict.change.cause
            if verdict.known_after < MOST_KNOWN / 2:
                cause = "it shows other ground, only cloud or sea, or other bands"
            return (
                f"{unlike} Most likely {cause}.",
                f"Train on this image, or set {SETTING} to adjust, which matches each band's gain "
                "and offset to the training image, or to map, which goes on regardless.",
            )
        low, high = self.saved.brightness
        return (
            f"{self.name} is on a different scale from the training data: its values are "
            f"typically {np.median(brightness_of(seen.spectra)):.5g}, and the model was trained "
            f"on {low:.5g} to {high:.5g}.",
            "Convert it to the same units, or set its bands' scale, or train again. To go on "
            f"regardless, set {SETTING} to map.",
        )


def _surveys(
    scene: Scene, block: tuple[int, int], pixel_bytes: int, part: Survey | None
) -> Iterator[Survey]:
    """Ever wider looks at a scene, each made only when it is asked for."""
    if part and part.n_pixels:
        yield part._replace(n_pixels=math.prod(scene.shape))  # being small is no excuse
    for effort in (1, LAST_EFFORT):
        seen = survey(scene, Window(0, 0, *scene.shape), block, pixel_bytes, effort)
        if seen.n_pixels:
            yield seen
        if seen.is_whole:
            return
