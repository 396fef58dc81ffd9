"""Edge-preserving smoothing of features and of class probabilities."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..errors import HyperpursuitError
from ..numerics.blas import pieces
from ..numerics.calibration import softmax
from ..numerics.projection import Projection
from .steps import Steps

# Beyond this many pixels, what a neighbour adds is negligible.
OVERLAP = 24
MOST_PASSES = 4
# The values that are smoothed at once. It takes two copies of them.
VALUES_AT_ONCE = 2**22
# A sweep is thousands of small steps, and each hands Python's lock over. Two threads that sweep at
# once take five times as long as if they took turns.
_sweeping = threading.Lock()


@dataclass(frozen=True)
class Strength:
    """How hard to smooth.

    reach : the pixels over which influence falls by e on even ground.
    edge : the spectral step, in typical steps, over which it falls by e.
    anchor, slack : a class loses `anchor` for each unit beyond `slack` by which the pixel's own
        score for it trails the best. So a pixel that is sure keeps its class, which saves roads.
    returns : whether a pass ends by going down again. That evens out the streaks which its rows
        leave, as well as a second pass does, and sooner.
    """

    passes: int
    reach: float
    edge: float
    anchor: float = 0.0
    slack: float = 0.0
    returns: bool = False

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


def smooth(image: np.ndarray, steps: Steps, strength: Strength) -> None:
    """Replace the pixels of a (rows, columns, channels) image with weighted means.

    Two adjacent pixels have the link exp(-1 / reach - step / edge). A neighbour weighs the
    product of the links on the way to it, down a column and then along a row. This is the
    recursive filter of Gastal and Oliveira (2011), made symmetric and normalised so that a pixel
    on an edge counts no more than any other.
    """
    if not strength.passes:
        return
    down, across = _Links.of(steps.down, strength), _Links.of(steps.across.T, strength)
    planes = image.transpose(2, 0, 1)
    for some in np.array_split(planes, min(-(-planes.size // VALUES_AT_ONCE), len(planes))):
        _take_means(some, down, across, strength)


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
    smooth(image, steps, strength)
    for part in pieces(*scores.shape):
        trailing = own(part)
        trailing = trailing - (trailing.max(axis=1, keepdims=True) - np.float32(strength.slack))
        np.log(scores[part], out=scores[part])
        scores[part] += np.float32(strength.anchor) * np.minimum(trailing, 0, out=trailing)


class _Links(NamedTuple):
    """The links a between each line of pixels and the next, as two sweeps need them.

    The sum from above is f = x + a f_above, and the whole sum is s = c f + a s_below, where
    c = 1 - a^2. The second sweep makes s / c instead, which saves it a step.

    forth, back : (lines - 1, length) a, and a c_below / c.
    scale : (lines, length) c.
    """

    forth: np.ndarray
    back: np.ndarray
    scale: np.ndarray

    @classmethod
    def of(cls, lengths: np.ndarray, strength: Strength) -> _Links:
        links = np.exp(np.divide(lengths, np.float32(-strength.edge), order="C"))
        links *= np.float32(min(np.exp(-1 / strength.reach), 1 - 1e-6))
        scale = np.ones((len(links) + 1, links.shape[1]), np.float32)
        scale[:-1] -= np.square(links)
        return cls(links, links * scale[1:] / scale[:-1], scale)

    def spread(self, lines: np.ndarray) -> None:
        """Give each of the (lines, channels, length) lines the linked sum of all, over `scale`."""
        carried, rows = np.empty_like(lines[0]), list(lines)
        with _sweeping:
            for order, links in ((rows, self.forth), (rows[::-1], self.back[::-1])):
                for before, line, link in zip(order, order[1:], links):
                    line += np.multiply(before, link, carried)


def _take_means(planes: np.ndarray, down: _Links, across: _Links, strength: Strength) -> None:
    """Sums spread down and then across, over a last channel of ones that is spread likewise."""
    n_channels, height, width = planes.shape
    rows = np.empty((height, n_channels + 1, width), np.float32)
    columns = np.empty((width, n_channels + 1, height), np.float32)
    channels = rows.transpose(1, 0, 2)
    for _ in range(strength.passes):
        channels[:-1], channels[-1] = planes, 1
        down.spread(rows)
        _turn(rows, down.scale, columns.transpose(1, 0, 2))
        across.spread(columns)
        if strength.returns:
            _turn(columns, across.scale, channels)
            down.spread(rows)
            np.multiply(channels[:-1], 1 / channels[-1], out=planes)
        else:
            _turn(columns, 1 / columns[:, -1], planes)


def _turn(lines: np.ndarray, scale: np.ndarray, planes: np.ndarray) -> None:
    """Scale lines and swap rows for columns, a channel at a time so that it stays in the cache."""
    scaled = np.empty_like(scale)
    for channel, plane in enumerate(planes):
        plane[...] = np.multiply(lines[:, channel], scale, out=scaled).T
