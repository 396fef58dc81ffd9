"""Drawing in heavy tails, such as those of radar power, so that one class cannot dwarf the rest."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

# The gain in log likelihood, for each pixel, that a feature must show: its typical spread
# shrinks by e. Radar power gains 2 to 4, and most reflectance under 0.5.
LEAST_GAIN = 1.0
# Quantiles that are tried as (centre, knee): a long tail upwards, downwards, or both ways.
SHAPES = (
    *((0.01, knee) for knee in (0.1, 0.25, 0.5)),
    *((0.99, knee) for knee in (0.9, 0.75, 0.5)),
    (0.5, 0.6),
)


@dataclass(frozen=True)
class Tails:
    """Takes some features to asinh((x - centre) / knee): linear up to the knee, then a logarithm.

    columns : the features that are changed. `centres` and `knees` have a value for each.
    """

    columns: tuple[int, ...]
    centres: np.ndarray
    knees: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """A copy of (..., features) values."""
        drawn_in = features.copy(order="K")
        for column, centre, knee in zip(self.columns, self.centres.tolist(), self.knees.tolist()):
            drawn_in[..., column] = _asinh((features[..., column] - centre) / knee)
        return drawn_in


def fit_tails(features: np.ndarray, labels: np.ndarray) -> Tails | None:
    """The shape under which each of the (pixels, d) features is most like classes of one spread.

    As in the Box-Cox method, the measure is the normal likelihood with its Jacobian. Centres and
    knees are quantiles, so a feature's unit and offset change nothing. None if no feature gains.
    """
    counts = np.bincount(labels)
    if counts.max() < 2:
        return None
    members = (labels == np.arange(len(counts))[:, None]) / counts[:, None]
    weights = members.mean(axis=0)

    def log_spread(values: np.ndarray) -> np.ndarray:
        within = weights @ np.square(values - (members @ values)[labels])
        # The floor keeps classes without any noise from seeming infinitely likely.
        return np.log(within + 1e-6 * values.var(axis=0) + np.finfo(float).tiny) / 2

    centres, ends = np.quantile(features, np.transpose(SHAPES), axis=0)
    knees = np.abs(ends - centres)
    gains, plain = np.zeros(knees.shape), log_spread(features)
    # A knee among equal values would blow up rounding error.
    usable = knees > 1e-6 * features.std(axis=0)
    for gain, centre, knee in zip(gains, centres, np.where(usable, knees, 1)):
        scaled = (features - centre) / knee
        stretch = np.log(knee) + weights @ np.log1p(np.square(scaled)) / 2
        gain[:] = plain - log_spread(_asinh(scaled)) - stretch
    gains[~usable] = 0
    columns = np.flatnonzero(gains.max(axis=0) > LEAST_GAIN)
    best = gains.argmax(axis=0)[columns], columns
    return Tails(tuple(columns.tolist()), centres[best], knees[best]) if len(columns) else None


def _asinh(values: np.ndarray) -> np.ndarray:
    """Without AVX-512, numpy's own is five times slower than this."""
    sizes = np.minimum(np.abs(values), 1e18)  # whose square float32 can hold
    return np.copysign(np.log(sizes + np.sqrt(np.square(sizes) + 1)), values)
