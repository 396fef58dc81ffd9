"""Covariance estimates that can be inverted."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..errors import SingularCovariance
from ..monitor import SILENT, Monitor
from .geometry import ROUNDING, spreads
from .looc import leave_one_out_covariances
from .statistics import ClassStatistics, class_statistics

# In a class's shrunk covariance the common one counts as this many pixels for each feature.
POOLING = 2


def estimate(
    features: np.ndarray,
    labels: np.ndarray,
    method: str,
    class_names: tuple[str, ...],
    monitor: Monitor = SILENT,
) -> ClassStatistics:
    """Class statistics with positive definite covariances, by a COVARIANCE method."""
    if method == "looc":
        return leave_one_out_covariances(features, labels, monitor)
    statistics = class_statistics(features, labels, monitor)
    if method == "sample":
        check_invertible(statistics, class_names)
        return statistics
    return shrunk(statistics, np.inf if method == "pooled" else POOLING * features.shape[1])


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
    """Each feature's variance within classes that no other feature explains: mostly its noise.

    It is never less than `ridge` times the feature's whole variance.
    """
    scale = spreads(statistics)
    correlations = statistics.pooled / np.outer(scale, scale) + ridge * np.eye(len(scale))
    return scale**2 / np.diag(np.linalg.inv(correlations))


def common_covariance(statistics: ClassStatistics) -> np.ndarray:
    """The pooled covariance, with noise added as far as its sample size needs.

    Shrinking towards the whole diagonal would bury faint features under changes of brightness.
    That target takes over only as pixels become too few to tell the noise.
    """
    scarcity = statistics.means.shape[1] / max((statistics.counts - 1).sum(), 1)
    ridge = np.clip(0.01 * scarcity**4, 1e-6, 0.01)
    return statistics.pooled + np.diag(scarcity * unique_variances(statistics, ridge))


def shrunk(statistics: ClassStatistics, strength: float) -> ClassStatistics:
    """Draw each covariance towards the common one, which counts as `strength` pixels."""
    freedom = statistics.counts[:, None, None] - 1
    own = freedom / (freedom + strength)
    mixed = own * statistics.covariances + (1 - own) * common_covariance(statistics)
    return replace(statistics, covariances=mixed)
