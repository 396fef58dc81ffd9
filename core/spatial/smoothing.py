"""Edge-preserving smoothing of features and of class probabilities."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..errors import HyperpursuitError
from ..numerics.blas import in_planes, pieces
from ..numerics.calibration import softmax
from ..numerics.projection import Projection
from .steps import Steps

# Beyond this many pixels, what a neighbour adds is negligible.
OVERLAP = 24
MOST_PASSES = 4
# More at once is a little faster, and takes a run past 700 MB.
CHANNELS_AT_ONCE = 14


@dataclass(frozen=True)
class Strength:
    """How hard to smooth.

    reach : the pixels over which influence falls by e on even ground.
    edge : the spectral step, in typical steps, over which it falls by e.
    anchor, slack : a class loses `anchor` for each unit beyond `slack` by which the pixel's own
        score for it trails the best. So a pixel that is sure keeps its class, which saves roads.
    """

    passes: int
    reach: float
    edge: float
    anchor: float = 0.0
    slack: float = 0.0

    def __post_init__(self) -> None:
        if not (0 <= self.passes <= MOST_PASSES and self.reach > 0 and self.edge > 0):
            raise HyperpursuitError(f"{self} is no strength of smoothing.")


OFF = Strength(0, 1.0, 1.0)


@dataclass(frozen=True)
class Smoothing:
    """`guide` maps features to a space in which neighbours typically lie 1 apart."""

    guide: Projection
    features: Strength
    scores: Strength


def smooth(
    image: np.ndarray, steps: Steps, strength: Strength, out: np.ndarray | None = None
) -> np.ndarray:
    """Weighted means of a (rows, columns, channels) image, in float32.

    Two adjacent pixels have the link exp(-1 / reach - step / edge). A neighbour weighs the
    product of the links on the way to it, down a column and then along a row. This is the
    recursive filter of Gastal and Oliveira (2011), made symmetric and normalised so that a pixel
    on an edge counts no more than any other.
    """
    if not strength.passes:
        return image
    fade = np.float32(np.exp(-1 / strength.reach))
    down, across = (
        np.exp(np.divide(lengths, np.float32(-strength.edge), order="C")) * fade
        for lengths in (steps.down, steps.across.T)
    )
    if out is None:
        out = in_planes(image[..., 0].size, image.shape[2], np.float32).reshape(image.shape)
    for start in range(0, image.shape[2], CHANNELS_AT_ONCE):
        part = np.s_[..., start : start + CHANNELS_AT_ONCE]
        out[part] = _weighted_means(image[part], down, across, strength.passes)
    return out


def smooth_scores(
    scores: np.ndarray, own: Callable[[slice], np.ndarray], steps: Steps, strength: Strength
) -> None:
    """Smooth the probabilities of a whole block's (pixels, classes) log scores, in place.

    own : gives the scores that anchor some of the pixels, from their spectra alone.
    """
    if not strength.passes:
        return
    for part in pieces(*scores.shape):
        scores[part] = softmax(scores[part])
    image = scores.reshape(len(steps.across), -1, scores.shape[1])
    smooth(image, steps, strength, out=image)
    for part in pieces(*scores.shape):
        trailing = own(part)
        trailing = trailing - (trailing.max(axis=1, keepdims=True) - np.float32(strength.slack))
        np.log(scores[part], out=scores[part])
        scores[part] += np.float32(strength.anchor) * np.minimum(trailing, 0, out=trailing)


def _weighted_means(
    image: np.ndarray, down: np.ndarray, across: np.ndarray, passes: int
) -> np.ndarray:
    """Sums spread down and then across, over a last channel of ones that is spread likewise."""
    sums = np.empty((image.shape[0], image.shape[2] + 1, image.shape[1]), np.float32)
    sums[:, :-1] = image.transpose(0, 2, 1)
    turned = np.empty(sums.shape[::-1], np.float32)
    for _ in range(passes):
        sums[:, -1] = 1
        _turn(_spread(sums, down), turned)
        _turn(_spread(turned, across), sums)
        sums *= 1 / sums[:, -1:]
    return sums[:, :-1].transpose(0, 2, 1)


def _spread(lines: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Give each of the (lines, channels, length) lines the linked sum of all the others."""
    carried = np.empty_like(lines[0])
    for before, line, link in zip(lines, lines[1:], links):
        line += np.multiply(before, link, out=carried)
    # Each line now holds its sum from above, f. The whole sum is s = (1 - a^2) f + a s_below.
    lines[:-1] *= (1 - np.square(links))[:, None]
    for below, line, link in zip(lines[::-1], lines[-2::-1], links[::-1]):
        line += np.multiply(below, link, out=carried)
    return lines


def _turn(lines: np.ndarray, turned: np.ndarray) -> None:
    """Swap rows for columns, a channel at a time so that it stays in the cache."""
    for channel in range(lines.shape[1]):
        turned[:, channel] = lines[:, channel].T
