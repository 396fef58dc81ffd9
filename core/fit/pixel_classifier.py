"""Fitting the per-pixel steps that follow preprocessing: extraction, then Gaussians."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ..classify.decision import Decision
from ..classify.enhancement import enhance
from ..classify.gaussian import Gaussians
from ..classify.subclasses import split_classes
from ..methods import method_of
from ..monitor import Monitor
from ..numerics.covariance import estimate
from ..numerics.geometry import spreads
from ..numerics.kernel_features import KernelFeatures
from ..numerics.projection import Projection
from ..numerics.statistics import ClassStatistics
from ..reduce import kernel
from ..reduce.extraction import Extraction
from ..samples import Samples
from .recipe import Recipe


class PixelClassifier(NamedTuple):
    extraction: Projection | KernelFeatures
    decision: Decision
    selected: tuple[int, ...]

    def scores(self, features: np.ndarray, dtype: DTypeLike = np.float64) -> np.ndarray:
        return self.decision.scores(self.extraction(features, dtype))


def fit_pixels(
    samples: Samples, recipe: Recipe, monitor: Monitor, unlabelled: np.ndarray | None = None
) -> PixelClassifier:
    """Follow a recipe on samples whose spectra are preprocessed features, with equal priors.

    `unlabelled` features, if given, enhance the statistics.
    """
    monitor.check()
    owners = np.arange(samples.n_classes)
    if recipe.options.subclasses:
        samples, owners = _subclasses(samples, recipe.options.seed, monitor)
    if recipe.options.extract == "kernel":
        extraction = kernel.extract(samples, recipe.options, monitor, recipe.kernel)
    else:
        extraction = method_of(recipe.options, "extract").extract(samples, recipe.options, monitor)
    statistics = _statistics(extraction, recipe, samples.class_names, monitor)
    if unlabelled is not None and len(unlabelled):
        extracted = extraction.step(unlabelled)
        statistics = enhance(statistics, extraction.features, extraction.labels, extracted, monitor)
    priors = samples.counts / np.bincount(owners, samples.counts)[owners] / (owners[-1] + 1)
    decision = Decision(_gaussians(statistics, recipe, priors), owners)
    return PixelClassifier(extraction.step, decision, extraction.selected)


def _subclasses(samples: Samples, seed: int, monitor: Monitor) -> tuple[Samples, np.ndarray]:
    """The samples with subclasses for classes, and the class that owns each."""
    labels, owners = split_classes(samples.spectra, samples.labels, seed, monitor)
    order = owners.argsort(kind="stable")
    names = tuple(samples.class_names[owner] for owner in owners[order])
    return replace(samples, labels=order.argsort()[labels], class_names=names), owners[order]


def _statistics(
    extraction: Extraction, recipe: Recipe, names: tuple[str, ...], monitor: Monitor
) -> ClassStatistics:
    options = recipe.options
    method = "pooled" if options.classifier == "min_distance" else options.covariance
    return estimate(extraction.features, extraction.labels, method, names, monitor)


def _gaussians(statistics: ClassStatistics, recipe: Recipe, priors: np.ndarray) -> Gaussians:
    """Each classifier is Gaussian ML with something held equal between the classes."""
    means, covariances = statistics.means, statistics.covariances
    if recipe.options.classifier == "min_distance":
        covariances = np.mean(spreads(statistics) ** 2) * np.eye(means.shape[1])[None]
    elif recipe.options.classifier == "zero_mean_ml":
        means = np.tile(means.mean(axis=0), (len(means), 1))
    elif recipe.options.covariance == "pooled":
        covariances = np.average(covariances, axis=0, weights=statistics.counts)[None]
    return Gaussians(means, covariances, priors)
