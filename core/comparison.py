"""Held-out accuracy against number of features, for each way of making features."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .accuracy import Confusion
from .folds import Fold
from .monitor import Monitor, Quiet
from .options import Options
from .preprocessing import preprocess
from .samples import Samples
from .thinning import thinned
from .training import fit

FEATURE_COUNTS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20)
# Hundreds of models are fitted, and the methods differ most where pixels are few.
TRAINING_PIXELS_PER_CLASS = 200
TEST_PIXELS = 10_000


class Method(NamedTuple):
    """A PREPROCESS and an EXTRACT option."""

    preprocess: str
    extract: str

    @property
    def is_nested(self) -> bool:
        """Whether its best n features are the first n of any larger set."""
        return self.extract not in ("kernel", "select")


EXTRACTIONS = ("kernel", "da", "dbfe", "nwfe", "select")
FOR_FEW_BANDS = (*(Method("none", name) for name in EXTRACTIONS), Method("pca", "none"))
FOR_MANY_BANDS = (
    *(Method("ppp", name) for name in EXTRACTIONS),
    Method("average", "da"),
    Method("none", "da"),
    Method("pca", "none"),
)
FEW_BANDS = 30


class Trial(NamedTuple):
    """Pixels to learn from and pixels to test on, which may have further classes."""

    train: Samples
    test: Samples

    @classmethod
    def of(cls, train: Samples, test: Samples, fold: Fold | None = None) -> Trial:
        """A bounded number of the pixels of a fold, or of two whole sets."""
        learn, check = fold or Fold(np.arange(len(train)), np.arange(len(test)))
        members = (learn[train.labels[learn] == label] for label in range(train.n_classes))
        learn = np.concatenate([thinned(own, TRAINING_PIXELS_PER_CLASS) for own in members])
        return cls(train.take(np.sort(learn)), test.take(thinned(check, TEST_PIXELS)))


class Score(NamedTuple):
    """One point of a curve, over all trials."""

    method: Method
    n_features: int
    confusion: Confusion


def methods_for(n_bands: int) -> tuple[Method, ...]:
    return FOR_MANY_BANDS if n_bands > FEW_BANDS else FOR_FEW_BANDS


def run_trial(
    trial: Trial, methods: Sequence[Method], seed: int, monitor: Monitor
) -> Iterator[Score]:
    """Fit each method with each number of features, and test it with per-pixel Gaussian ML."""
    train, test = trial
    monitor = Quiet(monitor)
    common = Options(preprocess="none", extract="none", priors="equal", spatial="none", seed=seed)
    reduced: dict[str, Trial] = {}
    for method in methods:
        if method.preprocess not in reduced:
            n_groups = min(FEATURE_COUNTS[-1], train.spectra.shape[1])
            options = replace(
                common, preprocess=method.preprocess, n_groups=n_groups * (method.extract == "none")
            )
            step = preprocess(train, options, monitor).projection
            reduced[method.preprocess] = Trial(*(_with(s, step(s.spectra)) for s in (train, test)))
        options = replace(common, extract=method.extract)
        for count, predicted in _curve(reduced[method.preprocess], method, options, monitor):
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


def _curve(
    trial: Trial, method: Method, options: Options, monitor: Monitor
) -> Iterator[tuple[int, np.ndarray]]:
    """Each number of features that the method can give, with the classes then predicted."""
    train, test = trial
    most = min(FEATURE_COUNTS[-1], train.spectra.shape[1])
    if method.extract == "kernel":
        most = min(FEATURE_COUNTS[-1], train.n_classes - 1)
    if method.is_nested:
        model = fit(train, replace(options, n_features=most), None, monitor)
        train, test = (_with(part, model.transform(part.spectra)) for part in trial)
        most, options = min(most, model.n_features), replace(options, extract="none")
    for count in sorted({min(count, most) for count in FEATURE_COUNTS}):
        monitor.check()
        kept = slice(count if method.is_nested else None)
        few = _with(train, train.spectra[:, kept])
        model = fit(few, replace(options, n_features=count), None, monitor)
        yield count, model.predict(test.spectra[:, kept])


def _with(samples: Samples, features: np.ndarray) -> Samples:
    return replace(samples, spectra=features, wavelengths=None)
