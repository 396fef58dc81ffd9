"""From samples and options to a model: settle a plan, fit it, calibrate it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..assess.estimate import HeldOut, MapSample
from ..folds import Fold, matched_folds, near_folds
from ..grid.scene import Scene
from ..model import Model
from ..monitor import SILENT, Monitor, Part
from ..numerics.blas import one_blas_thread
from ..options import Options
from ..samples import Samples
from .assembly import assemble
from .calibration import calibrate, fit_novelty
from .held_out import FOLD_PIXELS, out_of_fold, sample_of_map
from .plan import settle

# Of the progress: the rest goes to the folds.
FITTING_SHARE = 0.3


class Trained(NamedTuple):
    """A model and the plan that it follows; and what its calibration rests on, if it has one."""

    model: Model
    plan: Options
    folds: Sequence[Fold] = ()
    held_out: HeldOut | None = None
    map_sample: MapSample | None = None


@one_blas_thread()
def train(
    samples: Samples,
    options: Options,
    scene: Scene | None = None,
    monitor: Monitor = SILENT,
    calibrated: bool = True,
) -> Trained:
    """Every class needs a pixel. Without a scene, pixels are judged alone.

    `calibrated=False` saves time where only the classes are wanted; they are the same.
    """
    plan = settle(options, sees_neighbours=scene is not None and samples.positions is not None)
    model = assemble(samples, plan, scene, monitor)
    for reason in model.reasons:
        monitor.log(reason)
    if not (calibrated or plan.threshold):
        return Trained(model, plan)
    monitor.progress(FITTING_SHARE)
    if scene is None or samples.positions is None:
        seen, folds = None, near_folds(samples, plan.seed)
    else:
        seen = sample_of_map(model, samples, scene, None, monitor)
        folds = matched_folds(samples, plan.seed, _gaps_of_known_ground(model, samples, seen))
    held_out = out_of_fold(samples, plan, folds, scene, Part(monitor, FITTING_SHARE, 1))
    return Trained(calibrate(model, samples, held_out), plan, folds, held_out, seen)


def fit(
    samples: Samples, options: Options, scene: Scene | None = None, monitor: Monitor = SILENT
) -> Model:
    """The calibrated model alone."""
    return train(samples, options, scene, monitor).model


def _gaps_of_known_ground(model: Model, samples: Samples, seen: MapSample) -> np.ndarray:
    """Ground of no class lies far from the samples, but no fold could speak for it."""
    spectra = samples.thinned(FOLD_PIXELS).spectra
    novelty = fit_novelty(model, model.of_spectra(spectra).distances)
    return seen.gaps[seen.known(novelty) > 0.5]
