"""Covariance estimates that can be inverted."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..errors import SingularCovariance
from ..monitor import SILENT, Monitor
from .geometry import ROUNDING, spreads
from .looc import leave_one_out_covariances
from .statistics import ClassStatistics, class_statistics

# Our choice: in a shrunk covariance the common one counts as this many pixels for each feature.
POOLING = 2


def estimate(
    features: np.ndarray,
    labels: np.ndarray,
    method: str,
    class_names: tuple[str, ...],
    monitor: Monitor = SILENT,
) -> ClassStatistics:
    """Class statistics with positive definite covariances, by a COVARIANCE method.

    features : (pixels, d)
    labels : (pixels,) indices into `class_names`.
    method : "sample" is each class's own, "pooled" the common one, "looc" the leave-one-out
        mixture, and "auto" each class's own shrunk towards the common one.
    """
    if method == "looc":
        return leave_one_out_covariances(features, labels, monitor)
    statistics = class_statistics(features, labels, monitor, shared=method == "pooled")
    if method == "sample":
        check_invertible(statistics, class_names)
        return statistics
    if method == "pooled":
        shape = (*statistics.means.shape, features.shape[1])
        return replace(
            statistics, covariances=np.broadcast_to(common_covariance(statistics), shape)
        )
    return shrunk(statistics, POOLING * features.shape[1])


def check_invertible(statistics: ClassStatistics, class_names: tuple[str, ...]) -> None:
    """Refuse a singular sample covariance, naming its class."""
    size = statistics.means.shape[1]
    for name, count, covariance in zip(class_names, statistics.counts, statistics.covariances):
        spread = np.sqrt(np.diag(covariance))
        if (
            count <= size
            or not spread.all()
            or np.linalg.eigvalsh(covariance / np.outer(spread, spread))[0] < ROUNDING
        ):
            raise SingularCovariance(
                f"Class '{name}' has a singular sample covariance, with {count} pixels for"
                f" {size} features: set COVARIANCE=auto, or lower N_GROUPS or N_FEATURES."
            )


def unique_variances(statistics: ClassStatistics, ridge: float) -> np.ndarray:
    """(d,) each feature's variance within classes that no other explains: mostly its noise.

    For the pooled covariance S it is 1 / (S^-1)_kk, the residual of regressing feature k on the
    rest. `ridge` times each variance is first added to S, so the result is never less than that.
    """
    scale = spreads(statistics)
    correlations = statistics.pooled / np.outer(scale, scale) + ridge * np.eye(len(scale))
    return scale**2 / np.diag(np.linalg.inv(correlations))


def common_covariance(statistics: ClassStatistics) -> np.ndarray:
    """(d, d) the pooled covariance S, with noise added as far as its sample size needs.

        S + (d / f) diag(unique variances), where S has f degrees of freedom

    Shrinking towards the whole diagonal would bury faint features under changes of brightness.
    That target takes over, through the ridge, only as pixels become too few to tell the noise.
    The rule and its constants are our own.
    """
    scarcity = statistics.means.shape[1] / max((statistics.counts - 1).sum(), 1)
    ridge = np.clip(0.01 * scarcity**4, 1e-6, 0.01)
    return statistics.pooled + np.diag(scarcity * unique_variances(statistics, ridge))


def shrunk(statistics: ClassStatistics, strength: float) -> ClassStatistics:
    """Draw each covariance S_i towards the common one C, which counts as `strength` pixels.

    ((n_i - 1) S_i + strength C) / (n_i - 1 + strength)

    An infinite strength gives every class C.
    """
    freedom = statistics.counts[:, None, None] - 1
    own = freedom / (freedom + strength)
    mixed = own * statistics.covariances + (1 - own) * common_covariance(statistics)
    return replace(statistics, covariances=mixed)
