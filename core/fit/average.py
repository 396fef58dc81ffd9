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
from ..reduce.discriminant import discriminant_features
from ..reduce.kernel import SPECTRAL, Kernel, Regression, class_metric, kernel_regression
from ..samples import Samples
from ..spatial.views import SMOOTHED, SPECTRUM, TEXTURED
from .ground import Ground

# Smoothing follows, so fewer landmarks will do than for lone spectra.
WITH_TEXTURE = Kernel(8.0, 0.03, 128)
# Smoothed features have little noise left, so they can be followed closely.
CLOSE = Kernel(32.0, 0.001, 256)
# Landmarks are most of the cost of a map. With texture a class needs this many; smoothed, a sample
# is about one spectrum, and needs this many. Two thirds as many lose accuracy.
PER_CLASS, PER_SAMPLE, FEWEST_LANDMARKS = 12, 6, 48
# A kernel's log score is this many times its estimate of the class indicator.
SHARPNESS, SMOOTHED_SHARPNESS = 2.0, 8.0
# The weight of the densities together, and the part of it that goes to the one with texture.
DENSITY_WEIGHT, TEXTURED_PART = 0.25, 2 / 3
DENSITY_AXES = 12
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
    needs it only to calibrate those, and makes it small.
    """
    spectral = kernel_regression(
        samples, _sized(SPECTRAL, samples.n_classes * PER_CLASS) if ground and in_fold else SPECTRAL
    )
    sharpness = SHARPNESS * _trust(spectral.error)
    # With one pixel a class, chance differences of texture would count as much as the spectrum.
    if ground is None or samples.counts.max() < 2:
        member = _member(SPECTRUM, spectral, samples, priors, sharpness, 1.0)
        return (member,), (fit_density(SPECTRUM, samples, DENSITY_WEIGHT),)

    monitor.check()
    with_texture = ground.seen_as(TEXTURED)
    textured = kernel_regression(with_texture, _sized(WITH_TEXTURE, samples.n_classes * PER_CLASS))
    of_smoothed, share = [], 0.0
    if smooths_features:
        monitor.check()
        n_samples = len(np.unique(samples.sample_ids))
        smoothed = kernel_regression(
            ground.seen_as(SMOOTHED), _sized(CLOSE, n_samples * PER_SAMPLE)
        )
        if share := _smoothed_share(textured.error, smoothed.error):
            of_smoothed = [_member(SMOOTHED, smoothed, samples, priors, SMOOTHED_SHARPNESS, share)]
    trust = _trust(textured.error)
    weight = DENSITY_WEIGHT * trust * (1 - share)
    members = (
        _member(SPECTRUM, spectral, samples, priors, sharpness, 0.0),
        _member(TEXTURED, textured, samples, priors, SHARPNESS * trust, 1 - share),
        *of_smoothed,
    )
    densities = (
        fit_density(SPECTRUM, samples, weight * (1 - TEXTURED_PART)),
        fit_density(TEXTURED, with_texture, weight * TEXTURED_PART),
    )
    return members, densities


def fit_density(view: str, samples: Samples, weight: float) -> Density:
    """Shrunk class covariances along the axes that best tell the classes apart."""
    axes = class_metric(samples.spectra, samples.labels).first(DENSITY_AXES)
    # With a repeated band, or very few pixels, the last axes hold nothing but rounding error.
    variances = axes(samples.spectra).var(axis=0)
    axes = axes.first(max(int(np.count_nonzero(variances > ROUNDING * variances[0])), 1))
    found = estimate(axes(samples.spectra), samples.labels, "auto", ())
    equal = np.full(samples.n_classes, 1 / samples.n_classes)
    return Density(view, axes, Gaussians(found.means, found.covariances, equal), weight)


def _sized(kernel: Kernel, n_landmarks: int) -> Kernel:
    return kernel._replace(
        n_landmarks=int(np.clip(n_landmarks, FEWEST_LANDMARKS, kernel.n_landmarks))
    )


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
