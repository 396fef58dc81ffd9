"""Whether some options make a better map than the default does, by more than chance."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..folds import Fold
from ..grid.scene import Scene
from ..monitor import Monitor, Quiet
from ..options import Options
from ..samples import Samples
from .assembly import assemble
from .held_out import evidence_at, out_of_fold
from .plan import settle

# More than the usual 2, since the rival is the best of many tries on the same pixels.
STANDARD_ERRORS = 2.5


class Answers(NamedTuple):
    """For each tested pixel, 1 if its class was right, and its group."""

    right: np.ndarray
    group_ids: np.ndarray


class Challenge(NamedTuple):
    """The accuracies of the default and of its rival, and the lead that chance could give."""

    default: float
    rival: float
    chance: float

    @classmethod
    def between(cls, default: Answers, rival: Answers) -> Challenge:
        """Both have had the same test."""
        chance = _chance(rival.right - default.right, rival.group_ids)
        return cls(default.right.mean(), rival.right.mean(), chance)

    @property
    def won(self) -> bool:
        return self.rival - self.default > self.chance


def answers(
    options: Options,
    samples: Samples,
    test: Samples | Sequence[Fold],
    scene: Scene,
    monitor: Monitor,
) -> Answers | None:
    """Fit as `classify` would, and test on validation samples or folds."""
    plan = settle(options, sees_neighbours=True)
    if isinstance(test, Samples):
        tested, model = test, assemble(samples, plan, scene, Quiet(monitor))
        mapped = evidence_at(model, tested, scene, monitor, exact=False)
    elif held := out_of_fold(samples, plan, test, scene, Quiet(monitor)):
        tested, mapped = samples.take(held.indices), held.mapped
    else:
        return None
    return Answers((mapped.classes == tested.labels).astype(float), tested.group_ids)


def _chance(gains: np.ndarray, group_ids: np.ndarray) -> float:
    """From the standard error of the mean gain. Pixels of one group err together."""
    totals = np.bincount(np.unique(group_ids, return_inverse=True)[1], gains - gains.mean())
    if len(totals) < 2:
        return 1.0
    variance = np.square(totals).sum() * len(totals) / (len(totals) - 1)
    return float(STANDARD_ERRORS * np.sqrt(variance) / len(gains))
