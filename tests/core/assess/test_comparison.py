import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from hyperpursuit.core.assess.accuracy import Confusion
from hyperpursuit.core.assess.comparison import (
    TRAINING_PIXELS_PER_CLASS,
    Chain,
    Score,
    Trial,
    methods_for,
    pooled,
    run_trial,
)
from hyperpursuit.core.folds import near_folds
from hyperpursuit.core.monitor import SILENT
from hyperpursuit.core.samples import Samples

PRINCIPAL, DISCRIMINANT = Chain("pca", "none"), Chain("none", "da")


def hidden_in_the_quietest_band(seed, count):
    rng = np.random.default_rng(seed)
    labels = np.arange(2).repeat(count)
    spectra = rng.normal(size=(len(labels), 3)) * [30, 10, 1]
    spectra[:, 2] += 2 * labels
    return Samples.from_arrays(spectra, labels)


def accuracies(trial, methods):
    scores = run_trial(trial, methods, 0, SILENT)
    return {(s.method, s.n_features): s.confusion.overall_accuracy for s in scores}


def test_curves_match_the_bayes_rate_and_scikit_learn():
    train, test = hidden_in_the_quietest_band(0, 200), hidden_in_the_quietest_band(1, 3000)
    found = accuracies(Trial.of(train, test), [DISCRIMINANT, PRINCIPAL])
    assert list(found) == [(DISCRIMINANT, 1), *((PRINCIPAL, n) for n in (1, 2, 3))]
    assert found[DISCRIMINANT, 1] == pytest.approx(0.8413, abs=0.015)  # the normal's area below 1
    for count in (1, 2, 3):
        pca = PCA(count).fit(train.spectra)
        peer = QuadraticDiscriminantAnalysis().fit(pca.transform(train.spectra), train.labels)
        expected = peer.score(pca.transform(test.spectra), test.labels)
        assert found[PRINCIPAL, count] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("n_bands", [1, 6, 40])
def test_every_method_scores_chance_on_noise(n_bands):
    rng = np.random.default_rng(0)
    train, test = (
        Samples.from_arrays(rng.normal(size=(2 * count, n_bands)), np.arange(2).repeat(count))
        for count in (15, 500)
    )
    methods = methods_for(train)
    found = accuracies(Trial.of(train, test), methods)
    assert {method for method, _ in found} == set(methods)
    assert list(found.values()) == pytest.approx([0.5] * len(found), abs=0.06)


def test_a_trial_is_bounded_and_keeps_its_sides_apart():
    samples = hidden_in_the_quietest_band(0, 1000)
    train, test = Trial.of(samples, samples, near_folds(samples, 0)[0])
    assert train.counts.tolist() == [TRAINING_PIXELS_PER_CLASS] * 2
    assert not set(train.sample_ids) & set(test.sample_ids)


def test_pooling_keeps_only_points_that_every_trial_reached():
    counts = np.array([[3, 1], [0, 2], [0, 0]])
    one, two = (Score(PRINCIPAL, n, Confusion(counts)) for n in (1, 2))
    [(_, n_features, confusion)] = pooled([[one, two], [one]])
    assert n_features == 1
    np.testing.assert_array_equal(confusion.counts, 2 * counts)
