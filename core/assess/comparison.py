"""Held-out accuracy against number of features, for each way of making features."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..classify.gaussian import Gaussians
from ..folds import Fold
from ..methods import METHODS
from ..monitor import Monitor
from ..numerics.calibration import best_classes
from ..numerics.covariance import POOLING, shrunk
from ..numerics.projection import Projection
from ..numerics.statistics import class_statistics
from ..options import Options
from ..reduce.extraction import Extraction, statistics_of
from ..reduce.preprocessing import FEW_BANDS, preprocess
from ..reduce.selection import best_subsets
from ..samples import Samples, thinned, thinned_members
from .accuracy import Confusion

FEATURE_COUNTS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20)
# Hundreds of models are fitted, and the methods differ most where pixels are few.
TRAINING_PIXELS_PER_CLASS, TRAINING_PIXELS, FEWEST_PER_CLASS = 200, 1200, 50
# For validation samples, and for each fold.
TEST_PIXELS, FOLD_TEST_PIXELS = 10_000, 1000
# Past this product of bands and classes, DBFE of all bands takes longer than all the rest.
DBFE_SIZE = 4000


class Chain(NamedTuple):
    """A PREPROCESS and an EXTRACT option."""

    preprocess: str
    extract: str


EXTRACTIONS = tuple(name for name, method in METHODS["extract"].items() if method.short)
FOR_FEW_BANDS = (*(Chain("none", name) for name in EXTRACTIONS), Chain("pca", "none"))
FOR_MANY_BANDS = (
    *(Chain("ppp", name) for name in EXTRACTIONS),
    Chain("average", "da"),
    Chain("none", "da"),
    Chain("none", "dbfe"),
    Chain("pca", "none"),
)


class Trial(NamedTuple):
    """Pixels to learn from and pixels to test on, which may have further classes."""

    train: Samples
    test: Samples

    @classmethod
    def of(cls, train: Samples, test: Samples, fold: Fold | None = None) -> Trial:
        """A bounded number of the pixels of a fold, or of two whole sets."""
        learn, check = fold or Fold(np.arange(len(train)), np.arange(len(test)))
        kept = np.concatenate(thinned_members(train.labels[learn], pixels_per_class(train)))
        tested = thinned(check, FOLD_TEST_PIXELS if fold else TEST_PIXELS)
        return cls(train.take(np.sort(learn[kept])), test.take(tested))


class Score(NamedTuple):
    """One point of a curve, over all trials."""

    method: Chain
    n_features: int
    confusion: Confusion

    @property
    def settings(self) -> dict[str, Any]:
        """The options that make these features."""
        count = "n_groups" if self.method.extract == "none" else "n_features"
        return {**self.method._asdict(), count: self.n_features}


def pixels_per_class(samples: Samples) -> int:
    """The most training pixels that a class gives a trial."""
    fair = TRAINING_PIXELS // samples.n_classes
    return int(np.clip(fair, FEWEST_PER_CLASS, TRAINING_PIXELS_PER_CLASS))


def methods_for(samples: Samples) -> list[Chain]:
    n_bands = samples.spectra.shape[1]
    if n_bands <= FEW_BANDS:
        return list(FOR_FEW_BANDS)
    too_large = n_bands * samples.n_classes > DBFE_SIZE
    return [each for each in FOR_MANY_BANDS if not (too_large and each == ("none", "dbfe"))]


def run_trial(
    trial: Trial, methods: Sequence[Chain], seed: int, monitor: Monitor
) -> Iterator[Score]:
    """Fit each method with each number of features, and test it with per-pixel Gaussian ML."""
    reduced = {
        name: _preprocessed(trial, Options(preprocess=name, seed=seed), monitor)
        for name in dict.fromkeys(method.preprocess for method in methods)
    }
    for method in methods:
        train, test = reduced[method.preprocess]
        for extraction, counts in _extractions(train, method.extract, monitor):
            whole = class_statistics(extraction.features, extraction.labels)
            tested = extraction.step(test.spectra)
            for count in counts:
                monitor.check()
                found = shrunk(whole.first(count), POOLING * count)
                classifier = Gaussians(found.means, found.covariances, np.ones(train.n_classes))
                predicted = best_classes(classifier.scores(tested[:, :count]))
                yield Score(method, count, Confusion.of(test.labels, predicted, test.n_classes))


def pooled(trials: Sequence[Sequence[Score]]) -> list[Score]:
    """Add up the trials' scores, for the points that every trial reached."""
    points = defaultdict(list)
    for scores in trials:
        for method, count, confusion in scores:
            points[method, count].append(confusion.counts)
    return [
        Score(method, count, Confusion(np.sum(matrices, axis=0)))
        for (method, count), matrices in points.items()
        if len(matrices) == len(trials)
    ]


def _preprocessed(trial: Trial, options: Options, monitor: Monitor) -> Trial:
    step = preprocess(trial.train, options, monitor).projection
    return Trial(*(replace(part, spectra=step(part.spectra), wavelengths=None) for part in trial))


def _extractions(
    train: Samples, name: str, monitor: Monitor
) -> Iterator[tuple[Extraction, list[int]]]:
    """Fitted steps, and the numbers of their leading features to try."""
    if name == "select":  # the best n features need not be among the best n + 1
        size = train.spectra.shape[1]
        subsets = best_subsets(statistics_of(train, "auto", monitor), FEATURE_COUNTS[-1], monitor)
        for count in _counts_up_to(size):
            yield Extraction.of(Projection.linear(np.eye(size)[:, subsets[count]]), train), [count]
    else:
        largest = METHODS["extract"][name].extract(
            train, Options(n_features=FEATURE_COUNTS[-1]), monitor
        )
        yield largest, _counts_up_to(largest.step.n_outputs)


def _counts_up_to(most: int) -> list[int]:
    return sorted({min(count, most) for count in FEATURE_COUNTS})
