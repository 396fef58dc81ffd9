"""One fully stated way of fitting a per-pixel classifier, and the ways that `auto` tries."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..options import Options
from ..reduce.kernel import CLOSE, STIFF, SUPPLE, Kernel
from ..samples import Samples
from ..spatial.smoothing import OFF, Strength


@dataclass(frozen=True)
class Recipe:
    """Options with `extract` settled, and the kernel's settings, which only a kernel uses."""

    options: Options
    kernel: Kernel = STIFF

    @property
    def name(self) -> str:
        extract, covariance = self.options.extract, self.options.covariance
        if extract == "kernel":
            return f"a {self.kernel.name} kernel"
        features = "all features" if extract == "none" else extract.upper()
        return (
            f"{features} with {'shrunk class' if covariance == 'auto' else covariance} covariance"
        )

    def for_smoothed_features(self) -> Recipe:
        return replace(self, kernel=CLOSE)

    def stand_in(self) -> Recipe:
        """A recipe that is quick to fit many times and cannot fail, to be tried in its place."""
        options = self.options
        extract = options.extract if options.extract in ("kernel", "none") else "da"
        covariance = "auto" if options.covariance in ("sample", "looc") else options.covariance
        quick = replace(options, extract=extract, covariance=covariance, subclasses=False)
        return replace(self, options=quick)


class Candidate(NamedTuple):
    """A recipe, its priors (`equal` or `training`), and how features and scores are smoothed."""

    recipe: Recipe
    priors: str = "equal"
    features: Strength = OFF
    scores: Strength = OFF

    def stand_in(self) -> Candidate:
        return self._replace(recipe=self.recipe.stand_in())

    def priors_for(self, samples: Samples) -> np.ndarray:
        equal = np.full(samples.n_classes, 1 / samples.n_classes)
        return samples.shares if self.priors == "training" else equal


def recipes(options: Options) -> list[Recipe]:
    """The recipes that obey the options, the safest first."""
    found = []
    for method in _extractions(options):
        settled = replace(options, extract=method)
        free = options.covariance == "auto" and options.classifier == "ml"
        pooled = replace(settled, covariance="pooled")
        if method == "kernel":
            found += [Recipe(pooled if free else settled, kernel) for kernel in (STIFF, SUPPLE)]
        else:
            found += [Recipe(settled), Recipe(pooled)] if free else [Recipe(settled)]
    return found


def _extractions(options: Options) -> tuple[str, ...]:
    if options.extract != "auto":
        return (options.extract,)
    if options.classifier == "zero_mean_ml":  # DA would keep only what this classifier ignores
        return ("none",)
    return ("da",) if options.covariance == "sample" else ("kernel", "da")
