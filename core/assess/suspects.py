"""Finding training samples that carry a grossly wrong class."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..classify.gaussian import Gaussians
from ..folds import Fold, near_folds
from ..monitor import SILENT, Monitor
from ..numerics.covariance import shrunk
from ..numerics.statistics import class_statistics
from ..options import Options
from ..reduce.preprocessing import preprocess
from ..samples import Samples
from .accuracy import ratio

# With fewer, a verdict on a class of a few polygons turns on which of them are left out together.
N_FOLDS = 10
# In successive rounds, the pixels that the common covariance counts as in each class's own.
SHRINKAGE = (np.inf, 200, 200)
# Student's t has heavy tails, so that an unusual sample is not thereby a wrong one. Its degrees
# of freedom and dimensions add up to this, so that the limits below suit any number of bands.
FREEDOM_AND_DIMENSIONS = 32
# Log likelihood ratios, per pixel, of another class to a sample's own: that keep it out of the
# next round's training, and that make it a suspect.
DOUBTFUL, GROSS = 6, 8
# A class is unlike another if its median sample prefers it to the other by UNLIKE. Few bands give
# smaller ratios, so GROSS will do if that is also STEADY standard deviations of its samples.
# All of these limits are our own, set with errors planted in several scenes.
UNLIKE, STEADY = 20, 4
DEVIATIONS_PER_MAD = 1.4826  # for a normal distribution


class Verdicts(NamedTuple):
    """One entry for each id in `sample_ids`, from models trained without that sample.

    agreement : the share of its pixels given its own class.
    looks_like : the class given to most of its pixels.
    evidence : the log likelihood ratio, per pixel, to its own class from the likeliest of
        those that are unlike it; 0 if none is likelier.

    They are NaN, -1 and NaN where the class has no other sample to learn from.
    """

    sample_ids: np.ndarray
    agreement: np.ndarray
    looks_like: np.ndarray
    evidence: np.ndarray

    @property
    def suspect(self) -> np.ndarray:
        return (self.evidence * (1 - self.agreement) > GROSS) & (self.agreement < 0.5)


def check_samples(samples: Samples, seed: int = 0, monitor: Monitor = SILENT) -> Verdicts:
    """Judge each polygon, line or point by cross-validation.

    Wrong samples in one class vouch for each other, so the first round learns only from the
    typical half of each class, and later rounds from all that the round before did not doubt.
    """
    # Plain band averages, since a wrong label would bend a supervised reduction.
    averaging = preprocess(samples, Options(preprocess="average"), monitor)
    values = averaging.projection(samples.spectra)
    ids, first, owners = np.unique(samples.sample_ids, return_index=True, return_inverse=True)
    labels, folds = samples.labels[first], near_folds(samples, seed, N_FOLDS)

    trusted = _typical_half(_means(values, owners, len(ids)), labels)
    for shrinkage in SHRINKAGE:
        scores, tested = _held_out_scores(
            values, samples, folds, trusted[owners], shrinkage, monitor
        )
        likelihoods = _means(scores, owners[tested], len(ids))
        ratios = likelihoods - likelihoods[np.arange(len(ids)), labels, None]
        trusted = ~(ratios.max(axis=1) > DOUBTFUL)

    evidence = (ratios * _unlike(ratios, labels)[labels]).max(axis=1) + 0.0  # never -0
    winners = scores.argmax(axis=1)[:, None] == np.arange(samples.n_classes)
    votes = _means(winners, owners[tested], len(ids))
    looks_like = np.where(np.isnan(evidence), -1, votes.argmax(axis=1))
    return Verdicts(ids, votes[np.arange(len(ids)), labels], looks_like, evidence)


def _means(values: np.ndarray, owners: np.ndarray, count: int) -> np.ndarray:
    """The mean row of each of `count` owners; NaN for one that has no rows."""
    sums = np.column_stack([np.bincount(owners, column, count) for column in values.T])
    return ratio(sums, np.bincount(owners, minlength=count)[:, None])


def _typical_half(means: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """True for the samples that lie nearest to the median of their class."""
    spread = means.std(axis=0)
    standard = means / np.where(spread, spread, 1)
    typical = np.empty(len(labels), bool)
    for label in np.unique(labels):
        own = standard[labels == label]
        gaps = np.linalg.norm(own - np.median(own, axis=0), axis=1)
        typical[labels == label] = gaps <= np.median(gaps) * (1 + 1e-9)  # two samples tie
    return typical


def _unlike(ratios: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(classes, classes): whether samples of the column's class seldom resemble the row's."""
    unlike = np.ones((ratios.shape[1],) * 2, bool)
    judged = ~np.isnan(ratios[:, 0])
    for label in np.unique(labels[judged]):
        preferences = -ratios[judged & (labels == label)]
        usual = np.median(preferences, axis=0)
        spread = DEVIATIONS_PER_MAD * np.median(np.abs(preferences - usual), axis=0)
        unlike[:, label] = usual > np.clip(STEADY * spread, GROSS, UNLIKE)
    return unlike


def _held_out_scores(
    values: np.ndarray,
    samples: Samples,
    folds: list[Fold],
    trusted: np.ndarray,
    shrinkage: float,
    monitor: Monitor,
) -> tuple[np.ndarray, np.ndarray]:
    """Log densities (tested pixels, classes), and the indices of those pixels."""
    scores, tested = [np.empty((0, samples.n_classes))], [np.empty(0, int)]
    for train, test in folds:
        monitor.check()
        # Folds cut a class's only sample in two, and its halves prove nothing about its label.
        test = test[~np.isin(samples.sample_ids[test], samples.sample_ids[train])]
        labels = samples.labels[train]
        train = train[trusted[train] | ~np.isin(labels, labels[trusted[train]])]
        found = shrunk(class_statistics(values[train], samples.labels[train]), shrinkage)
        densities = Gaussians(found.means, found.covariances, np.ones(samples.n_classes))
        freedom = FREEDOM_AND_DIMENSIONS - values.shape[1]
        tails = np.log1p(densities.distances(values[test]) / freedom)
        scores.append(densities.log_weights - FREEDOM_AND_DIMENSIONS / 2 * tails)
        tested.append(test)
    return np.vstack(scores), np.concatenate(tested)
