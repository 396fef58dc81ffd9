"""Fitting projection pursuit to samples, with its groups and restraint from held-out pixels."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..classify.gaussian import Gaussians
from ..folds import near_folds
from ..monitor import Monitor
from ..numerics.calibration import brier_losses, fit_sharpness
from ..numerics.covariance import POOLING, check_invertible, shrunk
from ..numerics.geometry import spreads, total_spreads
from ..numerics.projection import Projection
from ..numerics.statistics import ClassStatistics, class_statistics
from ..options import Options
from ..samples import Samples
from .grouping import (
    STARTING_GROUPS,
    HeldOutDistance,
    equal_groups,
    find_groups,
    gap_edges,
    membership,
    unlike_edges,
)
from .pursuit import BhattacharyyaIndex, EntropyIndex, Index, pursue

MOST_GROUPS = 28
# The first is kept unless another does clearly better on held-out pixels.
PENALTIES = (0.5, 0.02)
STEPS, UNRESTRAINED_STEPS = 15, 60
# Powers that stand for the minimum. The softer one spreads the effort over all the hard pairs.
SOFT_MINIMUM, HARD_MINIMUM = -1, -20
HELD_OUT_PIXELS = 2000
# As a share of a band's variance. Below it, estimates of noise differ mostly by chance.
LEAST_NOISE = 0.003
# Each step inverts a matrix for every pair of classes, unless they share a covariance.
MOST_OWN_COVARIANCES = 24


def fit_pursuit(
    samples: Samples, options: Options, monitor: Monitor
) -> tuple[Projection, tuple[int, ...], str]:
    """The projection, the edges of its groups, and a sentence on how it was restrained."""
    shared = options.covariance == "pooled" or (
        options.covariance != "sample" and samples.n_classes > MOST_OWN_COVARIANCES
    )
    statistics = class_statistics(samples.spectra, samples.labels, monitor, shared)
    n_bands = statistics.means.shape[1]
    few = samples.thinned(HELD_OUT_PIXELS)
    runs, scale = gap_edges(n_bands, samples.wavelengths), np.ones(n_bands)
    if options.covariance != "sample":  # the papers take the bands as they are
        runs = tuple(sorted({*runs, *unlike_edges(statistics)}))
        scale, centre = _band_scales(statistics), statistics.means.mean(axis=0)
        few = replace(few, spectra=(few.spectra - centre) / scale)
        statistics = statistics.rescaled(centre, scale)
    if options.n_groups:
        edges = equal_groups(n_bands, min(options.n_groups, n_bands))
    else:
        edges = _held_out_groups(few, statistics, runs, options, monitor)
    if options.index == "entropy":
        index: Index = EntropyIndex(few.spectra)
        penalty, how = 0.0, "for the least normal projection"
    elif options.covariance == "sample":
        averages = statistics.projected(Projection.linear(membership(edges)))
        check_invertible(averages, samples.class_names)
        power = 1 if options.index == "average" else HARD_MINIMUM
        index = BhattacharyyaIndex(statistics.means, statistics.covariances, power)
        penalty, how = 0.0, "without restraint, as in the papers"
    else:
        index = _restrained_index(statistics, options)
        penalty = _held_out_penalty(few, edges, options, monitor)
        how = f"with a pull of {penalty:g} towards plain averages, which held-out pixels support"
    steps = UNRESTRAINED_STEPS if options.covariance == "sample" else STEPS
    weights = pursue(index, edges, penalty, steps, monitor) / scale[:, None]
    return Projection.linear(weights / np.abs(weights).sum(axis=0)), edges, how


def _band_scales(statistics: ClassStatistics) -> np.ndarray:
    """(bands,) a unit for each band that does not depend on the one it came in.

    It is the band's spread times its share of noise, which is what its two neighbours cannot
    explain of it. A plain average then weighs bands by their inverse noise, which is the best
    estimate of a common signal, and all but ignores those at the edge of a water absorption.
    """
    total = total_spreads(statistics)
    if len(total) < 3:
        return total
    standard = statistics.pooled / np.outer(total, total)
    triples = np.clip(np.arange(len(total)), 1, len(total) - 2)[:, None] + (-1, 0, 1)
    blocks = standard[triples[:, :, None], triples[:, None]] + 1e-5 * np.eye(3)
    own = np.arange(len(total)) - triples[:, 0]
    noise = 1 / np.linalg.inv(blocks)[np.arange(len(total)), own, own]
    return total * (noise + LEAST_NOISE)


def _noise(statistics: ClassStatistics) -> np.ndarray:
    """White noise as strong as a typical band's own, which second differences lay bare."""
    variances = spreads(statistics) ** 2
    rough = np.diff(np.diff(statistics.pooled, 2, axis=0), 2, axis=1).diagonal() / 6
    level = np.median(rough) if len(rough) else 0
    return max(level, 1e-8 * variances.mean()) * np.eye(len(variances))


def _restrained_index(statistics: ClassStatistics, options: Options) -> BhattacharyyaIndex:
    covariances = statistics.covariances
    if len(covariances) > 1:
        covariances = shrunk(statistics, POOLING * statistics.means.shape[1]).covariances
    power = 1 if options.index == "average" else SOFT_MINIMUM
    return BhattacharyyaIndex(statistics.means, covariances + _noise(statistics), power)


def _held_out_groups(
    samples: Samples,
    statistics: ClassStatistics,
    runs: tuple[int, ...],
    options: Options,
    monitor: Monitor,
) -> tuple[int, ...]:
    if options.covariance == "sample":
        most = min(MOST_GROUPS, int(statistics.counts.min()) - 1)
    else:
        most = max(MOST_GROUPS, len(runs) - 2 + STARTING_GROUPS)
    one, other = statistics.means.copy(), statistics.means.copy()
    for half, fold in zip((one, other), near_folds(samples, options.seed, 2)):
        for label in np.unique(labels := samples.labels[fold.test]):
            half[label] = samples.spectra[fold.test[labels == label]].mean(axis=0, dtype=float)
    merit = HeldOutDistance((one, other), statistics.pooled + _noise(statistics))
    return find_groups(merit, runs, most, monitor)


def _held_out_penalty(
    samples: Samples, edges: tuple[int, ...], options: Options, monitor: Monitor
) -> float:
    """Try each penalty with a linear classifier, on pixels that the pursuit has not seen."""
    folds = near_folds(samples, options.seed, 2)
    if not folds:
        return PENALTIES[0]
    scores: list[list[np.ndarray]] = [[] for _ in PENALTIES]
    equal = np.full(samples.n_classes, 1 / samples.n_classes)
    for train, test in folds:
        statistics = class_statistics(samples.spectra[train], samples.labels[train], shared=True)
        index = _restrained_index(statistics, options)
        for found, penalty in zip(scores, PENALTIES):
            matrix = pursue(index, edges, penalty, STEPS, monitor)
            linear = Gaussians(index.means @ matrix, matrix.T @ index.covariances @ matrix, equal)
            found.append(linear.scores(samples.spectra[test] @ matrix))
    tested = np.concatenate([fold.test for fold in folds])
    labels = samples.labels[tested]
    losses = np.array([
        brier_losses(each * fit_sharpness(each, labels), labels) for each in map(np.vstack, scores)
    ])  # fmt: skip
    gains = losses[0] - losses
    # Pixels of one polygon err together, so the groups are the independent trials.
    doubt = gains.std(axis=1) / np.sqrt(len(np.unique(samples.group_ids[tested])))
    return PENALTIES[int((gains.mean(axis=1) - 2 * doubt).argmax())]
