"""What a training image looks like, in few enough numbers to keep in a model.

Some of its pixels are kept as landmarks. Each has a ball that reaches to its nearest fellows, so
the balls are small where pixels crowd and wide where they are rare, and together they take the
shape of the image's spectra. Kynkäänniemi and others (2019) measure "precision" in this way.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..numerics.blas import pieces
from ..numerics.geometry import squared_distances
from ..numerics.projection import Projection
from ..reduce.grouping import equal_groups, membership

# Adjacent bands are averaged down to this many, which keeps a shift and loses noise.
MOST_DIMENSIONS = 24
# Landmarks are drawn from the whole image and from the samples, then twice from what they miss.
IMAGE_LANDMARKS, SAMPLE_LANDMARKS, RARE_LANDMARKS = 400, 200, (100, 100)
# A ball reaches to this nearest landmark.
NEIGHBOUR = 4
# Of the image's landmarks, and of the samples', this share with the smallest balls is typical.
TYPICAL_SHARE = 0.8
# About 19 in 20 of an image's own pixels are within this many radii of a typical landmark.
NEAR = 1.5
# The share of the mean variance that every direction gets, so that none counts without bound.
SHRINKAGE = 0.05
# A band's level and spread are the mean and the deviation of these quantiles, which outliers and
# the gaps between classes hardly move.
LEVELS = np.linspace(0.02, 0.98, 25)


class Likeness(NamedTuple):
    """How some pixels compare with an image.

    typical, near, known : the shares of them in the ball of a typical landmark, within `NEAR`
        radii of such a landmark, and in any ball.
    variety : the share of the typical landmarks that are the nearest to a pixel in their ball.
    distance : their mean log distance from the nearest landmark, in its radii.
    """

    typical: float
    near: float
    known: float
    variety: float
    distance: float


@dataclass(frozen=True)
class Appearance:
    """A summary of an image's spectra.

    quantiles : (levels, bands) each band's values at `LEVELS`.
    metric : from the bands to a space in which like pixels differ equally in all directions.
    landmarks, radii : (landmarks, dimensions) in that space, and (landmarks,) their balls.
    n_typical : how many of the first landmarks are typical.
    unseen_pixels : the size of a part of the image that the summary may well have missed.
    """

    quantiles: np.ndarray
    metric: Projection
    landmarks: np.ndarray
    radii: np.ndarray
    n_typical: int
    unseen_pixels: int

    def __post_init__(self) -> None:
        if not (
            self.quantiles.shape == (len(LEVELS), self.metric.n_inputs)
            and self.landmarks.shape == (*self.radii.shape, self.metric.n_outputs)
            and self.metric.offset.shape == self.landmarks.shape[1:]
            and 0 < self.n_typical <= len(self.radii)
            and self.radii.min() > 0
        ):
            raise ValueError("the parts of its appearance do not agree")

    def likeness(self, spectra: np.ndarray) -> Likeness:
        """Of (pixels, bands) true values."""
        points, cut = self.metric(spectra), self.n_typical
        typical, nearest = _reach(points, self.landmarks[:cut], self.radii[:cut])
        known = np.minimum(typical, _reach(points, self.landmarks[cut:], self.radii[cut:])[0])
        shares = (float(np.mean(inside)) for inside in (typical <= 1, typical <= NEAR, known <= 1))
        variety = len(np.unique(nearest[typical <= 1])) / cut
        # The floor keeps a pixel that is itself a landmark from counting without bound.
        return Likeness._make([*shares, variety, float(np.log(np.maximum(known, 0.5)).mean())])


def summarise(image: np.ndarray, samples: np.ndarray, unseen_pixels: int = 0) -> Appearance:
    """From (pixels, bands) spectra of all parts of an image, and those of its samples."""
    random = np.random.default_rng(0)

    def draw(spectra: np.ndarray, count: int) -> np.ndarray:
        return spectra[random.permutation(len(spectra))[:count]]

    # Equal pixels, as of saturated cloud, would have balls of no size.
    drawn = [
        np.unique(draw(spectra, count), axis=0)
        for spectra, count in ((image, IMAGE_LANDMARKS), (samples, SAMPLE_LANDMARKS))
    ]
    metric = _metric(np.vstack(drawn))
    groups = [metric(spectra) for spectra in drawn]
    landmarks = np.vstack(groups)
    radii = _radii(landmarks, landmarks)
    parts = np.split(radii, [len(groups[0])])
    typical = np.concatenate([part <= np.quantile(part, TYPICAL_SHARE) for part in parts])
    order = np.argsort(~typical, kind="stable")
    landmarks, radii = landmarks[order], radii[order]

    missed, newest = np.vstack([metric(image), metric(samples)]), 0
    for count in RARE_LANDMARKS:
        missed = missed[_reach(missed, landmarks[newest:], radii[newest:])[0] > 1]
        newest, rare = len(landmarks), np.unique(draw(missed, count), axis=0)
        landmarks = np.vstack([landmarks, rare])
        radii = np.r_[radii, _radii(rare, landmarks)]
    quantiles = np.quantile(image, LEVELS, axis=0)
    # Radii are about 1 in this space, and fewer digits make a smaller file.
    landmarks, radii = landmarks.round(4), np.maximum(radii.round(4), 1e-3)
    return Appearance(quantiles, metric, landmarks, radii, int(typical.sum()), unseen_pixels)


def _metric(spectra: np.ndarray) -> Projection:
    """Whitens the steps between like spectra. Only their directions count, so outliers do not."""
    n_bands = spectra.shape[1]
    spread = np.ptp(np.quantile(spectra, (0.05, 0.95), axis=0), axis=0)
    groups = membership(equal_groups(n_bands, min(n_bands, MOST_DIMENSIONS)))
    matrix = groups / np.where(spread > 0, spread, np.ptp(spectra, axis=0) + 1e-30)[:, None]
    points = Projection.linear(matrix).centred_on(spectra)(spectra)
    order = squared_distances(points, points).argsort(axis=1)[:, 1 : 2 * NEIGHBOUR + 1]
    steps = (points[order] - points[:, None]).reshape(-1, points.shape[1])
    steps /= np.linalg.norm(steps, axis=1, keepdims=True) + 1e-30
    variances, axes = np.linalg.eigh(steps.T @ steps)
    whitening = axes / np.sqrt(variances + SHRINKAGE * variances.mean() + 1e-30)
    points = points @ whitening
    unit = np.median(_radii(points, points))
    return Projection.linear(matrix @ whitening / unit).centred_on(spectra)


def _radii(points: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """(points,) the distance to the NEIGHBOUR-th landmark, of which each point is one itself."""
    rank = min(NEIGHBOUR, len(landmarks) - 1)
    squares = np.partition(squared_distances(points, landmarks), rank, axis=1)[:, rank]
    return np.sqrt(np.maximum(squares, 1e-12))


def _reach(
    points: np.ndarray, landmarks: np.ndarray, radii: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each point's least distance to a landmark, in that one's radii, and the landmark's index."""
    squares, nearest = np.full(len(points), np.inf), np.zeros(len(points), int)
    for piece in pieces(len(points), len(landmarks)) if len(landmarks) else ():
        scaled = squared_distances(points[piece], landmarks) / np.square(radii)
        squares[piece], nearest[piece] = scaled.min(axis=1), scaled.argmin(axis=1)
    return np.sqrt(squares), nearest
