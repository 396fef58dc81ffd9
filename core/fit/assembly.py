"""Fitting one chosen candidate to all the samples."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..grid.scene import Block, Scene
from ..model import Model
from ..monitor import Monitor
from ..numerics.projection import Projection
from ..options import Options
from ..reduce.preprocessing import Preprocessing
from ..samples import Samples
from ..spatial.smoothing import NEARBY, OFF, Smoothing, smooth
from ..spatial.surroundings import affordable, gather, spread_positions
from .choosing import Choice
from .pixel_classifier import PixelClassifier, fit_pixels
from .recipe import Candidate
from .threshold import rejection_cuts
from .trials import Trials

SMOOTHED_PIXELS = 5000
FROM_THE_SCENE = (
    "The priors are the classes' shares in a sample of the scene, since training pixels in "
    "equal numbers say nothing of how common each class is."
)


def assemble(
    samples: Samples,
    first: Preprocessing,
    choice: Choice,
    trials: Trials,
    scene: Scene | None,
    monitor: Monitor,
) -> Model:
    """A model that is not yet calibrated. `samples` hold the features that `first` makes."""
    candidate, options = choice.candidate, choice.candidate.recipe.options
    smoothing = None if candidate.scores == OFF else trials.smoothing(candidate)
    ground = None if scene is None else _Ground(scene, first.projection, smoothing, monitor)
    tempering = trials.tempering(candidate)
    fitted, priors = _fit_candidate(samples, candidate, tempering, ground, monitor)
    spatial = "smooth" if smoothing else "echo" if options.spatial == "echo" else "none"
    notes = [FROM_THE_SCENE] if priors == "auto" else []
    return Model(
        replace(options, preprocess=first.method, spatial=spatial, priors=priors),
        (*first.reasons, *choice.reasons, *notes, *_feature_count_notes(options, fitted)),
        first.projection,
        first.edges,
        smoothing,
        fitted.extraction,
        fitted.selected,
        fitted.decision,
        sharpness=1.0,
    )


@dataclass(frozen=True)
class _Ground:
    """The features that the extraction will be given, at any pixels of the scene."""

    scene: Scene
    preprocessing: Projection
    smoothing: Smoothing | None
    monitor: Monitor

    def features_at(self, positions: np.ndarray) -> np.ndarray:
        margin = NEARBY if self.smoothing and self.smoothing.features != OFF else 0
        return gather(
            self.scene, self.preprocessing, positions, margin, self._features, self.monitor
        ).astype(np.float64)

    def smoothed(self, samples: Samples) -> Samples:
        """As many of the samples as can be read quickly, with their features smoothed."""
        few = affordable(samples.thinned(SMOOTHED_PIXELS), NEARBY, self.scene.shape)
        return replace(few, spectra=self.features_at(few.known_positions))

    def unlabelled(self) -> np.ndarray:
        return self.features_at(spread_positions(self.scene.shape))

    def _features(self, block: Block) -> np.ndarray:
        if not self.smoothing or self.smoothing.features == OFF:
            return block.pixels
        return smooth(block.pixels, self.smoothing.links(block), self.smoothing.features)


def _fit_candidate(
    samples: Samples,
    candidate: Candidate,
    tempering: float,
    ground: _Ground | None,
    monitor: Monitor,
) -> tuple[PixelClassifier, str]:
    """The per-pixel steps with their priors and threshold, and the name of those priors."""
    recipe, options = candidate.recipe, candidate.recipe.options
    if ground and candidate.features != OFF:
        samples = ground.smoothed(samples)
    unlabelled = ground.unlabelled() if ground and options.enhance else None
    fitted = fit_pixels(samples, recipe, monitor, unlabelled)

    decision, priors = (
        fitted.decision.with_priors(candidate.priors_for(samples), tempering),
        candidate.priors,
    )
    if (
        ground
        and _takes_priors_from_scene(samples, candidate)
        and len(around := ground.unlabelled())
    ):
        shares = decision.scene_shares(fitted.extraction(around, np.float32))
        decision, priors = decision.with_priors(shares, tempering), "auto"
    if options.threshold:
        decision = replace(decision, cuts=rejection_cuts(samples, recipe, decision, monitor))
    return fitted._replace(decision=decision), priors


def _takes_priors_from_scene(samples: Samples, candidate: Candidate) -> bool:
    """Only a kernel can: a linear model is sure even of ground that belongs to no class.

    Smoothed features leave too little doubt for priors to matter.
    """
    options = candidate.recipe.options
    suits = options.extract == "kernel" and candidate.features == OFF
    return suits and options.leaves_priors_open and samples.is_balanced


def _feature_count_notes(options: Options, fitted: PixelClassifier) -> list[str]:
    count = fitted.extraction.n_outputs
    if options.n_features in (0, count):
        return []
    if options.extract == "none":
        why = "EXTRACT=none keeps them all"
    elif options.extract in ("da", "kernel"):
        why = "discriminant analysis gives at most one fewer than the classes"
    else:
        why = "there are no more to extract from"
    return [f"N_FEATURES is {options.n_features}, but the model has {count} features: {why}."]
