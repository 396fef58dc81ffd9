"""Splitting classes that have several modes into spectral subclasses.

The procedure and its constants are our own.
"""

from __future__ import annotations

import numpy as np

from ..monitor import SILENT, Monitor
from ..numerics.geometry import principal_scores
from .gaussian import Gaussians

MOST_SUBCLASSES = 4
# Modes are looked for in this many principal components, with this many pixels.
DIMENSIONS = 6
SEARCHED_PIXELS = 1000
# Two equal Gaussians show two peaks only if their means are over 2 deviations apart.
LEAST_SEPARATION = 2.5
# Passes of expectation-maximisation, and what they add to each variance of the sphered pixels,
# so that a Gaussian cannot collapse onto copies of one pixel.
ITERATIONS = 15
RIDGE = 1e-4


def split_classes(
    features: np.ndarray, labels: np.ndarray, seed: int, monitor: Monitor = SILENT
) -> tuple[np.ndarray, np.ndarray]:
    """Halve each class, and its halves in turn, while they have two modes.

    A split stands if two well separated Gaussians describe the pixels better than one does, by the
    Bayesian information criterion.

    features : (pixels, d)
    labels : (pixels,) class indices.

    Returns each pixel's subclass, (pixels,), and each subclass's class, (subclasses,).
    """
    rng = np.random.default_rng(seed)
    subclasses = np.empty(len(labels), np.intp)
    parents: list[int] = []
    for label in range(labels.max() + 1):
        waiting = [np.flatnonzero(labels == label)]
        whole: list[np.ndarray] = []
        while waiting and len(waiting) + len(whole) < MOST_SUBCLASSES:
            monitor.check()
            members = waiting.pop(0)
            second = _second_mode(features[members], rng)
            if second is None:
                whole.append(members)
            else:
                waiting += [members[~second], members[second]]
        for members in sorted(whole + waiting, key=np.min):
            subclasses[members] = len(parents)
            parents.append(label)
    return subclasses, np.array(parents)


def _second_mode(features: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
    """Which of the (pixels, d) features belong to a second mode, or None if there is just one."""
    fewest = int(np.clip(features.shape[1] + 2, 10, 25))  # enough for a covariance of its own
    if len(features) < 2 * fewest:
        return None
    searched = rng.permutation(len(features))[:SEARCHED_PIXELS]
    scores, matrix = principal_scores(features[searched])
    size = min(DIMENSIONS, len(scores) // 15 + 1, scores.shape[1])  # about 15 pixels a dimension
    if not size:
        return None
    mixture = _two_gaussians(scores[:, :size], _sharpest_cut(scores[:, :size], fewest))
    if not _has_two_modes(mixture, scores[:, :size]):
        return None
    points = (features - features[searched].mean(axis=0)) @ matrix[:, :size]
    second = mixture.scores(points).argmax(axis=1) == 1
    return second if fewest <= second.sum() <= len(second) - fewest else None


def _sharpest_cut(points: np.ndarray, fewest: int) -> np.ndarray:
    """(n,) which of the (n, d) sphered points lie above the cut that explains most variance.

    Cuts are tried along the principal axes, and along the axes of kurtosis, which are the
    eigenvectors of the sum of |x|² x x'. The points are centred, so if the k below a cut sum to s,
    it explains a variance of s² / (k (n - k)). Each side keeps at least `fewest` points.
    """
    fourth_moments = (points.T * np.square(points).sum(axis=1)) @ points
    views = np.hstack([points, points @ np.linalg.eigh(fourth_moments)[1]])
    below = np.arange(fewest, len(points) - fewest + 1)
    sums = np.cumsum(np.sort(views, axis=0), axis=0)[below - 1]
    explained = sums**2 / (below * (len(points) - below))[:, None]
    cut, view = np.unravel_index(explained.argmax(), explained.shape)
    ranks = np.argsort(np.argsort(views[:, view]))
    return ranks >= below[cut]


def _two_gaussians(points: np.ndarray, second: np.ndarray) -> Gaussians:
    """Expectation-maximisation on (n, d) points, from the division that the mask `second` makes."""
    shares = np.array([~second, second], float)
    for _ in range(ITERATIONS):
        totals = shares.sum(axis=1)
        means = shares @ points / totals[:, None]
        gaps = points - means[:, None]
        covariances = (gaps * shares[..., None]).transpose(0, 2, 1) @ gaps / totals[:, None, None]
        covariances += RIDGE * np.eye(points.shape[1])
        mixture = Gaussians(means, covariances, totals / len(points))
        scores = mixture.scores(points).T
        shares = np.exp(scores - np.logaddexp(*scores)) + 1e-12  # so that no total is 0
    return mixture


def _has_two_modes(mixture: Gaussians, points: np.ndarray) -> bool:
    """Whether the mixture beats one Gaussian by enough, and its halves lie apart.

    The Bayesian information criterion asks for a gain in log likelihood of p ln(n) / 2. A second
    Gaussian's mean, covariance and share make p = (d + 1)(d + 2) / 2. The (n, d) points are
    sphered, so one Gaussian scores -n d / 2, without the constant that `scores` also leaves out.
    """
    count, size = points.shape
    gain = np.logaddexp(*mixture.scores(points).T).sum() + count * size / 2
    parameters = (size + 1) * (size + 2) / 2
    gap = mixture.means[1] - mixture.means[0]
    separation = np.sqrt(gap @ np.linalg.solve(mixture.covariances.mean(axis=0), gap))
    return bool(gain > parameters * np.log(count) / 2 and separation > LEAST_SEPARATION)
