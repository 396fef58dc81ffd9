from dataclasses import replace

import numpy as np
import pytest

from hyperpursuit.core.assess.estimate import estimate_accuracy, measured_range
from hyperpursuit.core.fit.challenge import Challenge, answers
from hyperpursuit.core.fit.held_out import out_of_fold, sample_of_map
from hyperpursuit.core.fit.training import train
from hyperpursuit.core.folds import near_folds
from hyperpursuit.core.monitor import SILENT
from hyperpursuit.core.options import Options

from synthetic import fields, noisy_image, random_points


def estimate(samples, scene, **options):
    trained = train(samples, Options(**options), scene)
    return trained.model, estimate_accuracy(trained.model, samples, *trained[3:])


@pytest.mark.parametrize(
    "options", [{}, {"spatial": "none"}, {"extract": "da", "spatial": "echo"}], ids=str
)
@pytest.mark.parametrize("gap", [1.2, 3])
def test_the_estimate_is_near_the_maps_accuracy_and_its_range_holds_it(options, gap):
    truth = fields(96, 12)
    image = noisy_image(truth, gap=gap)
    model, found = estimate(*random_points(image, truth, 80), **options)
    accuracy = np.mean(model.apply(image).classes == truth)
    assert found.confusion.overall_accuracy == pytest.approx(accuracy, abs=0.08)
    assert found.low < accuracy <= found.high < found.low + 0.25
    assert found.confusion.counts.sum() == pytest.approx(1)


def test_mixed_ground_lowers_the_estimate_though_the_samples_are_pure():
    truth = fields(60, 30, 2)
    image = noisy_image(truth, gap=4)
    samples, scene = random_points(image, truth, 60)
    mixed = noisy_image(truth, gap=4, seed=1)
    mixed[..., :2] += (2**0.5) * np.where(truth[..., None] == [0, 1], -1, 1)
    _, pure = estimate(samples, scene, spatial="none")
    _, found = estimate(samples, type(scene)(np.concatenate([image, mixed])), spatial="none")
    assert found.held_out == pytest.approx(pure.held_out, abs=0.03)
    assert found.confusion.overall_accuracy < pure.confusion.overall_accuracy - 0.02


def test_the_range_follows_the_samples_and_the_ground_unlike_them():
    truth = fields(90, 30)
    image = noisy_image(truth, gap=3)
    samples, scene = random_points(image, truth, 90)
    _, points = estimate(samples, scene, spatial="none")
    few = samples.labels * 3 + np.arange(270) % 3
    _, plots = estimate(replace(samples, sample_ids=few, group_ids=few), scene, spatial="none")
    assert plots.high - plots.low > points.high - points.low + 0.03

    cloudy = np.concatenate([image, image + 30])
    _, found = estimate(samples, type(scene)(cloudy), spatial="none")
    assert found.unlike == pytest.approx(0.5, abs=0.03)
    assert found.low < 0.5 * points.confusion.overall_accuracy


def test_validation_has_wilsons_interval_over_its_groups():
    right = np.arange(100) < 80
    assert measured_range(right, np.arange(100)) == pytest.approx((0.7441, 0.8462), abs=2e-4)
    assert measured_range(right.repeat(9), np.arange(100).repeat(9)) == pytest.approx(
        measured_range(right, np.arange(100))
    )


@pytest.mark.parametrize("options", [{}, {"enhance": True, "extract": "kernel"}], ids=str)
def test_no_label_of_a_held_out_sample_reaches_its_folds_model(options):
    """Not through preprocessing, texture, smoothing or priors: any labels give the same scores."""
    truth = fields(60, 15)
    samples, scene = random_points(noisy_image(truth, gap=4, n_bands=40), truth, 30)
    fold = near_folds(samples, 0)[0]
    relabelled = samples.labels.copy()
    relabelled[fold.test] = 0
    first, second = (
        out_of_fold(replace(samples, labels=labels), Options(**options), [fold], scene)
        for labels in (samples.labels, relabelled)
    )
    np.testing.assert_array_equal(first.mapped.scores, second.mapped.scores)
    assert first.right(samples).mean() > 0.8


def test_a_rival_wins_only_by_more_than_chance():
    truth = fields(60, 20)
    samples, scene = random_points(noisy_image(truth, gap=1.5), truth, 50)
    folds = near_folds(samples, 0)
    default, again, linear = (
        answers(options, samples, folds, scene, SILENT)
        for options in (Options(), Options(), Options(extract="da", spatial="none"))
    )
    same, worse = Challenge.between(default, again), Challenge.between(default, linear)
    assert same.default == same.rival == worse.default > worse.rival + worse.chance > worse.rival
    assert not same.won and not worse.won
    assert worse._replace(default=worse.rival, rival=worse.default).won


def test_the_range_ends_at_what_a_threshold_leaves():
    truth = fields(60, 20)
    image = noisy_image(truth, gap=8)
    samples, scene = random_points(image, truth, 40)
    trained = train(samples, Options(threshold=50, spatial="none"), scene)
    seen = sample_of_map(trained.model, samples, scene, None, SILENT)
    found = estimate_accuracy(trained.model, samples, trained.held_out, seen)
    accuracy = np.mean(trained.model.apply(image).classes == truth)
    assert found.low < accuracy and found.high == pytest.approx(accuracy, abs=0.02)


def test_a_scene_that_is_nearly_all_nodata_has_an_estimate():
    truth = fields(24, 8)
    image = noisy_image(truth, gap=8, n_bands=3)
    samples, scene = random_points(image, truth, 10)
    wide = np.pad(image, ((0, 1500), (0, 1500), (0, 0)), constant_values=np.nan)
    _, found = estimate(samples, type(scene)(wide), spatial="none")
    assert found.confusion.overall_accuracy > 0.9
