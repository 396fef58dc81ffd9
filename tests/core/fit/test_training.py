import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import NearestCentroid

from hyperpursuit.core.errors import Cancelled, HyperpursuitError
from hyperpursuit.core.fit.training import fit
from hyperpursuit.core.methods import METHODS
from hyperpursuit.core.model import UNCLASSIFIED
from hyperpursuit.core.monitor import Monitor
from hyperpursuit.core.numerics.calibration import fit_sharpness, softmax
from hyperpursuit.core.numerics.statistics import class_statistics
from hyperpursuit.core.options import Options
from hyperpursuit.core.reduce.discriminant import discriminant_features
from hyperpursuit.core.samples import Samples

from synthetic import accuracy, fields, gaussian_classes, noisy_image, pinned, random_points


def test_da_finds_scikit_learns_axes():
    samples = gaussian_classes(50, n_classes=4)
    ours = fit(samples, pinned(covariance="sample")).transform(samples.spectra)
    theirs = LinearDiscriminantAnalysis().fit_transform(samples.spectra, samples.labels)
    np.testing.assert_allclose(np.abs(np.corrcoef(ours.T, theirs.T)[:3, 3:]), np.eye(3), atol=1e-8)


def test_da_uses_the_pseudo_inverse_with_fewer_pixels_than_bands():
    samples = gaussian_classes(8, n_bands=40, n_classes=2)
    found = class_statistics(samples.spectra * np.arange(1, 41), samples.labels)
    expected = np.linalg.pinv(found.pooled, 1e-10) @ (found.means[0] - found.means[1])
    axis = discriminant_features(found)[0].matrix[:, 0]
    assert abs(np.corrcoef(axis, expected)[0, 1]) == pytest.approx(1)


def test_the_papers_classifier_is_the_bayes_rule_for_sample_statistics():
    samples = gaussian_classes([30, 60, 90])
    model = fit(samples, pinned(extract="none", covariance="sample", priors="training"))
    classes = [samples.spectra[samples.labels == label] for label in range(3)]
    joint = np.column_stack(
        [len(x) * multivariate_normal(x.mean(0), np.cov(x.T)).pdf(samples.spectra) for x in classes]
    )
    expected = joint / joint.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(model.predict_proba(samples.spectra), expected, atol=1e-9)


def test_minimum_distance_is_the_nearest_mean():
    samples = gaussian_classes([30, 60, 90], gap=1)
    model = fit(samples, Options(extract="none", classifier="min_distance"))
    expected = NearestCentroid().fit(samples.spectra, samples.labels).predict(samples.spectra)
    np.testing.assert_array_equal(model.predict(samples.spectra), expected)


def test_zero_mean_ml_sees_covariances_and_not_means():
    noise, labels = np.random.default_rng(0).normal(size=(2000, 6)), np.arange(2000) % 2
    wider = Samples.from_arrays(50 + noise * (1 + 2 * labels[:, None]), labels)
    shifted = Samples.from_arrays(50 + noise + labels[:, None], labels)
    assert accuracy(fit(wider, Options(classifier="zero_mean_ml")), wider) > 0.95
    assert accuracy(fit(shifted, Options(classifier="zero_mean_ml")), shifted) < 0.6


def rejected(options, per_class, n_bands, seed):
    model = fit(gaussian_classes(per_class, n_bands, 4, gap=8, seed=seed), options)
    new = gaussian_classes(2000, n_bands, 4, gap=8, seed=seed, draw=1)
    return np.mean(model.predict(new.spectra) == UNCLASSIFIED)


def test_chi_square_threshold_rejects_its_share_of_gaussian_pixels():
    options = pinned(extract="none", covariance="sample", threshold=2)
    assert rejected(options, 5000, 6, seed=0) == pytest.approx(0.02, abs=0.005)


@pytest.mark.parametrize(
    ("n_bands", "changes"),
    [(22, {"extract": "none", "covariance": "auto"}), (100, {}), (100, {"extract": "kernel"})],
)
def test_held_out_threshold_rejects_its_share_with_few_pixels(n_bands, changes):
    shares = [rejected(pinned(threshold=2, **changes), 45, n_bands, seed) for seed in range(6)]
    assert 0.008 < np.mean(shares) < 0.04


def test_sharpness_undoes_overconfidence():
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 2, (5000, 4))
    labels = (softmax(scores).cumsum(axis=1) < rng.random((5000, 1))).sum(axis=1)
    assert fit_sharpness(scores * 8, labels) == pytest.approx(1 / 8, rel=0.15)


def test_confidence_means_what_it_says():
    model = fit(gaussian_classes(45, 20, 4, gap=1.5), Options())
    new = gaussian_classes(2000, 20, 4, gap=1.5, draw=1)
    confidence = model.predict_proba(new.spectra).max(axis=1)
    assert confidence.mean() == pytest.approx(accuracy(model, new), abs=0.07)


def test_pursuit_of_pure_noise_earns_no_confidence():
    rng = np.random.default_rng(0)
    model = fit(Samples.from_arrays(rng.normal(size=(80, 200)), np.arange(80) % 2), Options())
    assert model.predict_proba(rng.normal(size=(500, 200))).max(axis=1).mean() < 0.62


