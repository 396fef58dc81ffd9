"""What the ways of extracting features share. Each has a module with a function `extract`."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..monitor import Monitor
from ..numerics.covariance import estimate
from ..numerics.kernel_features import KernelFeatures
from ..numerics.projection import Projection
from ..numerics.statistics import ClassStatistics, class_statistics
from ..options import Options
from ..samples import Samples

# With no count given, DBFE and NWFE keep this share of their eigenvalues, in at most so many.
KEPT_SHARE, MOST_FEATURES = 0.95, 20


class Extraction(NamedTuple):
    """A fitted step, with the extracted pixels and labels to fit the classifier to.

    features : (pixels, extracted features)
    selected : the inputs that were kept, if the step only picks some of them.
    """

    step: Projection | KernelFeatures
    features: np.ndarray
    labels: np.ndarray
    selected: tuple[int, ...] = ()

    @classmethod
    def of(cls, step: Projection, samples: Samples, selected: tuple[int, ...] = ()) -> Extraction:
        return cls(step, step(samples.spectra), samples.labels, selected)


# Fits a step to samples whose spectra are preprocessed features.
Extractor = Callable[[Samples, Options, Monitor], Extraction]


def keep_all(samples: Samples, options: Options, monitor: Monitor) -> Extraction:
    return Extraction.of(Projection.linear(np.eye(samples.spectra.shape[1])), samples)


def statistics_of(samples: Samples, covariance: str, monitor: Monitor) -> ClassStatistics:
    """For the steps that can work with singular sample covariances."""
    if covariance == "sample":
        return class_statistics(samples.spectra, samples.labels, monitor)
    return estimate(samples.spectra, samples.labels, covariance, samples.class_names, monitor)


def keep_leading(
    axes: Projection, eigenvalues: np.ndarray, samples: Samples, options: Options
) -> Extraction:
    """N_FEATURES of the ranked axes, or else as many as their eigenvalues call for."""
    enough = 1 + int(np.searchsorted(eigenvalues.cumsum(), KEPT_SHARE * eigenvalues.sum()))
    most = MOST_FEATURES
    if options.covariance == "sample":
        most = int(np.clip(samples.counts.min() - 1, 1, most))
    count = options.n_features or min(max(enough, samples.n_classes - 1), most)
    return Extraction.of(axes.first(count), samples)
