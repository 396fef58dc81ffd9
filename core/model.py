"""A fitted model, and the one way of applying it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from .classify.decision import Decision
from .classify.density import Novelty, student_scores
from .classify.gaussian import Gaussians
from .errors import HyperpursuitError
from .grid.scene import ArrayScene, Block
from .grid.windows import Window
from .numerics.blas import as_planes, in_planes, pieces
from .numerics.calibration import best_classes, softmax
from .numerics.kernel_features import KernelFeatures
from .numerics.projection import Projection
from .numerics.tails import Tails
from .options import Options
from .spatial import echo, smoothing
from .spatial.smoothing import Smoothing, smooth_scores
from .spatial.views import SPECTRUM, Views

NODATA, UNCLASSIFIED = -1, -2
# Spatial steps work on tiles of this size. ECHO's cells must line up from one to the next.
TILE = 480
# Smoothing holds a tile's features, scores and densities all at once. To keep its features and
# scores within this many values, a model of many classes takes the first of these sides that fits.
TILE_VALUES, SMALLER_TILES = 2**23, (360, 240, 160, 96)


class Mapped(NamedTuple):
    """The result for a block.

    classes : (rows, columns) class indices, NODATA or UNCLASSIFIED.
    probabilities : (rows, columns, classes), which sum to 1; if asked for.
    confidence : (rows, columns) the probability that the class is right, allowing for ground of
        no class; if probabilities were asked for.
    """

    classes: np.ndarray
    probabilities: np.ndarray | None = None
    confidence: np.ndarray | None = None


class Evidence(NamedTuple):
    """What a model makes of some pixels, before calibration.

    classes : (pixels,) class indices or UNCLASSIFIED.
    scores : (pixels, classes) log scores.
    distances : (pixels, classes) squared distances under the first density, if there is one.
    """

    classes: np.ndarray
    scores: np.ndarray
    distances: np.ndarray | None


@dataclass(frozen=True)
class Member:
    """A classifier of one view of the pixels. A model's weights sum to 1."""

    view: str
    extraction: Projection | KernelFeatures
    decision: Decision
    weight: float


@dataclass(frozen=True)
class Density:
    """A Student's t for each class along a few `axes` of a view. Its log counts `weight` times."""

    view: str
    axes: Projection
    gaussians: Gaussians
    weight: float


