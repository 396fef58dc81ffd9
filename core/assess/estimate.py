"""The accuracy of a map over its own ground, estimated without reference data.

Held-out samples alone flatter: they are drawn inside objects, where pixels are pure. So they serve
to calibrate the model's probabilities, and the estimate is the mean of those over the map, edges
and mixtures included.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..classify.density import Novelty
from ..folds import N_FOLDS
from ..model import Evidence, Model
from ..numerics.calibration import fit_sharpness, softmax
from ..options import Options
from ..samples import Samples
from .accuracy import Confusion

# The default's scores are about calibrated as they stand. That counts as this many samples: from
# 10 to 20 did alike on the scenes of docs/reference/accuracy.md.
PRIOR_SAMPLES = 20
# The folds learn from fewer pixels than the model, and errors fall as the root of that number.
GAIN = (N_FOLDS / (N_FOLDS - 1)) ** 0.5
# The range spans this many each way, which is 80% of a normal law.
STANDARD_ERRORS = 1.28
# No number of samples removes this standard error, which is what remained on those scenes. It
# stands for mixed pixels, and for what the classes mean to whoever checks the map.
IRREDUCIBLE = 0.06


class HeldOut(NamedTuple):
    """For each of `samples[indices]`, what a model that had not seen it made of it.

    mapped : as that model's map has it.
    pixel_scores : (pixels, classes) the log scores of its spectrum alone.
    gaps : (pixels,) its distance in pixels from that model's training, if it lies in a scene.
    """

    indices: np.ndarray
    mapped: Evidence
    pixel_scores: np.ndarray
    gaps: np.ndarray | None

    def weights(self, samples: Samples) -> np.ndarray:
        """Classes keep their shares, and within one a sample weighs the root of its pixels."""
        tested = samples.take(self.indices)
        weights = tested.weights * samples.shares[tested.labels]
        return weights / weights.sum()

    def right(self, samples: Samples) -> np.ndarray:
        return self.mapped.classes == samples.labels[self.indices]

    def n_groups(self, samples: Samples) -> int:
        return len(np.unique(samples.group_ids[self.indices]))

    def sharpness(self, scores: np.ndarray, samples: Samples, plan: Options) -> float:
        """The factor that calibrates scores like these, which are for the held-out pixels."""
        fitted = fit_sharpness(scores, samples.labels[self.indices], self.weights(samples))
        n_groups = self.n_groups(samples)
        return float(GAIN * fitted ** (n_groups / (n_groups + _prior_samples(plan))))


class MapSample(NamedTuple):
    """Pixels from all over a map. `gaps` are their distances in pixels from the samples."""

    evidence: Evidence
    gaps: np.ndarray

    def known(self, novelty: Novelty | None) -> np.ndarray:
        """(pixels,) the probability that each is of some class."""
        if novelty is None or self.evidence.distances is None:
            return np.ones(len(self.gaps))
        return novelty.known(novelty.strangeness(self.evidence.distances))


class Falloff(NamedTuple):
    """The accuracy of held-out pixels within `gap` pixels of their training, and beyond."""

    gap: float
    nearer: float
    farther: float


class Estimate(NamedTuple):
    """confusion : the expected shares of the ground that is like some class. They sum to 1.

    low, high : the range in which the accuracy of the whole map probably lies.
    unlike : the share of the map that is like no class.
    held_out : the accuracy of the held-out pixels themselves, which come from `n_groups`.
    map_gap : the median distance, in pixels, from the map's pixels to the samples.
    """

    confusion: Confusion
    low: float
    high: float
    unlike: float
    held_out: float
    n_groups: int
    falloff: Falloff | None
    map_gap: float


def estimate_accuracy(
    model: Model, samples: Samples, held: HeldOut, seen: MapSample, areas: np.ndarray | None = None
) -> Estimate:
    """`seen` is what `model` makes of its map, and `held` what its folds made of the samples.

    areas : (classes + 1,) the pixels of the whole map, with unclassified last, if it has been
        made. Each mapped class then weighs by its true size, as a stratum does.
    """
    known = seen.known(model.novelty).astype(np.float64) + 1e-12
    sharpness = held.sharpness(held.mapped.scores, samples, model.options)
    # Rows are the mapped classes, and the last is unclassified.
    rows = np.where(seen.evidence.classes < 0, model.n_classes, seen.evidence.classes)
    stands_for = np.ones(len(rows)) if areas is None else areas[rows] / np.bincount(rows)[rows]
    shares = softmax(seen.evidence.scores.astype(np.float64) * sharpness)
    shares *= (known * stands_for)[:, None]
    expected = np.array([np.bincount(rows, each, model.n_classes + 1) for each in shares.T]).T
    weights, right = held.weights(samples), held.right(samples)
    if model.options.spatial == "echo":
        expected = _with_fewer_errors(expected, _gain_of_fields(held, weights, right, sharpness))
    confusion = Confusion(expected / expected.sum())

    held_out, unlike = float(weights @ right), float(1 - np.average(known, weights=stands_for))
    # Pixels of one group err together. This is Kish's count of what the groups are worth.
    groups = np.unique(samples.group_ids[held.indices], return_inverse=True)[1]
    n_trials = 1 / np.square(np.bincount(groups, weights)).sum() + _prior_samples(model.options)
    low, high = _range(confusion.overall_accuracy, held_out, unlike, n_trials)
    # The folds know nothing of THRESHOLD, but what it rejects of the classes cannot be right.
    high = min(high, 1 - float(confusion.unclassified.sum()))
    return Estimate(
        confusion, low, high, unlike, held_out, held.n_groups(samples),
        _by_distance(held, weights, right), float(np.median(seen.gaps)),
    )  # fmt: skip


def measured_range(right: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """Wilson's interval for the share of validation pixels that are right, by their groups."""
    sizes = np.unique(groups, return_counts=True)[1].astype(float)
    n_trials = sizes.sum() ** 2 / np.square(sizes).sum()  # Kish's count
    share, spread = right.mean(), STANDARD_ERRORS**2 / n_trials
    margin = np.sqrt(spread * share * (1 - share) + spread**2 / 4)
    low, high = np.clip((share + spread / 2 + np.array([-margin, margin])) / (1 + spread), 0, 1)
    return float(low), float(high)


