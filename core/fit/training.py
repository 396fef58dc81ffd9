"""From samples and options to a model."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..folds import N_FOLDS, near_folds
from ..grid.scene import Scene
from ..model import Model
from ..monitor import SILENT, Monitor
from ..numerics.blas import one_blas_thread
from ..numerics.calibration import fit_sharpness
from ..options import Options
from ..reduce.preprocessing import preprocess
from ..samples import Samples
from ..spatial.smoothing import NEARBY
from ..spatial.surroundings import affordable, gather
from .assembly import assemble
from .choosing import Choice, choose
from .recipe import Candidate
from .trials import Trials

CALIBRATION_PIXELS = 3000


@one_blas_thread()
def fit(
    samples: Samples,
    options: Options,
    scene: Scene | None = None,
    monitor: Monitor = SILENT,
    calibrated: bool = True,
) -> Model:
    """Fit every step, choosing on held-out pixels whatever the options leave open.

    Every class needs a pixel. Without a scene there is no smoothing, and no use of unlabelled
    pixels. `calibrated=False` saves time where only the classes are wanted; they are the same.
    """
    if options.spatial != "echo" and (scene is None or samples.positions is None):
        options = replace(options, spatial="none")
    model, candidate = _fit(samples, options, None, scene, monitor)
    for reason in model.reasons:
        monitor.log(reason)
    if not calibrated or options.covariance == "sample":  # the papers' posteriors stay as they are
        return model
    return replace(model, sharpness=_sharpness(samples, options, candidate, scene, monitor))


def _fit(
    samples: Samples,
    options: Options,
    candidate: Candidate | None,
    scene: Scene | None,
    monitor: Monitor,
) -> tuple[Model, Candidate]:
    """Preprocess, choose a candidate if none is given, and fit it."""
    first = preprocess(samples, options, monitor)
    if options.extract not in ("none", "select"):  # which must hand the values on as they are
        first = first._replace(projection=first.projection.centred_on(samples.spectra))
    samples = replace(samples, spectra=first.projection(samples.spectra))
    trials = Trials(samples, first.projection, scene, options.seed, monitor)
    choice = Choice(candidate) if candidate else choose(trials, options)
    return assemble(samples, first, choice, trials, scene, monitor), choice.candidate


def _sharpness(
    samples: Samples, options: Options, candidate: Candidate, scene: Scene | None, monitor: Monitor
) -> float:
    """Calibrate on pixels that no step has seen. In the trials, preprocessing has seen them all."""
    samples = samples.thinned(CALIBRATION_PIXELS)
    if scene and candidate.scores.passes:
        samples = affordable(samples, NEARBY, scene.shape)
    uncut = replace(candidate.recipe, options=replace(candidate.recipe.options, threshold=0))
    scores, labels = [], []
    for train, test in near_folds(samples, options.seed):
        model, _ = _fit(
            samples.take(train), options, candidate._replace(recipe=uncut), scene, monitor
        )
        if scene and model.smoothing:
            places = samples.known_positions[test]
            scores.append(gather(scene, model.reduction, places, NEARBY, model.scores, monitor))
        else:
            scores.append(model.decision.scores(model.transform(samples.spectra[test])))
        labels.append(samples.labels[test])
    if not labels:
        return 1.0
    truth = np.concatenate(labels)
    sharpness = fit_sharpness(np.vstack(scores), truth, (samples.shares / samples.counts)[truth])
    # The folds learnt from fewer pixels than the model, and errors fall as the root of that number.
    return sharpness * (N_FOLDS / (N_FOLDS - 1)) ** 0.5