@dataclass(frozen=True)
class Model:
    """Everything that training found.

    bands -> preprocessing -> tails -> views -> members + densities -> [smoothing | ECHO]

    options : as used. EXTRACT stays `auto` for the average of several members.
    reasons : sentences on what was chosen and why.
    group_edges : bounds of the groups of bands, if preprocessing has any.
    members : the first gives the extracted features and, with the first density, the class
        of a lone spectrum.
    selected : the preprocessed features that EXTRACT=select kept.
    densities : the first anchors the smoothing, and measures what `novelty` judges.
    sharpness, pixel_sharpness : the factors that calibrate the scores of a map, and of spectra.
    """

    options: Options
    reasons: tuple[str, ...]
    preprocessing: Projection
    group_edges: tuple[int, ...]
    tails: Tails | None
    smoothing: Smoothing | None
    members: tuple[Member, ...]
    selected: tuple[int, ...]
    densities: tuple[Density, ...]
    novelty: Novelty | None = None
    sharpness: float = 1.0
    pixel_sharpness: float = 1.0

    def __post_init__(self) -> None:
        if self.novelty and not self.densities:
            raise HyperpursuitError("Novelty needs a density.")

    @property
    def n_bands(self) -> int:
        return self.preprocessing.n_inputs

    @property
    def n_features(self) -> int:
        return self.members[0].extraction.n_outputs

    @property
    def n_classes(self) -> int:
        return self.members[0].decision.n_classes

    @property
    def overlap(self) -> int:
        """The margin of pixels that a block needs for its middle to be right."""
        if self.options.spatial == "echo":
            return -(-echo.OVERLAP // self.options.echo_cell_size) * self.options.echo_cell_size
        return smoothing.OVERLAP if self.smoothing else 0

    @property
    def tile(self) -> int:
        """The side of the tiles in which a scene is best mapped."""
        if not (self.smoothing and self.densities):
            return TILE
        most = TILE_VALUES / (self.preprocessing.n_outputs + self.n_classes)
        fitting = (
            side for side in (TILE, *SMALLER_TILES) if (side + 2 * self.overlap) ** 2 <= most
        )
        return next(fitting, SMALLER_TILES[-1])

    @property
    def reduction(self) -> Projection:
        """The leading linear steps as one, to apply while reading."""
        if not (steps := self._folded):
            return self.preprocessing
        return self.preprocessing.then(Projection.side_by_side(steps))

    def without_confidence(self) -> Model:
        """The same classes and features, sooner where the density serves confidence alone."""
        needed = self.smoothing or self.options.threshold or any(d.weight for d in self.densities)
        return self if needed else replace(self, densities=(), novelty=None)

    def extract(self, reduced: Block) -> np.ndarray:
        """The (rows, columns, features) that the first member sees, from a reduced block."""
        features = self._features(self.members[0], self._views(reduced), slice(None))
        return features.reshape(*reduced.valid.shape, -1)

    def evidence(self, reduced: Block) -> Evidence:
        """For the pixels, row by row, of a block that `reduction` has been applied to."""
        views = self._views(reduced)
        scores, distances, features = self._average(views, reduced.valid.size)
        if self.smoothing:
            views.forget_images()
            own = partial(self._own_scores, scores.copy("K") if distances is None else distances)
            smooth_scores(scores, own, views.steps, self.smoothing.scores)
        classes = self._classes(features, scores, reduced.valid)
        if self.novelty and self.novelty.cut and distances is not None:
            classes[self.novelty.strangeness(distances) > self.novelty.cut] = UNCLASSIFIED
        return Evidence(classes, scores, distances)

    def classify(self, reduced: Block, probabilities: bool = False) -> Mapped:
        """Map a block that `reduction` has been applied to."""
        evidence, shape = self.evidence(reduced), reduced.valid.shape
        classes = np.where(reduced.valid, evidence.classes.reshape(shape), np.int16(NODATA))
        if not probabilities:
            return Mapped(classes)
        shares = softmax(evidence.scores * self.sharpness)
        confidence = self._confidence(evidence, shares).reshape(shape)
        return Mapped(classes, shares.reshape(*shape, -1), confidence)

    def apply(
        self, pixels: np.ndarray, valid: np.ndarray | None = None, probabilities: bool = False
    ) -> Mapped:
        """Map a (rows, columns, bands) array. By default, its finite pixels are valid."""
        scene = ArrayScene(pixels, valid)
        block = scene.read(Window(0, 0, *scene.shape))
        return self.classify(self.reduction.of_block(block), probabilities)

    def per_pixel(self) -> Model:
        """The best that it can do for a lone spectrum.

        The first member and the first density stand in for all of their kind.
        """
        weight = sum(density.weight for density in self.densities)
        return replace(
            self,
            options=replace(self.options, spatial="none"),
            smoothing=None,
            members=(replace(self.members[0], view=SPECTRUM, weight=1.0),),
            densities=tuple(replace(first, weight=weight) for first in self.densities[:1]),
            sharpness=self.pixel_sharpness,
        )

    def of_spectra(self, spectra: np.ndarray) -> Evidence:
        """For (pixels, bands) spectra, with no spatial step."""
        alone = self.per_pixel()
        return alone.evidence(alone._in_a_row(spectra))

    def transform(self, spectra: np.ndarray) -> np.ndarray:
        """The features of (pixels, bands) spectra, with no spatial step."""
        alone = self.per_pixel()
        return alone.extract(alone._in_a_row(spectra))[0]

    def predict(self, spectra: np.ndarray) -> np.ndarray:
        """Class indices or UNCLASSIFIED, with no spatial step."""
        return self.of_spectra(spectra).classes

    def predict_proba(self, spectra: np.ndarray) -> np.ndarray:
        """(pixels, classes) probabilities, with no spatial step."""
        return softmax(self.of_spectra(spectra).scores * self.pixel_sharpness)

    @property
    def _folded(self) -> list[Projection]:
        """The extraction and the density's axes, if they can be part of the reduction."""
        step = self.members[0].extraction
        if (
            self.tails
            or self.smoothing
            or len(self.members) > 1
            or not isinstance(step, Projection)
        ):
            return []
        return [step, *(density.axes for density in self.densities[:1])]

    def _in_a_row(self, spectra: np.ndarray) -> Block:
        """Spectra as a reduced block, in double precision."""
        return Block(self.reduction(spectra)[None], np.ones((1, len(spectra)), bool))

    def _views(self, reduced: Block) -> Views:
        pixels = as_planes(reduced.pixels)
        pixels = self.tails(pixels) if self.tails else pixels
        return Views(Block(pixels, reduced.valid), self.smoothing)

    def _features(self, member: Member, views: Views, part: slice) -> np.ndarray:
        if self._folded:
            return views.of(SPECTRUM, part)[:, : self.n_features]
        step = member.extraction
        if isinstance(step, Projection):
            return views.projected(member.view, part, step)
        return step.of_points(views.projected(member.view, part, step.metric))

    def _distances(self, density: Density, views: Views, part: slice) -> np.ndarray:
        if self._folded:
            return density.gaussians.distances(views.of(SPECTRUM, part)[:, self.n_features :])
        return density.gaussians.distances(views.projected(density.view, part, density.axes))

    def _average(
        self, views: Views, n_pixels: int
    ) -> tuple[np.ndarray, np.ndarray | None, np.ndarray]:
        """The scores, the first density's distances, and those features that `_classes` needs.

        Pixels go a part at a time, so that nothing else takes memory for all of them.
        """
        scores = np.zeros((n_pixels, self.n_classes), views.dtype, order="F")
        distances = np.empty_like(scores) if self.densities else None
        first = self.members[0]
        needed = self.options.spatial == "echo" or first.decision.cuts is not None
        features = in_planes(n_pixels, self.n_features if needed else 0, views.dtype)
        for part in pieces(n_pixels, self.n_classes):
            for member in self.members:
                if member.weight:
                    seen = self._features(member, views, part)
                    scores[part] += member.weight * member.decision.scores(seen)
                    if needed and member is first:
                        features[part] = seen
            for density in self.densities:
                reached = self._distances(density, views, part)
                if density.weight:
                    scores[part] += density.weight * student_scores(density.gaussians, reached)
                if distances is not None and density is self.densities[0]:
                    distances[part] = reached
        return scores, distances, features

    def _own_scores(self, kept: np.ndarray, part: slice) -> np.ndarray:
        """What anchors pixels: the first density's scores or, without one, the unsmoothed ones."""
        return (
            student_scores(self.densities[0].gaussians, kept[part])
            if self.densities
            else kept[part]
        )

    def _confidence(self, evidence: Evidence, shares: np.ndarray) -> np.ndarray:
        """The probability of the mapped class; where there is none, that of the likeliest."""
        classes = evidence.classes.copy()
        rejected = classes == UNCLASSIFIED
        classes[rejected] = shares[rejected].argmax(axis=1)
        confidence = shares[np.arange(len(classes)), classes]
        if self.novelty and evidence.distances is not None:
            confidence *= self.novelty.known(self.novelty.strangeness(evidence.distances))
        return confidence

    def _classes(self, features: np.ndarray, scores: np.ndarray, valid: np.ndarray) -> np.ndarray:
        """The best class, or that of ECHO's field, unless the decision's own cuts reject it."""
        decision = self.members[0].decision
        if self.options.spatial == "echo":
            distances = decision.gaussians.distances(features)
            components, reached = echo.echo(
                distances.reshape(*valid.shape, -1),
                decision.log_weights,
                valid,
                self.n_features,
                self.options,
                decision.tempering,
            )
            components, reached = components.ravel(), reached.ravel()
            classes = decision.owners.astype(np.int16)[components]
        else:
            classes = best_classes(scores)
            if decision.cuts is None:
                return classes
            components, reached = decision.likeliest(features)
        if decision.cuts is not None:
            classes[reached > decision.cuts[components]] = UNCLASSIFIED
        return classes
