"""The one classifier that the user's options describe: an extraction, then Gaussians."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .. import lazy_scipy as scipy
from ..classify.decision import Decision
from ..classify.enhancement import enhance
from ..classify.gaussian import Gaussians
from ..classify.subclasses import split_classes
from ..methods import method_of
from ..model import Member
from ..monitor import Monitor
from ..numerics.covariance import estimate
from ..numerics.geometry import spreads
from ..numerics.statistics import ClassStatistics
from ..options import Options
from ..samples import Samples
from ..spatial.views import SPECTRUM

# With priors left to `auto`, likelihoods meet them at this power. Pixels of one sample are much
# alike, so Gaussians fitted to them are about twice as sure as held-out samples bear out.
TEMPERING = 0.5


def fit_single(
    samples: Samples,
    plan: Options,
    priors: np.ndarray,
    unlabelled: np.ndarray | None,
    monitor: Monitor,
) -> tuple[Member, tuple[int, ...]]:
    """The classifier, and the features that it selected, if that is its way.

    The samples' spectra are preprocessed features, and so are the `unlabelled` ones of ENHANCE.
    """
    owners = np.arange(samples.n_classes)
    if plan.subclasses:
        samples, owners = _subclasses(samples, plan.seed, monitor)
    extraction = method_of(plan, "extract").extract(samples, plan, monitor)
    covariance = "pooled" if plan.classifier == "min_distance" else plan.covariance
    features, labels = extraction.features, extraction.labels
    statistics = estimate(features, labels, covariance, samples.class_names, monitor)
    if unlabelled is not None and len(unlabelled):
        statistics = enhance(statistics, features, labels, extraction.step(unlabelled), monitor)
    # Subclasses share their class's prior by their sizes.
    shared = priors[owners] * samples.counts / np.bincount(owners, samples.counts)[owners]
    tempering = TEMPERING if plan.priors == "auto" else 1.0
    cuts = None
    if plan.threshold and plan.covariance == "sample":  # the papers' chi-square quantile
        cuts = np.full(len(owners), scipy.special.chdtri(features.shape[1], plan.threshold / 100))
    decision = Decision(_gaussians(statistics, plan, shared), owners, tempering, cuts)
    return Member(SPECTRUM, extraction.step, decision, 1.0), extraction.selected


def _subclasses(samples: Samples, seed: int, monitor: Monitor) -> tuple[Samples, np.ndarray]:
    """The samples with subclasses for classes, and the class that owns each."""
    labels, owners = split_classes(samples.spectra, samples.labels, seed, monitor)
    order = owners.argsort(kind="stable")
    names = tuple(samples.class_names[owner] for owner in owners[order])
    stands_for = np.broadcast_to(samples.stands_for, samples.n_classes)[owners[order]]
    labels = order.argsort()[labels]
    return replace(samples, labels=labels, class_names=names, stands_for=stands_for), owners[order]


def _gaussians(statistics: ClassStatistics, plan: Options, priors: np.ndarray) -> Gaussians:
    """Each classifier is Gaussian ML with something held equal between the classes."""
    means, covariances = statistics.means, statistics.covariances
    if plan.classifier == "min_distance":
        covariances = np.mean(spreads(statistics) ** 2) * np.eye(means.shape[1])[None]
    elif plan.classifier == "zero_mean_ml":
        means = np.tile(means.mean(axis=0), (len(means), 1))
    elif plan.covariance == "pooled":
        covariances = np.average(covariances, axis=0, weights=statistics.counts)[None]
    return Gaussians(means, covariances, priors)
