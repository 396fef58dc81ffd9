from itertools import combinations

import numpy as np
import pytest

from hyperpursuit.core.assess.separability import separability
from hyperpursuit.core.numerics.covariance import estimate
from hyperpursuit.core.numerics.projection import Projection
from hyperpursuit.core.numerics.statistics import ClassStatistics, class_statistics
from hyperpursuit.core.reduce import selection
from hyperpursuit.core.reduce.selection import select_features


def average_distance(statistics, subset):
    picking = Projection.linear(np.eye(statistics.means.shape[1])[:, subset])
    return separability(statistics.projected(picking)).bhattacharyya.mean()


@pytest.mark.parametrize("count", [1, 2, 4, 7])
def test_small_searches_equal_trying_every_subset(count):
    rng = np.random.default_rng(count)
    shapes = rng.normal(size=(4, 8, 14))
    covariances = shapes @ shapes.transpose(0, 2, 1)
    statistics = ClassStatistics(3 * rng.normal(size=(4, 8)), covariances, np.full(4, 99))
    best = max(combinations(range(8), count), key=lambda s: average_distance(statistics, s))
    assert select_features(statistics, count) == best


def test_floating_search_gives_up_the_best_single_feature_for_a_better_pair(monkeypatch):
    monkeypatch.setattr(selection, "EXHAUSTIVE_STEPS", 0)
    covariance = np.eye(5)
    covariance[1, 2] = covariance[2, 1] = 0.95
    means = np.array([[0, 0, 0, 0, 0], [2, 1, -1, 0.1, 0]])
    statistics = ClassStatistics(means, np.array([covariance] * 2), np.full(2, 99))
    assert select_features(statistics, 1) == (0,)
    assert select_features(statistics, 2) == (1, 2)


def test_finds_the_telling_bands_and_their_number_with_fewer_pixels_than_bands():
    labels = np.repeat(range(3), 60)
    pixels = np.random.default_rng(0).normal(size=(180, 150))
    pixels[:, [10, 70, 120]] += 3 * np.eye(3)[labels]
    pixels[:, 11] = pixels[:, 10]
    assert select_features(class_statistics(pixels, labels), 3) == (10, 70, 120)
    found = select_features(estimate(pixels, labels, "auto", ()), 0)
    assert {10, 70, 120} <= set(found) and len(found) <= 5
