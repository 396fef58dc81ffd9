"""A fitted model, and the one way of applying it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .gaussian import Gaussians
from .options import Options
from .projection import Projection
from .scene import ArrayScene, Block
from .windows import Window

NODATA, UNCLASSIFIED = -1, -2
TILE = 512


class Mapped(NamedTuple):
    """classes (rows, columns) of indices, NODATA or UNCLASSIFIED; probabilities by class."""

    classes: np.ndarray
    probabilities: np.ndarray | None


@dataclass(frozen=True)
class Model:
    """Everything that training found."""

    options: Options
    reasons: tuple[str, ...]
    preprocessing: Projection
    group_edges: tuple[int, ...]
    extraction: Projection
    selected: tuple[int, ...]
    gaussians: Gaussians

    @property
    def n_bands(self) -> int:
        return self.preprocessing.n_inputs

    @property
    def n_features(self) -> int:
        return self.extraction.n_outputs

    @property
    def n_classes(self) -> int:
        return len(self.gaussians.means)

    @property
    def reduction(self) -> Projection:
        return self.preprocessing.then(self.extraction)

    @property
    def overlap(self) -> int:
        return 0 if self.options.spatial == "none" else 32

    def extract(self, reduced: Block) -> np.ndarray:
        return reduced.pixels

    def classify(self, reduced: Block, probabilities: bool = False) -> Mapped:
        scores = self.gaussians.scores(reduced.pixels.reshape(-1, self.n_features))
        scores = scores.reshape(*reduced.valid.shape, -1)
        classes = np.where(reduced.valid, scores.argmax(axis=2), NODATA).astype(np.int16)
        return Mapped(classes, _softmax(scores) if probabilities else None)

    def apply(
        self, pixels: np.ndarray, valid: np.ndarray | None = None, probabilities: bool = False
    ) -> Mapped:
        scene = ArrayScene(pixels, valid)
        block = scene.read(Window(0, 0, *scene.shape))
        return self.classify(self.reduction.of_block(block), probabilities)

    def transform(self, spectra: np.ndarray) -> np.ndarray:
        return self.reduction(spectra)

    def predict(self, spectra: np.ndarray) -> np.ndarray:
        return self.predict_proba(spectra).argmax(axis=1)

    def predict_proba(self, spectra: np.ndarray) -> np.ndarray:
        return _softmax(self.gaussians.scores(self.transform(spectra)))


def _softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)
