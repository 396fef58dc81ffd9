"""Accuracy and class areas estimated from a sample whose strata are the map's classes.

Olofsson, Foody, Herold, Stehman, Woodcock and Wulder (2014), Good practices for estimating area
and assessing accuracy of land change, Remote Sensing of Environment 148, 42-57.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .accuracy import Confusion, ratio

# The normal quantile that leaves 2.5% in each tail.
Z_95 = 1.96
# One unit shows nothing of its stratum's spread, so it is given the most that a share can have:
# q (1 - q) at q = 1/2.
LARGEST_VARIANCE = 0.25


class WithInterval(NamedTuple):
    """A figure and the half-width of its 95% interval. Either is NaN where it is unknown."""

    value: np.ndarray
    ci95: np.ndarray


@dataclass(frozen=True)
class AreaAdjusted:
    """All but `overall` are (classes,). Areas are in the unit of the strata's.

    covered : the share of the map that lies in strata with a sample. The rest is left out.
    """

    overall: WithInterval
    users: WithInterval
    producers: WithInterval
    areas: WithInterval
    covered: float


def adjust_for_area(confusion: Confusion, strata: np.ndarray, intervals: bool) -> AreaAdjusted:
    """The stratified estimators, which also serve a simple random sample.

    strata : (classes + 1,) the mapped area of each class, and last the unclassified area.
    intervals : False if the units were not drawn at random. Every interval is then NaN.

    With A_i the area of stratum i, and q_ij the share of its n_i units that are of class j,
    the area mapped as i that truly is j, and its variance, are

        a_ij = A_i q_ij
        v_ij = A_i² q_ij (1 - q_ij) / (n_i - 1)

    Strata are independent, so with sums over i:

        figure                          variance
        area T_j = sum a_ij             sum v_ij
        overall = sum a_ii / sum A_i    sum v_ii / (sum A_i)²
        user's = q_jj                   v_jj / A_j²
        producer's P = a_jj / T_j       ((1 - P)² v_jj + P² (sum v_ij - v_jj)) / T_j²
    """
    units = confusion.counts.sum(axis=1, keepdims=True)
    sampled = units[:, 0] > 0
    shares = confusion.counts / np.maximum(units, 1)
    share_variances = np.where(
        units == 1, LARGEST_VARIANCE, shares * (1 - shares) / np.maximum(units - 1, 1)
    )
    cells, variances = strata[:, None] * shares, strata[:, None] ** 2 * share_variances
    right, right_variances = np.diagonal(cells), np.diagonal(variances)

    # Most of a class lies in its own stratum: without a sample there, its area is unknown.
    areas = np.where(sampled[:-1] | (strata[:-1] == 0), cells.sum(axis=0), np.nan)
    producers = ratio(right, areas)
    omitted_variances = (variances - np.eye(*variances.shape) * variances).sum(axis=0)
    producer_variances = (1 - producers) ** 2 * right_variances + producers**2 * omitted_variances
    # Unclassified ground needs no sample to be known as wrong.
    judged = strata[:-1][sampled[:-1]].sum() + strata[-1]

    def estimate(value: np.ndarray, variance: np.ndarray) -> WithInterval:
        known = ~np.isnan(value) & intervals
        return WithInterval(value, np.where(known, Z_95 * np.sqrt(variance), np.nan))

    return AreaAdjusted(
        overall=estimate(ratio(right.sum(), judged), ratio(right_variances.sum(), judged**2)),
        users=estimate(confusion.users_accuracy, np.diagonal(share_variances)),
        producers=estimate(producers, ratio(producer_variances, areas**2)),
        areas=estimate(areas, variances.sum(axis=0)),
        covered=float(strata[sampled].sum() / strata.sum()),
    )
