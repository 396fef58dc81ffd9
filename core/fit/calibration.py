"""Making a model's probabilities and its threshold mean what they say, from held-out pixels."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .. import lazy_scipy as scipy
from ..assess.estimate import HeldOut
from ..classify.density import Novelty
from ..model import Model
from ..samples import Samples

# In a class's scale of distances, the common scale counts as this many pixels.
POOLING = 10
# A pixel is as likely as not to be of no class at this multiple of the strangeness that this
# share of held-out pixels stay within.
LIMIT_FACTOR, LIMIT_SHARE = 3.0, 0.9
# Fewer held-out pixels say nothing about a tail.
FEWEST_PIXELS = 10


def calibrate(model: Model, samples: Samples, held: HeldOut | None) -> Model:
    """The same map, but for what THRESHOLD rejects."""
    model = replace(model, novelty=fit_novelty(model, held.mapped.distances if held else None))
    if held is None or model.options.covariance == "sample":  # the papers' posteriors stay
        return model
    sharpness, pixel_sharpness = (
        held.sharpness(scores, samples, model.options)
        for scores in (held.mapped.scores, held.pixel_scores)
    )
    return replace(model, sharpness=sharpness, pixel_sharpness=pixel_sharpness)


def fit_novelty(model: Model, distances: np.ndarray | None) -> Novelty:
    """From the (pixels, classes) squared distances of labelled pixels.

    A few dozen pixels cannot show a class's 2% tail. So each class gives its own scale, and all
    together give the shape of the tail. The chi-square law holds only for known statistics, and
    gives that shape where there are too few pixels.
    """
    share, size = model.options.threshold / 100, model.densities[0].axes.n_outputs
    if distances is None or len(distances) < FEWEST_PIXELS:
        # So few pixels spread far less than their classes do, which even a few held out show.
        scales = np.ones(model.n_classes) if distances is None else _scales(distances, size) / size
        scales = np.maximum(scales, 1)
        usual, cut = scipy.special.chdtri(size, [1 - LIMIT_SHARE, share])
    else:
        scales = _scales(distances, size)
        strangeness = (distances / scales).min(axis=1)
        # Of n values, the k-th largest is exceeded by k / (n + 1) of new ones.
        level = np.clip(((1 - share) * (len(distances) + 1) - 1) / (len(distances) - 1), 0, 1)
        usual, cut = np.quantile(strangeness, [LIMIT_SHARE, level]) + 1e-9
    limit = LIMIT_FACTOR * max(float(usual), 1.0)
    # Whatever the percentage, ground of no class goes. The papers' own cut is in the decision.
    surely_foreign = 2 * limit
    cut = surely_foreign if model.options.covariance == "sample" else min(cut, surely_foreign)
    return Novelty(scales, limit, float(cut) if share else None)


def _scales(distances: np.ndarray, size: int) -> np.ndarray:
    """(classes,) the geometric mean of the squared distances from the pixels that each class wins.

    The pixels that it loses would let one stray sample stretch the class over everything.
    """
    nearest, n_classes = distances.argmin(axis=1), distances.shape[1]
    logs = np.log(distances.min(axis=1) + 0.01 * size)
    totals = np.bincount(nearest, logs, n_classes) + POOLING * logs.mean()
    return np.exp(totals / (np.bincount(nearest, minlength=n_classes) + POOLING))
