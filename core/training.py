"""From samples and options to a model."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .covariance import estimate
from .discriminant import discriminant_features
from .gaussian import Gaussians
from .model import Model
from .monitor import SILENT, Monitor
from .options import Options
from .preprocessing import preprocess
from .projection import Projection
from .samples import Samples
from .scene import Scene


def fit(
    samples: Samples, options: Options, scene: Scene | None = None, monitor: Monitor = SILENT
) -> Model:
    """Fit every step. Without a scene the model works pixel by pixel."""
    first = preprocess(samples, options, monitor)
    features = first.projection(samples.spectra)
    extraction, _ = discriminant_features(
        estimate(features, samples.labels, "pooled", samples.class_names)
    )
    selected = tuple(range(options.n_features or 3)) if options.extract == "select" else ()
    if selected:
        extraction = Projection.linear(np.eye(features.shape[1])[:, selected])
    extraction = extraction.first(options.n_features or extraction.n_outputs)
    found = estimate(extraction(features), samples.labels, options.covariance, samples.class_names)
    priors = np.full(samples.n_classes, 1 / samples.n_classes)
    chosen = replace(
        options,
        preprocess=first.method,
        extract="select" if selected else "da",
        priors="equal",
        spatial="none" if options.spatial == "auto" else options.spatial,
    )
    gaussians = Gaussians(found.means, found.covariances, priors)
    return Model(chosen, (), first.projection, first.edges, extraction, selected, gaussians)
