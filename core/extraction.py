"""From about twenty features to the few that the classifier sees."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .boundary import decision_boundary_features
from .covariance import estimate
from .discriminant import discriminant_features
from .kernel import KernelFeatures, kernel_regression
from .monitor import Monitor
from .nwfe import nonparametric_features
from .projection import Projection
from .recipe import Recipe
from .samples import Samples
from .selection import select_features
from .statistics import ClassStatistics, class_statistics

# With no count given, DBFE and NWFE keep this share of their eigenvalues, in at most so many.
KEPT_SHARE, MOST_FEATURES = 0.95, 20


class Extraction(NamedTuple):
    """A fitted step, with the extracted pixels and labels to fit the classifier to."""

    step: Projection | KernelFeatures
    features: np.ndarray
    labels: np.ndarray
    selected: tuple[int, ...] = ()


def extract(samples: Samples, recipe: Recipe, monitor: Monitor) -> Extraction:
    """Fit the recipe's extraction to samples whose spectra are preprocessed features."""
    features, labels, options = samples.spectra, samples.labels, recipe.options
    selected: tuple[int, ...] = ()
    if options.extract == "kernel":
        return _kernel(samples, recipe)
    if options.extract == "da":
        step = _discriminant(samples, options.covariance, monitor)
        step = step.first(options.n_features or step.n_outputs)
    elif options.extract in ("dbfe", "nwfe"):
        step = _leading(samples, recipe, monitor)
    elif options.extract == "select":
        statistics = _statistics(samples, options.covariance, monitor)
        selected = select_features(statistics, options.n_features, monitor)
        step = Projection.linear(np.eye(features.shape[1])[:, selected])
    else:
        step = Projection.linear(np.eye(features.shape[1]))
    return Extraction(step, step(features), labels, selected)


def _statistics(samples: Samples, method: str, monitor: Monitor) -> ClassStatistics:
    """For the steps that can work with singular sample covariances."""
    if method == "sample":
        return class_statistics(samples.spectra, samples.labels, monitor)
    return estimate(samples.spectra, samples.labels, method, samples.class_names, monitor)


def _discriminant(samples: Samples, method: str, monitor: Monitor) -> Projection:
    found = _statistics(samples, "pooled" if method == "auto" else method, monitor)
    return discriminant_features(found)[0]


def _kernel(samples: Samples, recipe: Recipe) -> Extraction:
    """DA of the left-out scores, since fitted scores would promise far too much."""
    regression, scores, labels = kernel_regression(
        samples.spectra,
        samples.labels,
        recipe.kernel.width,
        recipe.kernel.ridge,
        recipe.kernel.n_landmarks,
    )
    axes = discriminant_features(estimate(scores, labels, "pooled", samples.class_names))[0]
    axes = axes.first(recipe.options.n_features or axes.n_outputs)
    return Extraction(regression.then(axes), axes(scores), labels)


def _leading(samples: Samples, recipe: Recipe, monitor: Monitor) -> Projection:
    features, labels, options = samples.spectra, samples.labels, recipe.options
    if options.extract == "nwfe":
        axes, values = nonparametric_features(features, labels, monitor)
    else:
        found = estimate(features, labels, options.covariance, samples.class_names, monitor)
        axes, values = decision_boundary_features(features, labels, found, monitor)
    enough = 1 + int(np.searchsorted(values.cumsum(), KEPT_SHARE * values.sum()))
    most = MOST_FEATURES
    if options.covariance == "sample":
        most = int(np.clip(samples.counts.min() - 1, 1, most))
    return axes.first(options.n_features or min(max(enough, samples.n_classes - 1), most))
