"""What the default promises: detail is kept, no band rules the map, and it can say "none"."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from hyperpursuit.core import Classifier
from hyperpursuit.core.classify.density import FREEDOM, student_scores
from hyperpursuit.core.classify.gaussian import Gaussians
from hyperpursuit.core.fit.average import fit_density
from hyperpursuit.core.fit.plan import settle
from hyperpursuit.core.fit.training import fit
from hyperpursuit.core.methods import METHODS
from hyperpursuit.core.model import UNCLASSIFIED
from hyperpursuit.core.numerics.tails import fit_tails
from hyperpursuit.core.options import Options
from hyperpursuit.core.reduce.kernel import MOST_PIXELS
from hyperpursuit.core.samples import Samples

from synthetic import accuracy, fields, gaussian_classes, noisy_image, random_points

TRUTH = fields(72, 24)


def mapped(image, truth=TRUTH, per_class=40, **options):
    samples, scene = random_points(image, truth, per_class)
    return fit(samples, Options(**options), scene).apply(image, probabilities=True)


def test_the_density_is_students_t():
    """Its D² / d follows the F law, and a shell in 3 dimensions has a volume of D |S|^0.5 dD²."""
    rng = np.random.default_rng(0)
    roots, means, pixels = rng.normal(size=(2, 3, 3)), rng.normal(size=(2, 3)), rng.random((9, 3))
    gaussians = Gaussians(means, roots @ roots.transpose(0, 2, 1), np.full(2, 0.5))
    ours = student_scores(gaussians, gaussians.distances(pixels))
    theirs = []
    for mean, covariance in zip(means, gaussians.covariances):
        squares = ((pixels - mean) @ np.linalg.inv(covariance) * (pixels - mean)).sum(axis=1)
        shells = np.sqrt(squares * np.linalg.det(covariance))
        theirs.append(stats.f.logpdf(squares / 3, 3, FREEDOM) - np.log(shells))
    assert np.ptp(ours - np.transpose(theirs)) < 1e-9


def test_texture_parts_classes_of_one_mean_and_none_does_without_it():
    truth = fields(90, 45, 2)
    noise = np.random.default_rng(0).normal(size=(90, 90, 3))
    noise[truth == 1] = np.kron(noise[:18, :18], np.ones((5, 5, 1)))[truth == 1]
    assert np.mean(mapped(20 + noise, truth, 60, spatial="light").classes == truth) > 0.9
    assert np.mean(mapped(20 + noise, truth, 60, spatial="none").classes == truth) < 0.65


@pytest.mark.parametrize("spatial", ["auto", "light", "strong"])
def test_small_ponds_outlast_the_speckle(spatial):
    truth = fields(96, 48, 2)
    truth[:12, :12] = 2
    ponds = np.zeros(truth.shape, bool)
    ponds[30::20, 20::20] = ponds[31::20, 20::20] = True
    image = noisy_image(np.where(ponds, 2, truth))
    image[ponds | (truth == 2)] -= 10
    samples, scene = random_points(image, np.where(ponds, 0, truth), 30)
    samples = samples.take(~ponds[tuple(samples.positions.T)])
    classes = fit(samples, Options(spatial=spatial), scene).apply(image).classes
    assert np.mean(classes[ponds] == 2) >= (0.9 if spatial == "strong" else 1)
    assert np.mean((classes == truth)[~ponds]) > 0.96


def test_strong_smooths_more_than_light():
    image = noisy_image(TRUTH, gap=1.5)
    maps = [mapped(image, spatial=spatial).classes for spatial in ("none", "light", "strong")]
    none, light, strong = (np.count_nonzero(np.diff(each)) for each in maps)
    assert none / 4 > light > strong
    assert np.mean(maps[2] == TRUTH) > 0.9


@pytest.mark.parametrize("n_bands", [9, 45])
def test_no_bands_unit_or_offset_changes_the_map(n_bands):
    rng = np.random.default_rng(0)
    image = rng.normal(size=(*TRUTH.shape, n_bands))
    image[..., ::3] += 3 * rng.normal(size=(3, n_bands // 3))[TRUTH]
    rescaled = image * 10 ** rng.uniform(-4, 4, n_bands) + rng.normal(0, 1e3, n_bands)
    first, second = mapped(image).classes, mapped(rescaled).classes
    assert np.mean(first == second) > 0.998
    assert np.mean(first == TRUTH) > 0.97


def test_one_band_of_another_kind_among_a_spectrum_is_used():
    def draw(seed):
        rng, labels = np.random.default_rng(seed), np.arange(120) % 2
        spectra = rng.uniform(1000, 3000, (120, 1)) + rng.normal(0, 30, (120, 80))
        return Samples.from_arrays(np.insert(spectra, 33, rng.normal(6 * labels), 1), labels)

    model = fit(draw(0), Options())
    assert {33, 34} <= set(model.group_edges)
    assert accuracy(model, draw(1)) > 0.97


@pytest.mark.parametrize(("n_varied", "n_axes"), [(3, 8), (10, 12)])
def test_a_density_reaches_past_axes_that_tell_nothing(n_varied, n_axes):
    rng, labels = np.random.default_rng(0), np.arange(2000) % 2
    varied = 30 * rng.normal(size=(2000, n_varied)) @ rng.normal(size=(n_varied, 24))
    spectra = np.c_[varied + rng.normal(size=(2000, 24)), rng.normal(6 * labels)]
    density = fit_density("spectrum", Samples.from_arrays(spectra, labels), 1.0)
    assert density.axes.n_outputs == n_axes
    assert np.mean(density.gaussians.distances(density.axes(spectra)).argmin(1) == labels) > 0.98


@pytest.mark.parametrize("sign", [1, -1])
def test_a_class_with_a_heavy_tail_does_not_hide_the_faint_ones(sign):
    def draw(seed):
        labels = np.arange(300) % 3
        decibels = np.random.default_rng(seed).normal([-22, -14, 0], [1, 1, 7], (2, 100, 3))
        return Samples.from_arrays(sign * 10 ** (decibels.reshape(2, -1).T / 10), labels)

    assert accuracy(fit(draw(0), Options()), draw(1)) > 0.95


def test_normal_classes_keep_their_scale():
    samples = gaussian_classes(50, gap=20)
    assert fit_tails(samples.spectra, samples.labels) is None


@pytest.mark.parametrize("n_bands", [5, 40])
def test_saturated_pixels_do_not_move_the_rest(n_bands):
    image = noisy_image(TRUTH, gap=4, n_bands=n_bands)
    samples, _ = random_points(image, TRUTH, 40)
    hit = np.random.default_rng(1).random(TRUTH.shape) < 0.002
    hit[tuple(samples.positions[::60].T)] = True
    spoilt = np.where(hit[..., None], np.float32(65535), image)
    assert np.mean((mapped(image).classes == mapped(spoilt).classes)[~hit]) > 0.99
    samples, scene = random_points(spoilt, TRUTH, 40)
    assert any(
        "of the 120 training pixels" in text for text in fit(samples, Options(), scene).reasons
    )


@pytest.mark.parametrize(
    "options",
    [
        *({"extract": name} for name in METHODS["extract"]),
        {"extract": "da", "covariance": "sample", "spatial": "none"},
        {"extract": "da", "spatial": "echo"},
    ],
    ids=str,
)
def test_ground_like_no_class_has_no_confidence_and_is_rejected(options):
    image = noisy_image(TRUTH, gap=5)
    samples, scene = random_points(image, TRUTH, 40)
    model = fit(samples, Options(threshold=2, **options), scene)
    cloud = np.s_[30:40, 30:40]
    image = image.copy()
    image[cloud][..., 4] += 15  # in a band that no class differs in
    result = model.apply(image, probabilities=True)
    assert (result.classes[cloud] == UNCLASSIFIED).all()
    assert result.confidence[cloud].max() < 0.1
    assert np.median(result.confidence) > 0.9
    np.testing.assert_allclose(result.probabilities.sum(axis=2), 1, atol=1e-5)


def test_lone_spectra_get_their_best_answer_after_fitting_an_image():
    image = noisy_image(TRUTH, gap=3)
    labels = (TRUTH + 1) * (np.random.default_rng(0).random(TRUTH.shape) < 0.04)
    spectra, truth = image.reshape(-1, 5), TRUTH.ravel() + 1
    in_image = Classifier().fit_image(image, labels)
    alone = Classifier(spatial="none").fit_image(image, labels)
    assert in_image.score(spectra, truth) == pytest.approx(alone.score(spectra, truth), abs=0.01)
    assert in_image.predict_proba(spectra).max(axis=1).mean() == pytest.approx(0.88, abs=0.06)


@pytest.mark.parametrize(
    "option",
    [{"covariance": "looc"}, {"classifier": "min_distance"}, {"n_features": 1}, {"enhance": True}],
)
def test_an_option_of_the_classifier_gives_that_one_classifier(option):
    samples, scene = random_points(noisy_image(TRUTH), TRUTH, 20)
    model = fit(samples, Options(**option), scene)
    assert len(model.members) == 1 and not any(each.weight for each in model.densities)
    assert all(getattr(model.options, name) == value for name, value in option.items())
    assert settle(Options(), sees_neighbours=True).extract == "auto"


def test_pixels_that_a_kernel_leaves_out_are_counted_and_a_point_is_never_one():
    samples = gaussian_classes(2500, n_classes=2)
    ids = np.where(np.arange(5000) % 500 == 7, 2 + np.arange(5000), samples.labels)
    samples = replace(samples, sample_ids=ids, group_ids=ids)
    assert len(np.unique(samples.thinned(MOST_PIXELS).sample_ids)) == 12
    assert any("3,000 of the 5,000" in text for text in fit(samples, Options()).reasons)


@pytest.mark.parametrize("per_class", [2, 3, 4])
def test_a_right_map_from_a_few_points_is_not_called_unlike_them(per_class):
    result = mapped(noisy_image(TRUTH, gap=15, n_bands=20), per_class=per_class)
    assert np.mean(result.classes == TRUTH) > 0.99 and result.confidence.mean() > 0.9


def test_a_repeated_band_gives_the_density_no_axis_of_rounding_error():
    image = noisy_image(TRUTH, gap=4)
    repeated = np.dstack([image, image[..., 0]])
    samples, scene = random_points(repeated, TRUTH, 40)
    model = fit(samples, Options(), scene)
    assert model.densities[0].axes.n_outputs == image.shape[2]
    confidence = model.apply(repeated, probabilities=True).confidence
    assert confidence.mean() == pytest.approx(mapped(image).confidence.mean(), abs=0.02)
