import numpy as np
import pytest

from hyperpursuit.core.assess.accuracy import Confusion
from hyperpursuit.core.assess.pairs import class_pairs, mutual_confusion
from hyperpursuit.core.fit.training import fit
from hyperpursuit.core.options import Options
from hyperpursuit.core.samples import Samples


def test_mutual_confusion_averages_the_ways_that_were_tested():
    # Columns are reference classes. The last two were never tested.
    counts = np.zeros((5, 4), int)
    counts[:, 0], counts[:, 1] = (70, 10, 15, 0, 5), (5, 5, 0, 0, 0)
    shares = mutual_confusion(Confusion(counts))
    assert shares[0, 1] == shares[1, 0] == pytest.approx((0.1 + 0.5) / 2)
    assert shares[0, 2] == pytest.approx(0.15)
    assert np.isnan(shares[2, 3])


def test_pairs_have_the_closed_form_distance_and_come_hardest_first():
    rng = np.random.default_rng(0)
    labels = np.arange(3).repeat(4000)
    spectra = rng.normal(size=(len(labels), 3))
    spectra[:, 0] += np.array([0, 4, 6])[labels]
    samples = Samples.from_arrays(spectra, labels)
    options = Options(preprocess="none", extract="da", covariance="sample")
    model = fit(samples, options)
    pairs = class_pairs(model, samples, options, None)
    np.testing.assert_allclose(pairs.distances.bhattacharyya, [2, 4.5, 0.5], rtol=0.08)
    assert np.isnan(pairs.confusion).all()
    assert pairs.hardest_first.tolist() == [2, 0, 1]

    first_taken_for_last = Confusion.of(labels, np.where(labels == 0, 2, labels), 3)
    assert class_pairs(model, samples, options, first_taken_for_last).hardest_first.tolist() == [
        1,
        2,
        0,
    ]
