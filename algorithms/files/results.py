"""What a finished training run hands to its report."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...core.assess.accuracy import Confusion
from ...core.descriptions import MapClass
from ...core.model import Model
from ...core.options import Options
from .maps.map_survey import MapSummary
from .samples.sample_sets import Training


@dataclass(frozen=True)
class Assessment:
    """Classes predicted for pixels that the model was not trained on.

    kind : "validation" (a separate layer), "near" (the samples) or "distant" (new ground).
    truth, predicted : (pixels,) indices into `classes`; a prediction may be UNCLASSIFIED.
    classes : the training's, followed by any that only the validation layer has.
    """

    kind: str
    truth: np.ndarray
    predicted: np.ndarray
    classes: tuple[MapClass, ...]
    notes: tuple[str, ...] = ()

    @property
    def confusion(self) -> Confusion:
        return Confusion.of(self.truth, self.predicted, len(self.classes))


@dataclass(frozen=True)
class FinishedRun:
    """`asked` is the options as the user set them. The most telling assessment comes last."""

    training: Training
    model: Model
    asked: Options
    assessments: tuple[Assessment, ...]
    map: MapSummary | None = None
