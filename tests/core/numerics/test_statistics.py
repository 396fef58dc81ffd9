import numpy as np

from hyperpursuit.core.numerics.projection import Projection
from hyperpursuit.core.numerics.statistics import class_statistics

RNG = np.random.default_rng(0)
PIXELS = RNG.integers(60_000, 65_000, (40, 3)).astype(np.uint16)
LABELS = RNG.permutation(np.repeat([0, 1, 2], [9, 30, 1]))


def test_equal_numpys_for_unsigned_values_and_a_single_pixel():
    found = class_statistics(PIXELS, LABELS)
    assert found.counts.tolist() == [9, 30, 1]
    for label in (0, 1):
        np.testing.assert_allclose(found.means[label], PIXELS[label == LABELS].mean(axis=0))
        np.testing.assert_allclose(found.covariances[label], np.cov(PIXELS[label == LABELS].T))
    assert not found.covariances[2].any()


def test_pooled_is_the_covariance_of_the_residuals():
    found = class_statistics(PIXELS, LABELS)
    np.testing.assert_allclose(found.pooled, np.cov((PIXELS - found.means[LABELS]).T, ddof=3))
    shared = class_statistics(PIXELS, LABELS, shared=True)
    np.testing.assert_allclose(shared.covariances, found.pooled[None])


def test_projected_statistics_are_those_of_projected_pixels():
    projection = Projection(np.array([[1.0, 2], [0, -1], [3, 1]]), np.array([5.0, -7]))
    found = class_statistics(PIXELS, LABELS).projected(projection)
    expected = class_statistics(projection(PIXELS), LABELS)
    np.testing.assert_allclose(found.means, expected.means)
    np.testing.assert_allclose(found.covariances, expected.covariances)
