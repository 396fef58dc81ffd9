"""The default classifier: an average of a few unlike models.

Kernels follow any boundary, but only between the samples. Densities are stiff, but hold far from
them. Held-out scores of a few polygons are too noisy to choose between such models, and the
average of their log scores does better than any. The constants are round values on a plateau:
docs/reference/accuracy.md says how they were chosen.
"""

from __future__ import annotations

import numpy as np

from ..classify.decision import Decision
from ..classify.gaussian import Gaussians
from ..model import Density, Member
from ..monitor import Monitor
from ..numerics.covariance import estimate
from ..numerics.geometry import ROUNDING
from ..numerics.projection import Projection
from ..reduce.condensing import Imitation
from ..reduce.discriminant import discriminant_features
from ..reduce.kernel import SPECTRAL, Kernel, Regression, class_metric, kernel_regression
from ..samples import Samples
from ..spatial.views import SMOOTHED, SPECTRUM, TEXTURE, TEXTURED
from .ground import Ground

# Smoothing follows, so fewer landmarks will do than for lone spectra.
WITH_TEXTURE = Kernel(8.0, 0.03, 256)
# Smoothed features have little noise left, so they can be followed closely.
CLOSE = Kernel(32.0, 0.001, 288)
# With texture a class gets this many landmarks. Smoothed, a sample is about one spectrum, and gets
# this many.
PER_CLASS, PER_SAMPLE, FEWEST_LANDMARKS = 24, 9, 96
# A kernel is then condensed to the landmarks that matter: at most these, or this many a class.
MOST_KEPT, KEPT_PER_CLASS = {TEXTURED: 96, SMOOTHED: 128}, 3
# What that may change of its squared scores, at full weight: by landmarks, and by axes. Three
# times as much loses accuracy on farmland.
LANDMARK_TOLERANCE, AXIS_TOLERANCE = 0.002, 0.001
# The ground around the samples has the edges that they lack. It counts this much beside them.
GROUND_WEIGHT = 0.3
# A kernel's log score is this many times its estimate of the class indicator.
SHARPNESS, SMOOTHED_SHARPNESS = 2.0, 8.0
# The weights of the spectrum's density and of the texture's.
DENSITY_WEIGHT, TEXTURE_WEIGHT = 0.25, 0.15
# A density takes the first of these numbers of axes that holds this share of what the last tells
# of the classes. Axes cost time and add noise, but a lone band of heights may lie in a late one.
DENSITY_AXES, SEPARATION_SHARE = (8, 12, 16), 2 / 3
# The odds of the smoothed view where its held-out error equals the textured one's. They are low
# because samples lie inside objects, where smoothing cannot do its harm.
SMOOTHED_ODDS = 0.15
# Held-out errors below this are all as good as none, and above that of guessing all as bad.
NEGLIGIBLE_ERROR, WORST_ERROR = 0.03, 1.0
# With a smaller share, the smoothed view changes next to nothing, and is not worth its time.
LEAST_SHARE = 0.05


