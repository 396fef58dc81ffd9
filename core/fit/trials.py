"""Trying candidate models on held-out pixels, near the samples and on new ground."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..folds import Fold, distant_folds, near_folds
from ..grid.scene import Scene
from ..monitor import Monitor
from ..numerics.calibration import brier_losses, fit_sharpness
from ..numerics.projection import Projection
from ..samples import Samples
from ..spatial.smoothing import LIGHT, OFF, STRONG, Smoothing, Strength, smooth_scores
from .pixel_classifier import PixelClassifier, fit_pixels
from .recipe import Candidate, Recipe
from .trial_ground import TrialGround

NEAR, DISTANT = 0, 1
# Dozens of models are fitted, so they learn from fewer pixels and landmarks than the final one.
LANDMARKS = 160
# Likelihoods any flatter would let the priors wipe small classes off the map.
LEAST_TEMPERING = 0.25


@dataclass(frozen=True)
class Outcome:
    """Held-out (pixels, classes) log scores, with weights that restore the classes' shares.

    The weights sum to 1.
    """

    scores: np.ndarray
    labels: np.ndarray
    weights: np.ndarray

    @cached_property
    def sharpness(self) -> float:
        return fit_sharpness(self.scores, self.labels, self.weights)

    @property
    def accuracy(self) -> float:
        return float(np.average(self.scores.argmax(axis=1) == self.labels, weights=self.weights))

    @cached_property
    def losses(self) -> np.ndarray:
        """Half for being wrong, and half the Brier loss, which chance moves less."""
        wrong = self.scores.argmax(axis=1) != self.labels
        return (wrong + brier_losses(self.scores * self.sharpness, self.labels)) / 2


class Trials:
    """Fits and scores candidates on folds of the samples, each fit once.

    `samples` hold preprocessed features, and `preprocessing` makes them from the `scene`.
    """

    def __init__(
        self,
        samples: Samples,
        preprocessing: Projection,
        scene: Scene | None,
        seed: int,
        monitor: Monitor,
    ) -> None:
        self.samples = samples.few()
        self._preprocessing, self._scene = preprocessing, scene
        self._seed, self._monitor = seed, monitor
        self._folds: dict[int, list[Fold]] = {}
        self._smoothed = {OFF: self.samples}
        self._fits: dict[tuple[Recipe, Strength, int], list[PixelClassifier]] = {}
        self._temperings: dict[tuple[Recipe, Strength], float] = {}
        self._outcomes: dict[tuple[Candidate, int], Outcome] = {}

    def folds(self, view: int) -> list[Fold]:
        if view not in self._folds:
            self._folds[view] = (near_folds, distant_folds)[view](self.samples, self._seed)
        return self._folds[view]

    def tested(self, view: int) -> np.ndarray:
        """Indices of the samples that a view's outcomes are for."""
        return np.concatenate([fold.test for fold in self.folds(view)])

    def outcome(self, candidate: Candidate, view: int) -> Outcome:
        """What the candidate makes of the pixels that each fold of a view holds out."""
        if (candidate, view) not in self._outcomes:
            labels = self.samples.labels[self.tested(view)]
            weights = (self.samples.shares / self.samples.counts)[labels]
            for strength, scores in self._scores(candidate, view).items():
                found = Outcome(np.vstack(scores), labels, weights / weights.sum())
                self._outcomes[candidate._replace(scores=strength), view] = found
        return self._outcomes[candidate, view]

    def tempering(self, candidate: Candidate) -> float:
        """The factor that calibrates the candidate's likelihoods, were classes equally common."""
        key = candidate.recipe.stand_in(), candidate.features
        if not (candidate.recipe.options.leaves_priors_open and self.folds(NEAR)):
            return 1.0  # priors that the user set get the plain Bayes rule
        if key not in self._temperings:
            features, labels = self._samples(key[1]).spectra, self.samples.labels[self.tested(NEAR)]
            fits = zip(self._fitted(*key, NEAR), self.folds(NEAR))
            scores = np.vstack([fit.scores(features[fold.test]) for fit, fold in fits])
            sharpness = fit_sharpness(scores, labels, 1 / np.bincount(labels)[labels])
            self._temperings[key] = float(np.clip(sharpness, LEAST_TEMPERING, 1))
        return self._temperings[key]

    def smoothing(self, candidate: Candidate) -> Smoothing:
        return Smoothing(self._ground.guide, candidate.features, candidate.scores)

    def _scores(self, candidate: Candidate, view: int) -> dict[Strength, list[np.ndarray]]:
        """Each fold's scores. Classifying the ground is the cost, so both strengths share it."""
        fits = self._fitted(candidate.recipe, candidate.features, view)
        tempering = self.tempering(candidate)
        both = candidate.features == OFF and candidate.scores != OFF
        found: dict[Strength, list[np.ndarray]] = {
            strength: [] for strength in ((LIGHT, STRONG) if both else (candidate.scores,))
        }
        for fit, (train, test) in zip(fits, self.folds(view)):
            self._monitor.check()
            priors = candidate.priors_for(self.samples.take(train))
            fit = fit._replace(decision=fit.decision.with_priors(priors, tempering))
            if candidate.scores == OFF:
                found[OFF].append(fit.scores(self._samples(candidate.features).spectra[test]))
            else:
                scores = fit.scores(self._ground.features(candidate.features), np.float32)
                for strength, folds in found.items():
                    smoothed = smooth_scores(scores, self._ground.links, strength)
                    folds.append(smoothed[self._ground.indices[test]].astype(np.float64))
        return found

    def _fitted(self, recipe: Recipe, features: Strength, view: int) -> list[PixelClassifier]:
        if (recipe, features, view) not in self._fits:
            samples = self._samples(features)
            light = replace(recipe, kernel=recipe.kernel._replace(n_landmarks=LANDMARKS))
            self._fits[recipe, features, view] = [
                fit_pixels(samples.take(fold.train), light, self._monitor)
                for fold in self.folds(view)
            ]
        return self._fits[recipe, features, view]

    def _samples(self, strength: Strength) -> Samples:
        if strength not in self._smoothed:
            features = self._ground.features(strength)[self._ground.indices].astype(np.float64)
            self._smoothed[strength] = replace(self.samples, spectra=features)
        return self._smoothed[strength]

    @cached_property
    def _ground(self) -> TrialGround:
        if self._scene is None:
            raise ValueError("Smoothing can only be tried on samples from a scene.")
        return TrialGround(self.samples, self._preprocessing, self._scene, self._monitor)
