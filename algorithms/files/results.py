"""What a finished training run hands to its report."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...core.assess.accuracy import Confusion
from ...core.assess.estimate import Estimate
from ...core.descriptions import MapClass
from ...core.model import Model
from ...core.options import Options
from ...core.samples import Samples
from .maps.map_survey import MapSummary
from .samples.sample_sets import Training


@dataclass(frozen=True)
class Assessment:
    """Classes predicted for pixels that the model was not trained on.

    kind : "validation" (a separate layer), or the folds: "matched" (to the map), "near" (the
        samples) or "distant" (new ground).
    truth, predicted : (pixels,) indices into `classes`; a prediction may be UNCLASSIFIED.
    classes : the training's, followed by any that only the validation layer has.
    indices : (pixels,) where they stand in the training samples, if they come from folds.
    """

    kind: str
    truth: np.ndarray
    predicted: np.ndarray
    classes: tuple[MapClass, ...]
    notes: tuple[str, ...] = ()
    indices: np.ndarray | None = None

    @property
    def confusion(self) -> Confusion:
        return Confusion.of(self.truth, self.predicted, len(self.classes))


@dataclass(frozen=True)
class FinishedRun:
    """`asked` is the options as the user set them."""

    training: Training
    model: Model
    asked: Options
    assessments: tuple[Assessment, ...]
    estimate: Estimate | None = None
    map: MapSummary | None = None


def as_drawn(training: Training) -> Samples:
    """The samples under the layer's own ids.

    The parts of a multipart sample share a label, so they must not vouch for each other.
    """
    _, first, owners = np.unique(training.source_ids, return_index=True, return_inverse=True)
    groups = training.samples.group_ids[first][owners]
    return replace(training.samples, sample_ids=training.source_ids, group_ids=groups)