@pytest.mark.parametrize("preprocess", list(METHODS["preprocess"])[1:])
@pytest.mark.parametrize("extract", list(METHODS["extract"])[1:])
def test_any_preprocessing_combines_with_any_extraction_and_is_obeyed(preprocess, extract):
    train, test = (gaussian_classes(40, 16, gap=12, draw=draw) for draw in (0, 1))
    for classifier, covariance in zip(METHODS["classifier"], ("looc", "auto", "sample")):
        options = pinned(preprocess=preprocess, n_groups=8, extract=extract)
        options = replace(options, classifier=classifier, covariance=covariance)
        model = fit(train, options)
        assert model.options == options
        if classifier != "zero_mean_ml":  # which is blind to these classes
            assert accuracy(model, test) > 0.9


@pytest.mark.parametrize("counts", [(1, 1), (1, 30, 30), (2, 2, 2), (1, 2, 500)])
@pytest.mark.parametrize("n_bands", [1, 5, 60])
def test_tiny_classes_train_and_keep_their_pixels(counts, n_bands):
    labels = np.repeat(np.arange(len(counts)), counts)
    noise = np.random.default_rng(0).normal(size=(len(labels), n_bands))
    samples = Samples.from_arrays(100 + 30 * labels[:, None] + noise, labels)
    assert accuracy(fit(samples, Options()), samples) == 1


@pytest.mark.parametrize("extract", ["auto", "kernel"])
@pytest.mark.parametrize("n_bands", [3, 40])
def test_classes_without_any_noise(extract, n_bands):
    truth = fields(30, 10)
    image = np.random.default_rng(0).integers(1, 999, (3, n_bands))[truth].astype(np.float32)
    samples, scene = random_points(image, truth, 20)
    np.testing.assert_array_equal(
        fit(samples, Options(extract=extract), scene).apply(image).classes, truth
    )


@pytest.mark.parametrize("unit", [1e-4, 1e4])
def test_the_unit_of_the_values_does_not_matter(unit):
    truth = fields(45, 15)
    image = noisy_image(truth, n_bands=40, gap=4)
    maps = []
    for values in (image, image * np.float32(unit)):
        samples, scene = random_points(values, truth, 30)
        maps.append(fit(samples, Options(), scene).apply(values).classes)
    assert np.mean(maps[0] == maps[1]) > 0.999


def test_automatic_priors_lie_between_equal_ones_and_the_training_shares():
    samples = gaussian_classes([20, 180], n_classes=2)
    automatic, equal = (fit(samples, Options(priors=name)).members[0] for name in ("auto", "equal"))
    assert 0.7 < automatic.decision.priors[1] < 0.85
    np.testing.assert_allclose(equal.decision.priors, 0.5)


def test_training_priors_count_the_pixels_that_a_sample_stands_for():
    samples = replace(gaussian_classes(50), stands_for=np.array([1, 1, 8]))
    priors = fit(samples, pinned(priors="training")).members[0].decision.priors
    np.testing.assert_allclose(priors, [0.1, 0.1, 0.8])


def test_subclasses_separate_a_class_with_two_modes():
    rng = np.random.default_rng(0)
    modes = np.arange(600) % 3
    samples = Samples.from_arrays(8.0 * modes[:, None] + rng.normal(size=(600, 3)), modes % 2)
    assert accuracy(fit(samples, pinned()), samples) < 0.7
    model = fit(samples, pinned(subclasses=True))
    assert accuracy(model, samples) > 0.99
    assert model.predict_proba(samples.spectra).shape == (600, 2)


@pytest.mark.parametrize("extract", ["auto", *METHODS["extract"]])
def test_subclasses_of_thinned_samples_give_the_same_classes(extract):
    modes = np.arange(600) % 3
    spectra = 8.0 * modes[:, None] + np.random.default_rng(0).normal(size=(600, 3))
    samples = Samples.from_arrays(spectra, modes % 2).thinned(300)
    assert accuracy(fit(samples, pinned(extract=extract, subclasses=True)), samples) > 0.98


def test_too_many_features_are_explained():
    model = fit(gaussian_classes(20), pinned(n_features=5))
    assert model.n_features == 2
    assert "one fewer than the classes" in model.reasons[-1]


def test_a_singular_class_is_named():
    with pytest.raises(HyperpursuitError, match=r"'1'.*4 pixels for 6 features.*COVARIANCE=auto"):
        fit(gaussian_classes([30, 4, 30]), Options(extract="none", covariance="sample"))


def test_a_model_pickles():
    samples = gaussian_classes(20)
    model = fit(samples, Options(extract="kernel"))
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(model)).predict_proba(samples.spectra),
        model.predict_proba(samples.spectra),
    )


def test_fitting_can_be_cancelled():
    class Stopped(Monitor):
        def check(self):
            raise Cancelled

    with pytest.raises(Cancelled):
        fit(gaussian_classes(20), Options(), monitor=Stopped())
