"""Training pixels that are no measurement of the ground, such as saturated ones."""

from __future__ import annotations

import numpy as np

from ..samples import Samples

# An outlier lies this many times the classes' whole span beyond it. Tukey's "far out" is the same
# multiple of one class's span.
FAR_OUT = 3
# Where more of a band's pixels lie that far out, they are its tail and not its faults.
MOST_OUTLIERS = 0.05
# Enough to give each class its quartiles.
JUDGED_PIXELS = 2000


def without_outliers(samples: Samples) -> Samples:
    """Leave out pixels that lie far beyond every class in some band.

    One such pixel in a thousand would decide the covariances. The span of a band runs from the
    lowest first quartile of any class to the highest third quartile.
    """
    few = samples.thinned(JUDGED_PIXELS)
    ordered = [np.sort(few.spectra[few.labels == label], axis=0) for label in range(few.n_classes)]
    low = np.min([values[len(values) // 4] for values in ordered], axis=0).astype(float)
    high = np.max([values[-1 - len(values) // 4] for values in ordered], axis=0).astype(float)
    margin = np.where(high > low, FAR_OUT * (high - low), np.inf)
    beyond = (samples.spectra < low - margin) | (samples.spectra > high + margin)
    outliers = beyond[:, beyond.mean(axis=0) <= MOST_OUTLIERS].any(axis=1)
    # No class loses half of its pixels.
    lost = np.bincount(samples.labels[outliers], minlength=samples.n_classes)
    outliers &= (2 * lost < samples.counts)[samples.labels]
    return samples.standing_for_all(~outliers) if outliers.any() else samples
