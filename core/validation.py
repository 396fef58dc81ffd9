"""Accuracy on pixels that a model has not seen."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .folds import Fold
from .model import Model
from .monitor import SILENT, Monitor, Quiet
from .options import Options
from .samples import Samples
from .scene import Scene
from .surroundings import gather, is_affordable
from .training import fit

# Pixels tested in one fold. Fewer where a spatial step needs much ground around them.
MOST_TESTED, MOST_TESTED_FAR_APART = 20_000, 400


class HeldOut(NamedTuple):
    """The class index predicted for each of `samples[indices]`, by a model without it."""

    indices: np.ndarray
    predicted: np.ndarray


def cross_validate(
    samples: Samples,
    options: Options,
    folds: list[Fold],
    scene: Scene | None = None,
    monitor: Monitor = SILENT,
) -> HeldOut:
    """Refit everything in each fold, the choices of `auto` included, and predict its test part."""
    indices, predicted = [np.empty(0, int)], [np.empty(0, int)]
    for fold in folds:
        model = fit(samples.take(fold.train), options, scene, Quiet(monitor), calibrated=False)
        test = _in_proportion(samples, fold.test, MOST_TESTED)
        if (
            scene
            and model.overlap
            and not is_affordable(samples.places[test], model.overlap, scene.shape)
        ):
            test = _in_proportion(samples, fold.test, MOST_TESTED_FAR_APART)
        indices.append(test)
        predicted.append(predict_samples(model, samples.take(test), scene, monitor))
    return HeldOut(np.concatenate(indices), np.concatenate(predicted))


def predict_samples(
    model: Model, samples: Samples, scene: Scene | None = None, monitor: Monitor = SILENT
) -> np.ndarray:
    """The class index that the map has at these pixels."""
    if not model.overlap or scene is None or samples.positions is None:
        return model.predict(samples.spectra)
    return gather(
        scene,
        model.reduction,
        samples.positions,
        model.overlap,
        lambda block: model.classify(block).classes,
        monitor,
    )


def _in_proportion(samples: Samples, indices: np.ndarray, limit: int) -> np.ndarray:
    """At most `limit` of the indices, with classes as common as among all labelled pixels."""
    weights = np.broadcast_to(samples.stands_for, samples.n_classes)[samples.labels[indices]]
    steps = weights.cumsum() // max(weights.sum() / limit, weights.max())
    return indices[np.diff(steps, prepend=0) > 0]
