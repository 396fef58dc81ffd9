"""Covariance estimates that can be inverted."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .errors import HyperpursuitError
from .geometry import ROUNDING, spreads
from .looc import leave_one_out_covariances
from .monitor import SILENT, Monitor
from .statistics import ClassStatistics, class_statistics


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
    return shrunk(statistics, np.inf if method == "pooled" else 2 * features.shape[1])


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
            raise HyperpursuitError(
                f"Class '{name}' has a singular sample covariance, with {count} pixels for"
                f" {size} features: set COVARIANCE=auto, or lower N_GROUPS or N_FEATURES."
            )


def common_covariance(statistics: ClassStatistics) -> np.ndarray:
    """The pooled covariance, drawn towards its diagonal as far as its sample size needs."""
    pooled = statistics.pooled
    weight = min(0.01 * len(pooled) / max((statistics.counts - 1).sum(), 1), 1)
    return (1 - weight) * pooled + weight * np.diag(spreads(statistics) ** 2)


def shrunk(statistics: ClassStatistics, strength: float) -> ClassStatistics:
    """Draw each covariance towards the common one, which counts as `strength` pixels."""
    freedom = statistics.counts[:, None, None] - 1
    own = freedom / (freedom + strength)
    mixed = own * statistics.covariances + (1 - own) * common_covariance(statistics)
    return replace(statistics, covariances=mixed)