def fit_average(
    samples: Samples,
    ground: Ground | None,
    smooths_features: bool,
    in_fold: bool,
    priors: np.ndarray,
    monitor: Monitor,
) -> tuple[tuple[Member, ...], tuple[Density, ...]]:
    """The members and densities, for samples whose spectra are preprocessed features.

    With `ground`, the kernel on spectra has no weight in the map: it serves lone spectra. A fold
    maps too little to repay condensing, and takes half the landmarks instead.
    """
    is_quick = in_fold and ground is not None

    def regression(seen: Samples, kernel: Kernel, wanted: int) -> Regression:
        monitor.check()
        count = int(np.clip(wanted, FEWEST_LANDMARKS, kernel.n_landmarks))
        return kernel_regression(
            seen, kernel._replace(n_landmarks=count // 2 if is_quick else count)
        )

    by_classes = samples.n_classes * PER_CLASS
    spectral = regression(samples, SPECTRAL, by_classes if is_quick else SPECTRAL.n_landmarks)
    sharpness = SHARPNESS * _trust(spectral.error)
    # With one pixel a class, chance differences of texture would count as much as the spectrum.
    if ground is None or samples.counts.max() < 2:
        member = _member(SPECTRUM, spectral, samples, priors, sharpness, 1.0)
        return (member,), (fit_density(SPECTRUM, samples, DENSITY_WEIGHT),)

    textured = regression(ground.seen_as(TEXTURED), WITH_TEXTURE, by_classes)
    trust, share = _trust(textured.error), 0.0
    kernels = {TEXTURED: (textured, SHARPNESS * trust)}
    if smooths_features:
        by_samples = len(np.unique(samples.sample_ids)) * PER_SAMPLE
        smoothed = regression(ground.seen_as(SMOOTHED), CLOSE, by_samples)
        if share := _smoothed_share(textured.error, smoothed.error):
            kernels[SMOOTHED] = smoothed, SMOOTHED_SHARPNESS
    members = [_member(SPECTRUM, spectral, samples, priors, sharpness, 0.0)]
    for (view, (found, sharpness)), weight in zip(kernels.items(), (1 - share, share)):
        monitor.check()
        kept = found if in_fold else _condensed(found, ground, view, weight)
        members.append(_member(view, kept, samples, priors, sharpness, weight))
    densities = (
        fit_density(SPECTRUM, samples, DENSITY_WEIGHT * trust * (1 - share)),
        fit_density(TEXTURE, ground.seen_as(TEXTURE), TEXTURE_WEIGHT * trust * (1 - share)),
    )
    return tuple(members), densities


def fit_density(view: str, samples: Samples, weight: float) -> Density:
    """Shrunk class covariances along the axes that best tell the classes apart."""
    axes = class_metric(samples.spectra, samples.labels).first(DENSITY_AXES[-1])
    # With a repeated band, or very few pixels, the last axes hold nothing but rounding error.
    variances = axes(samples.spectra).var(axis=0)
    axes = axes.first(max(int(np.count_nonzero(variances > ROUNDING * variances[0])), 1))
    axes = axes.first(_enough_axes(axes(samples.spectra), samples.labels))
    found = estimate(axes(samples.spectra), samples.labels, "auto", ())
    equal = np.full(samples.n_classes, 1 / samples.n_classes)
    return Density(view, axes, Gaussians(found.means, found.covariances, equal), weight)


def _enough_axes(features: np.ndarray, labels: np.ndarray) -> int:
    """By the sum of Fisher's ratios of variance between classes to variance within them."""
    whole = estimate(features, labels, "pooled", ())
    sums = np.array([discriminant_features(whole.first(count))[1].sum() for count in DENSITY_AXES])
    return DENSITY_AXES[int(np.argmax(sums >= SEPARATION_SHARE * sums[-1]))]


def _condensed(found: Regression, ground: Ground, view: str, weight: float) -> Regression:
    """The less weight a kernel has in the average, the more roughly it may be imitated."""
    samples, around = ground.seen_as(view), ground.unlabelled(view)
    weights = np.r_[
        samples.weights / samples.weights.mean(),
        np.full(len(around), GROUND_WEIGHT * len(samples) / len(around)),
    ]
    imitation = Imitation.of(found.step, found.ridge, np.vstack([samples.spectra, around]), weights)
    most = max(MOST_KEPT[view], KEPT_PER_CLASS * samples.n_classes)
    step = imitation.with_fewer_landmarks(LANDMARK_TOLERANCE / weight, most)
    return found._replace(step=imitation.with_fewer_axes(step, AXIS_TOLERANCE / weight))


def _trust(error: float) -> float:
    """A factor on scores: where held-out samples are easily told apart, priors must not overrule.

    The log density of a Gaussian goes with the inverse of its variance, and so does this.
    """
    return float(np.fmax(1 / (SHARPNESS * (error + NEGLIGIBLE_ERROR)), 1))


def _smoothed_share(textured_error: float, smoothed_error: float) -> float:
    """Each view weighs the inverse square of its error on samples that it has not seen."""
    errors = np.minimum([textured_error, smoothed_error], WORST_ERROR) + NEGLIGIBLE_ERROR
    ratio = errors[0] / errors[1]
    odds = SMOOTHED_ODDS * ratio**2
    share = odds / (1 + odds)
    return float(share) if share >= LEAST_SHARE else 0.0  # NaN too


def _member(
    view: str,
    found: Regression,
    samples: Samples,
    priors: np.ndarray,
    sharpness: float,
    weight: float,
) -> Member:
    """Discriminant axes of the kernel's scores, and maximum likelihood along them.

    Each class is a round Gaussian about its own indicator, so its log score is `sharpness` times
    its estimate, whatever the axes. Fitted covariances would take the pixels of one polygon for
    independent evidence.
    """
    n_classes = samples.n_classes
    axes = discriminant_features(estimate(found.left_out, samples.labels, "pooled", ()))[0]
    # Scores sum to 0, and so do these axes. They are complete even where two classes coincide.
    spanning = np.hstack([np.ones((n_classes, 1)), axes.matrix, np.eye(n_classes)])
    axes = Projection.linear(np.linalg.qr(spanning)[0][:, 1:])
    means = axes(np.eye(n_classes))
    gaussians = Gaussians(means, np.eye(n_classes - 1)[None] / sharpness, priors)
    return Member(view, found.step.then(axes), Decision(gaussians, np.arange(n_classes)), weight)
