"""Accuracy figures against scikit-learn, a published example and simulated samples."""

import numpy as np
from numpy.testing import assert_allclose
from sklearn import metrics

from hyperpursuit.core.assess.accuracy import Confusion
from hyperpursuit.core.assess.areas import adjust_for_area
from hyperpursuit.core.assess.stratified import allocate, lots, winners


def test_plain_figures_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    truth = rng.integers(4, size=300)
    mapped = np.where(rng.random(300) < 0.6, truth, rng.choice([-2, 0, 1, 2, 3], 300))
    confusion = Confusion.of(truth, mapped, 4)
    users, producers, f1, _ = metrics.precision_recall_fscore_support(
        truth, mapped, labels=range(4)
    )
    assert_allclose(confusion.overall_accuracy, metrics.accuracy_score(truth, mapped))
    assert_allclose(confusion.kappa, metrics.cohen_kappa_score(truth, mapped))
    assert_allclose(confusion.users_accuracy, users)
    assert_allclose(confusion.producers_accuracy, producers)
    assert_allclose(confusion.f1, f1)


def test_a_figure_without_pixels_is_nan():
    confusion = Confusion.of(np.array([0, 1]), np.array([0, 2]), 3)
    assert_allclose(confusion.users_accuracy, [1, np.nan, 0])
    assert_allclose(confusion.producers_accuracy, [1, 0, np.nan])


def test_the_worked_example_of_olofsson_et_al():
    counts = [[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313], [0, 0, 0, 0]]
    hectares = np.array([200_000, 150_000, 3_200_000, 6_450_000, 0]) * 0.09
    found = adjust_for_area(Confusion(np.array(counts)), hectares, intervals=True)
    assert_allclose(found.overall, [0.95, 0.02], atol=0.005)
    assert_allclose(found.areas.value, [21_158, 11_686, 285_770, 581_386], atol=0.5)
    assert_allclose(found.areas.ci95, [6_158, 3_756, 15_510, 16_282], atol=0.5)
    assert_allclose(found.users, [[0.88, 0.73, 0.93, 0.96], [0.07, 0.10, 0.04, 0.02]], atol=0.005)
    assert_allclose(found.producers.value, [0.75, 0.85, 0.93, 0.96], atol=0.005)


def test_intervals_hold_the_truth_about_95_times_in_100():
    rng = np.random.default_rng(0)
    strata = np.array([10.0, 30, 55, 5])
    shares = np.array([[0.7, 0.2, 0.1], [0.1, 0.7, 0.2], [0.1, 0.1, 0.8], [0.3, 0.3, 0.4]])
    cells = strata[:, None] * shares
    truths = {
        "overall": np.trace(cells) / 100,
        "areas": cells.sum(axis=0),
        "users": np.diagonal(shares),
        "producers": np.diagonal(cells) / cells.sum(axis=0),
    }
    draws = [
        adjust_for_area(
            Confusion(np.array([rng.multinomial(300, row) for row in shares])), strata, True
        )
        for _ in range(2000)
    ]
    for name, truth in truths.items():
        values, half_widths = np.array([getattr(draw, name) for draw in draws]).swapaxes(0, 1)
        assert_allclose((abs(values - truth) <= half_widths).mean(axis=0), 0.95, atol=0.02)


def test_an_unsampled_class_is_unknown_but_unclassified_ground_is_wrong():
    counts = np.array([[10, 0], [0, 0], [0, 0]])
    found = adjust_for_area(Confusion(counts), np.array([60.0, 20, 20]), intervals=True)
    assert_allclose(found.overall.value, 60 / 80)
    assert_allclose(found.areas, [[60, np.nan], [0, np.nan]])
    assert found.covered == 0.6


def test_a_stratum_of_one_unit_is_not_taken_to_be_certain():
    counts = np.array([[10, 0], [0, 1], [0, 0]])
    found = adjust_for_area(Confusion(counts), np.array([90.0, 10, 0]), intervals=True)
    assert_allclose(found.overall.ci95, 1.96 * 0.1 * 0.5)


def test_allocation_is_proportional_above_the_minimum_and_within_the_sizes():
    areas = np.array([600.0, 300, 99, 1])
    assert allocate(areas, np.array([600, 300, 99, 1]), 121, 30).tolist() == [60, 30, 30, 1]
    assert allocate(areas, np.array([6, 3, 2, 1]), 121, 30).tolist() == [6, 3, 2, 1]


def test_every_pixel_has_the_same_chance():
    pixels, strata = np.arange(40), np.arange(40) % 2
    drawn = [winners(strata, lots(pixels, seed), np.array([5, 10])) for seed in range(2000)]
    assert_allclose(np.bincount(np.ravel(drawn)) / 2000, [0.25, 0.5] * 20, atol=0.04)
