"""The places whose labels would improve a map most.

The least sure pixels alone would all be of one kind. So the doubtful ground is divided into as
many kinds as there are places to offer, and the most typical pixel of each is offered.
docs/reference/suggest.md has the measurements.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from .. import lazy_scipy as scipy
from ..errors import HyperpursuitError
from ..folds import gaps_between
from ..grid.scene import Scene
from ..model import Model
from ..monitor import SILENT, Monitor
from ..numerics.blas import one_blas_thread
from ..samples import Samples
from .survey import Allowed, SurveyedGround, survey

# The share of the ground that counts as doubtful, and the share of that which is clear enough.
DOUBTFUL, CLEAR = 0.2, 2 / 3
# In telling kinds apart, place counts this much beside spectrum and probabilities.
PLACE_WEIGHT = 0.7
# Ground like no class gets its share of the places, but at least one and at most this share.
MOST_UNKNOWN = 0.5
# Less of it than a plot of 3 x 3 pixels is no class.
FEWEST_UNKNOWN = 9
# Enough for a few hundred kinds, and Lloyd's steps after which their centres hardly move.
CLUSTERED_PIXELS, STEPS = 8000, 12
# Above this probability, "torn" would overstate the doubt.
FAIRLY_SURE = 0.8


class Suggestion(NamedTuple):
    """A pixel to label.

    classes, probabilities : of its likeliest class and the next.
    unknown : whether it is like no class at all.
    share : how much of the surveyed ground is of its kind.
    """

    row: int
    column: int
    classes: tuple[int, int]
    probabilities: tuple[float, float]
    unknown: bool
    share: float

    def reason(self, names: Sequence[str]) -> str:
        first, second = (
            f"{names[index]} ({share:.0%})"
            for index, share in zip(self.classes, self.probabilities)
        )
        if self.unknown:
            doubt = "Like no class: perhaps one is missing"
        elif self.probabilities[0] < FAIRLY_SURE:
            doubt = f"Torn between {first} and {second}"
        else:
            doubt = f"Among the least sure: {first} rather than {second}"
        extent = f"{self.share:.1%}" if self.share >= 0.001 else "under 0.1%"
        return f"{doubt}. It stands for {extent} of the ground."


@one_blas_thread()
def suggest(
    model: Model,
    scene: Scene,
    samples: Samples,
    count: int,
    allowed: Allowed,
    seed: int = 0,
    monitor: Monitor = SILENT,
) -> list[Suggestion]:
    """Up to `count` different pixels, best first. Only a calibrated model knows unknown ground."""
    rng = np.random.default_rng(seed)
    ground = survey(model, scene, allowed, rng, monitor)
    if ground is None:
        raise HyperpursuitError(
            "There is nowhere to suggest: every pixel in the area is nodata or a sample already. "
            "Choose a larger area."
        )
    whole, unknown = ground.weights.sum(), ground.take(ground.unknown)
    typical, found = partial(_typical, samples, whole, rng, monitor), []
    if (area := unknown.weights.sum()) >= FEWEST_UNKNOWN:
        wanted = min(area / whole * count, area / FEWEST_UNKNOWN, MOST_UNKNOWN * count)
        found = typical(unknown, max(int(wanted), 1))
    known = ground.take(~ground.unknown)
    if len(known.weights) < count - len(found):  # so the rest must be unknown ground too
        return typical(ground, count)
    if left := count - len(found):
        doubtful = _lowest(known, known.margins, DOUBTFUL, left)
        found += typical(doubtful, left)
    return found


def _lowest(
    ground: SurveyedGround, values: np.ndarray, share: float, fewest: int
) -> SurveyedGround:
    """That share of the ground which has the lowest values."""
    order = np.argsort(values, kind="stable")
    covered = np.cumsum(ground.weights[order])
    return ground.take(order[: max(int(np.searchsorted(covered, share * covered[-1])), fewest)])


def _typical(
    samples: Samples,
    whole: float,
    rng: np.random.Generator,
    monitor: Monitor,
    ground: SurveyedGround,
    count: int,
) -> list[Suggestion]:
    """A pixel for each of `count` kinds of this ground, the weightiest kind first.

    `whole` is the area of all the ground that was surveyed.
    """
    share = ground.weights.sum() / whole
    ground = _lowest(ground, ground.roughness, CLEAR, count)
    ground = ground.take(rng.permutation(len(ground.weights))[:CLUSTERED_PIXELS])
    parts = ground.features, np.sqrt(ground.probabilities), ground.positions
    points = np.hstack([
        weight * (part - part.mean(axis=0)) / (np.sqrt(part.var(axis=0).sum()) or 1)
        for part, weight in zip(parts, (1, 1, PLACE_WEIGHT))
    ])  # fmt: skip
    # A class weighs the root of its area, so that small ones are not passed over.
    likeliest = ground.probabilities.argmax(axis=1)
    weights = ground.weights / np.sqrt(np.bincount(likeliest, ground.weights)[likeliest])
    # Near a sample, much is known already.
    weights *= np.maximum(gaps_between(ground.positions, samples.known_positions), 1)
    kinds, distances = _k_means(points, weights, min(count, len(points)), rng, monitor)

    shares = share * np.bincount(kinds, ground.weights) / ground.weights.sum()
    doubts = np.bincount(kinds, weights * (1 - ground.probabilities.max(axis=1) + ground.unknown))
    found = []
    for kind in sorted(np.unique(kinds), key=lambda kind: -doubts[kind]):
        pixel = np.where(kinds == kind, distances, np.inf).argmin()
        (row, column), chances = ground.positions[pixel].tolist(), ground.probabilities[pixel]
        first, second = np.argsort(-chances)[:2].tolist()
        found.append(
            Suggestion(
                row, column, (first, second), (float(chances[first]), float(chances[second])),
                bool(ground.unknown[pixel]), float(shares[kind]),
            )
        )  # fmt: skip
    return found


def _k_means(
    points: np.ndarray, weights: np.ndarray, count: int, rng: np.random.Generator, monitor: Monitor
) -> tuple[np.ndarray, np.ndarray]:
    """Each of the distinct (pixels, axes) points' cluster, and its distance from the centre.

    It starts as k-means++ does (Arthur and Vassilvitskii 2007). scipy's own takes no weights.
    """
    centres, odds = np.empty((count, points.shape[1])), weights
    nearest = np.full(len(points), np.inf)
    for centre in centres:
        centre[:] = points[rng.choice(len(points), p=odds / odds.sum())]
        nearest = np.minimum(nearest, np.square(points - centre).sum(axis=1))
        odds = weights * nearest
    for _ in range(STEPS):
        monitor.check()
        distances = scipy.spatial.distance.cdist(points, centres)
        clusters = distances.argmin(axis=1)
        for cluster in np.unique(clusters):
            members = clusters == cluster
            centres[cluster] = np.average(points[members], axis=0, weights=weights[members])
    return clusters, distances.min(axis=1)
