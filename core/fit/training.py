"""From samples and options to a model: settle a plan, fit it, calibrate it."""

from __future__ import annotations

from typing import NamedTuple

from ..folds import near_folds
from ..grid.scene import Scene
from ..model import Model
from ..monitor import SILENT, Monitor
from ..numerics.blas import one_blas_thread
from ..options import Options
from ..samples import Samples
from .assembly import assemble
from .calibration import calibrate
from .held_out import HeldOut, out_of_fold
from .plan import settle


class Trained(NamedTuple):
    """A model, the plan that it follows, and the held-out pixels that calibrated it."""

    model: Model
    plan: Options
    held_out: HeldOut | None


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
        return Trained(model, plan, None)
    held_out = out_of_fold(samples, plan, near_folds(samples, plan.seed), scene, monitor)
    return Trained(calibrate(model, samples, held_out), plan, held_out)


def fit(
    samples: Samples, options: Options, scene: Scene | None = None, monitor: Monitor = SILENT
) -> Model:
    """The calibrated model alone."""
    return train(samples, options, scene, monitor).model
