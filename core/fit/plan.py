"""What will be fitted: the user's options, with `auto` settled by rule."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..options import Options
from ..samples import Samples

# Priors follow the labelled pixels' shares only so far, since those are also an accident of
# drawing: to this power, after this share of all is dealt out equally.
PRIOR_POWER, EQUAL_PART = 0.9, 0.15


def settle(options: Options, sees_neighbours: bool) -> Options:
    """EXTRACT stays `auto` only for the default's average, which any option of a member rules out.

    `sees_neighbours` says whether the samples lie in a scene that can be read.
    """
    spatial, extract, covariance = options.spatial, options.extract, options.covariance
    if spatial != "echo" and not sees_neighbours:
        spatial = "none"
    if extract == "auto" and not _can_average(options):
        if options.classifier == "zero_mean_ml":  # DA would keep only what this one ignores
            extract = "none"
        else:
            extract = "da" if covariance == "sample" else "kernel"
    if (extract, covariance, options.classifier) == ("kernel", "auto", "ml"):
        covariance = "pooled"  # a kernel's scores are about equally spread in every class
    as_published = covariance == "sample" or options.classifier != "ml"
    priors = "equal" if options.priors == "auto" and as_published else options.priors
    return replace(options, spatial=spatial, extract=extract, covariance=covariance, priors=priors)


def priors_of(samples: Samples, plan: Options) -> np.ndarray:
    """(classes,), summing to 1."""
    equal = np.full(samples.n_classes, 1 / samples.n_classes)
    if plan.priors != "auto":
        return samples.shares if plan.priors == "training" else equal
    priors = ((1 - EQUAL_PART) * samples.shares + EQUAL_PART * equal) ** PRIOR_POWER
    return priors / priors.sum()


def _can_average(options: Options) -> bool:
    return (
        (options.classifier, options.covariance, options.n_features) == ("ml", "auto", 0)
        and options.spatial != "echo"
        and not (options.subclasses or options.enhance)
    )
