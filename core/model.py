"""A fitted model, and the one way of applying it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .classify.decision import Decision
from .grid.scene import ArrayScene, Block
from .grid.windows import Window
from .numerics.calibration import softmax
from .numerics.kernel_features import KernelFeatures
from .numerics.projection import Projection
from .options import Options
from .spatial import echo, smoothing
from .spatial.smoothing import Links, Smoothing, smooth, smooth_scores

NODATA, UNCLASSIFIED = -1, -2
# Spatial steps work on tiles of this size. ECHO's cells must line up from one to the next.
TILE = 480


class Mapped(NamedTuple):
    """The result for a block.

    classes : (rows, columns) class indices, NODATA or UNCLASSIFIED.
    probabilities : (rows, columns, classes), if asked for.
    """

    classes: np.ndarray
    probabilities: np.ndarray | None


@dataclass(frozen=True)
class Model:
    """Everything that training found.

    bands -> preprocessing -> [smoothing] -> extraction -> decision -> [smoothing | ECHO]

    options : as used, with the choices of `auto` filled in. COVARIANCE stays `auto` for shrunk
        class covariances, and PRIORS where they were estimated from the scene.
    reasons : sentences on what was chosen and why.
    group_edges : bounds of the groups of bands, if preprocessing has any.
    selected : the preprocessed features that EXTRACT=select kept.
    sharpness : the factor on the final scores that calibrates their probabilities.
    """

    options: Options
    reasons: tuple[str, ...]
    preprocessing: Projection
    group_edges: tuple[int, ...]
    smoothing: Smoothing | None
    extraction: Projection | KernelFeatures
    selected: tuple[int, ...]
    decision: Decision
    sharpness: float

    @property
    def n_bands(self) -> int:
        return self.preprocessing.n_inputs

    @property
    def n_features(self) -> int:
        return self.extraction.n_outputs

    @property
    def n_classes(self) -> int:
        return self.decision.n_classes

    @property
    def reduction(self) -> Projection:
        """The leading linear steps as one, to apply while reading."""
        return self.preprocessing.then(self._folded) if self._folded else self.preprocessing

    @property
    def overlap(self) -> int:
        """The margin of pixels that a block needs for its middle to be right."""
        if self.options.spatial == "echo":
            return -(-echo.OVERLAP // self.options.echo_cell_size) * self.options.echo_cell_size
        return smoothing.OVERLAP if self.smoothing else 0

    def extract(self, reduced: Block) -> np.ndarray:
        """The (rows, columns, features) that the classifier sees, from a reduced block."""
        return self._features(reduced, self._links(reduced)).reshape(*reduced.valid.shape, -1)

    def scores(self, reduced: Block) -> np.ndarray:
        """The (rows, columns, classes) log scores of a reduced block, before calibration."""
        return self._features_and_scores(reduced)[1].reshape(*reduced.valid.shape, -1)

    def classify(self, reduced: Block, probabilities: bool = False) -> Mapped:
        """Map a block that `reduction` has been applied to."""
        features, scores = self._features_and_scores(reduced)
        if self.options.spatial == "echo":
            classes = self._fields(features, reduced.valid)
        else:
            classes = self._winners(features, scores)
        classes = classes.reshape(reduced.valid.shape)
        classes[~reduced.valid] = NODATA
        if not probabilities:
            return Mapped(classes, None)
        return Mapped(classes, self._probabilities(scores).reshape(*classes.shape, -1))

    def apply(
        self, pixels: np.ndarray, valid: np.ndarray | None = None, probabilities: bool = False
    ) -> Mapped:
        """Map a (rows, columns, bands) array. By default, its finite pixels are valid."""
        scene = ArrayScene(pixels, valid)
        block = scene.read(Window(0, 0, *scene.shape))
        return self.classify(self.reduction.of_block(block), probabilities)

    def transform(self, spectra: np.ndarray) -> np.ndarray:
        """The features of (pixels, bands) spectra, with no spatial step."""
        return self.extraction(self.preprocessing(spectra))

    def predict(self, spectra: np.ndarray) -> np.ndarray:
        """Class indices or UNCLASSIFIED, with no spatial step."""
        features = self.transform(spectra)
        return self._winners(features, self.decision.scores(features))

    def predict_proba(self, spectra: np.ndarray) -> np.ndarray:
        """(pixels, classes) probabilities, with no spatial step."""
        return self._probabilities(self.decision.scores(self.transform(spectra)))

    @property
    def _folded(self) -> Projection | None:
        """The extraction, if it can be part of the reduction."""
        step = self.extraction
        return step if isinstance(step, Projection) and not self.smoothing else None

    def _links(self, reduced: Block) -> Links | None:
        return self.smoothing.links(reduced) if self.smoothing else None

    def _features(self, reduced: Block, links: Links | None) -> np.ndarray:
        pixels = reduced.pixels
        if self.smoothing and links:
            pixels = smooth(pixels, links, self.smoothing.features)
        pixels = pixels.reshape(-1, pixels.shape[2])
        return pixels if self._folded else self.extraction(pixels, np.float32)

    def _features_and_scores(self, reduced: Block) -> tuple[np.ndarray, np.ndarray]:
        links = self._links(reduced)
        features = self._features(reduced, links)
        scores = self.decision.scores(features)
        if self.smoothing and links:
            scores = smooth_scores(scores, links, self.smoothing.scores)
        return features, scores

    def _probabilities(self, scores: np.ndarray) -> np.ndarray:
        return softmax(scores * scores.dtype.type(self.sharpness))

    def _winners(self, features: np.ndarray, scores: np.ndarray) -> np.ndarray:
        classes = scores.argmax(axis=1).astype(np.int16)
        if self.decision.cuts is not None:
            self._reject(classes, *self.decision.likeliest(features))
        return classes

    def _fields(self, features: np.ndarray, valid: np.ndarray) -> np.ndarray:
        decision = self.decision
        distances = decision.gaussians.distances(features).reshape(*valid.shape, -1)
        found = echo.echo(
            distances,
            decision.log_weights,
            valid,
            self.n_features,
            self.options,
            decision.tempering,
        )
        classes = decision.owners.astype(np.int16)[found.components]
        self._reject(classes, *found)
        return classes

    def _reject(self, classes: np.ndarray, components: np.ndarray, distances: np.ndarray) -> None:
        if self.decision.cuts is not None:
            classes[distances > self.decision.cuts[components]] = UNCLASSIFIED
