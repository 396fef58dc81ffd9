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
from .surroundings import gather
from .training import fit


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
        indices.append(fold.test)
        predicted.append(predict_samples(model, samples.take(fold.test), scene, monitor))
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
