from dataclasses import replace

import numpy as np
import pytest

from hyperpursuit.core.assess.suspects import check_samples
from hyperpursuit.core.errors import Cancelled
from hyperpursuit.core.monitor import Monitor
from hyperpursuit.core.samples import Samples

# Classes 0 and 1 are similar crops; class 2 is nothing like them.
CENTRES = np.array([[0, 0, 0, 0], [0.7, 0, 0, 0], [0, 12, 12, 0]])


def plots(true_classes, given_classes, seed=0, size=6):
    rng = np.random.default_rng(seed)
    ids = np.arange(len(true_classes)).repeat(size)
    own_look = CENTRES[true_classes] + rng.normal(0, 0.7, (len(true_classes), 4))
    spectra = own_look[ids] + rng.normal(0, 0.7, (len(ids), 4))
    return Samples(spectra, np.asarray(given_classes)[ids], ("a", "b", "c"), ids, ids)


@pytest.mark.parametrize("seed", range(5))
def test_gross_errors_are_flagged_and_similar_crops_are_not(seed):
    truth = np.arange(3).repeat(15)
    given = truth.copy()
    given[[0, 40]] = 2, 1
    verdicts = check_samples(plots(truth, given, seed), seed)
    assert np.flatnonzero(verdicts.suspect).tolist() == [0, 40]
    assert verdicts.looks_like[40] == 2
    assert verdicts.agreement[[0, 40]].tolist() == [0, 0]
    assert (verdicts.agreement[1:30] < 0.5).sum() > 3


def test_wrong_features_do_not_vouch_for_each_other():
    truth = np.arange(3).repeat(10)
    given = truth.copy()
    given[-3:] = 0
    assert np.flatnonzero(check_samples(plots(truth, given)).suspect).tolist() == [27, 28, 29]


def test_with_few_bands_a_steady_difference_is_enough():
    """The classes differ by a log likelihood ratio of only about 10, but every plot shows it."""
    rng, ids = np.random.default_rng(0), np.arange(16).repeat(60)
    truth = np.arange(2).repeat(8)
    given = np.r_[1, truth[1:]]
    spectra = rng.normal(0, 1, (len(ids), 3)) + truth[ids, None] * [5.5, 0, 0]
    verdicts = check_samples(Samples(spectra, given[ids], ("land", "water"), ids, ids))
    assert np.flatnonzero(verdicts.suspect).tolist() == [0]
    assert verdicts.evidence[0] < 12


def test_the_only_feature_of_a_class_gets_no_verdict():
    truth = np.array([0, 0, 0, 1, 1, 1, 2])
    verdicts = check_samples(plots(truth, truth))
    assert np.isnan(verdicts.agreement).tolist() == [False] * 6 + [True]
    assert verdicts.looks_like[6] == -1
    assert not verdicts.suspect.any()


def test_one_pixel_a_class_gets_no_verdicts():
    verdicts = check_samples(plots(np.arange(3), np.arange(3), size=1))
    assert np.isnan(verdicts.agreement).all()


def test_verdicts_do_not_depend_on_the_unit_or_on_the_ids():
    truth = np.arange(3).repeat(8)
    samples = plots(truth, truth)
    other = replace(samples, spectra=samples.spectra * 1e-4, sample_ids=7 * samples.sample_ids - 9)
    first, second = check_samples(samples), check_samples(other)
    np.testing.assert_allclose(first.evidence, second.evidence, atol=1e-6)
    np.testing.assert_array_equal(second.sample_ids, 7 * first.sample_ids - 9)


def test_it_can_be_cancelled():
    class Stop(Monitor):
        def check(self):
            raise Cancelled

    truth = np.arange(3).repeat(4)
    with pytest.raises(Cancelled):
        check_samples(plots(truth, truth), monitor=Stop())