def _prior_samples(plan: Options) -> int:
    return PRIOR_SAMPLES if plan.extract == "auto" else 0


def _range(accuracy: float, held_out: float, unlike: float, n_trials: float) -> tuple[float, float]:
    """At best the map is as pure as the samples. At worst, what is unlike them is all wrong."""

    def sampling_error(share: float) -> float:
        """With one imagined success and one failure, so that 100% is not certain."""
        return ((share * (1 - share) * n_trials + 1) / (n_trials + 2) / n_trials) ** 0.5

    margin = STANDARD_ERRORS * np.hypot(sampling_error(accuracy), IRREDUCIBLE)
    low = accuracy - np.hypot(margin, unlike * accuracy)
    high = max(accuracy + margin, held_out + STANDARD_ERRORS * sampling_error(held_out))
    return float(max(low, 0)), float(min(high, 1))


def _by_distance(held: HeldOut, weights: np.ndarray, right: np.ndarray) -> Falloff | None:
    """The held-out pixels are cut into a nearer and a farther half."""
    if held.gaps is None:
        return None
    middle = float(np.median(held.gaps))
    if not (far := held.gaps > middle).any():
        return None
    nearer, farther = (
        float(np.average(right[half], weights=weights[half])) for half in (~far, far)
    )
    return Falloff(middle, nearer, farther)


def _gain_of_fields(
    held: HeldOut, weights: np.ndarray, right: np.ndarray, sharpness: float
) -> float:
    """ECHO's errors as a share of those that its pixels' own probabilities foretell.

    One point is added to both, so that the share tends to 1 where there are no errors.
    """
    probabilities = softmax(held.mapped.scores * sharpness)
    foretold = 1 - probabilities[np.arange(len(right)), held.mapped.classes.clip(0)]
    return float(min((weights @ ~right + 0.01) / (weights @ foretold + 0.01), 1))


def _with_fewer_errors(expected: np.ndarray, factor: float) -> np.ndarray:
    """Each mapped class keeps its area, and `factor` of its errors."""
    fewer = expected.copy()
    fewer[:-1] = factor * expected[:-1] + (1 - factor) * np.diag(expected[:-1].sum(axis=1))
    return fewer
