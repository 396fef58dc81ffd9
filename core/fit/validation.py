"""Accuracy on pixels that a model has not seen."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..errors import SingularCovariance
from ..folds import Fold
from ..grid.scene import Scene
from ..model import Model
from ..monitor import SILENT, Monitor, Quiet
from ..options import Options
from ..samples import Samples, thinned
from ..spatial.smoothing import OVERLAP
from ..spatial.surroundings import gather, is_affordable
from .training import fit

# Pixels tested in all. Fewer where a spatial step needs much ground around them.
MOST_TESTED, MOST_TESTED_FAR_APART = 80_000, 1600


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
    tested = _to_test(samples, options, scene)
    indices, predicted = [np.empty(0, int)], [np.empty(0, int)]
    for train, test in folds:
        try:
            model = fit(samples.take(train), options, scene, Quiet(monitor), calibrated=False)
        except SingularCovariance:
            monitor.log("With pixels held out, a class has too few left for COVARIANCE=sample.")
            return HeldOut(indices[0], predicted[0])
        if len(test := test[tested[test]]):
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
        model.options.echo_cell_size if model.options.spatial == "echo" else 1,
    )


def _to_test(samples: Samples, options: Options, scene: Scene | None) -> np.ndarray:
    """A mask of a bounded number of pixels, with classes as common as among all labelled ones."""
    spatial = options.spatial != "none" and samples.positions is not None
    costly = scene and spatial and not is_affordable(samples.known_positions, OVERLAP, scene.shape)
    limit = MOST_TESTED_FAR_APART if costly else MOST_TESTED
    totals = samples.counts * samples.stands_for
    quotas = np.ceil(totals / max(totals.sum() / limit, np.max(samples.stands_for)) - 1e-6)
    tested = np.zeros(len(samples), bool)
    for label, quota in enumerate(quotas):
        tested[thinned(np.flatnonzero(samples.labels == label), int(quota))] = True
    return tested
