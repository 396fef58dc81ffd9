"""The distances beyond which pixels are left unclassified."""

from __future__ import annotations

import numpy as np

from ..classify.decision import Decision
from ..folds import near_folds
from ..monitor import Monitor
from ..numerics import lazy_scipy as scipy
from ..samples import Samples
from .pixel_classifier import fit_pixels
from .recipe import Recipe

# Many folds, since a model fitted to fewer pixels finds new ones further away.
N_FOLDS = 10
MOST_PIXELS = 5000
# In a class's scale, the common scale counts as this many pixels.
POOLING = 10


def rejection_cuts(
    samples: Samples, recipe: Recipe, decision: Decision, monitor: Monitor
) -> np.ndarray:
    """A squared distance for each component that THRESHOLD percent of new pixels exceed.

    The papers' chi-square quantile holds only for known statistics, so it serves for
    COVARIANCE=sample and where too little can be held out. A few dozen pixels cannot show a
    class's 2% tail: each class gives its own scale, and all together give the tail's shape.
    """
    share = recipe.options.threshold / 100
    samples = samples.thinned(MOST_PIXELS)
    folds = near_folds(samples, recipe.options.seed, N_FOLDS)
    if recipe.options.covariance == "sample" or sum(len(fold.test) for fold in folds) < N_FOLDS:
        cut = scipy.special.chdtri(decision.gaussians.means.shape[1], share)
        return np.full(len(decision.owners), cut)

    winners, distances = [], []
    for train, test in folds:
        fitted = fit_pixels(samples.take(train), recipe, monitor)
        rule = fitted.decision.with_priors(decision.priors, decision.tempering)
        components, reached = rule.likeliest(fitted.extraction(samples.spectra[test]))
        winners.append(rule.owners[components])
        distances.append(reached)
    classes, held_out = np.concatenate(winners), np.concatenate(distances) + 1e-9
    roots, count = np.sqrt(held_out), samples.n_classes
    scales = np.square(
        (np.bincount(classes, roots, count) + POOLING * roots.mean())
        / (np.bincount(classes, minlength=count) + POOLING)
    )
    # Of n values, the k-th largest is exceeded by k / (n + 1) of new ones.
    level = np.clip(((1 - share) * (len(classes) + 1) - 1) / (len(classes) - 1), 0, 1)
    return scales[decision.owners] * np.quantile(held_out / scales[classes], level)
