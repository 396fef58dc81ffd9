import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import chi2, multivariate_normal

from hyperpursuit.core.classify.gaussian import Gaussians


@pytest.mark.parametrize("n_covariances", [1, 3])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_posteriors_follow_bayes_rule(n_covariances, dtype):
    rng = np.random.default_rng(0)
    means, shapes = rng.normal(size=(3, 4)), rng.normal(size=(n_covariances, 4, 9))
    covariances, priors = shapes @ shapes.transpose(0, 2, 1), np.array([0.2, 0.7, 0.1])
    pixels = (3 * rng.normal(size=(40_001, 4))).astype(dtype)
    joint = np.column_stack(
        [
            priors[i] * multivariate_normal(means[i], covariances[i % n_covariances]).pdf(pixels)
            for i in range(3)
        ]
    )
    found = softmax(Gaussians(means, covariances, priors).scores(pixels), axis=1)
    np.testing.assert_allclose(found, joint / joint.sum(axis=1, keepdims=True), atol=1e-5)


def test_distances_of_a_class_follow_chi_square():
    rng = np.random.default_rng(1)
    shape = rng.normal(size=(5, 5))
    gaussians = Gaussians(np.full((1, 5), 7.0), (shape.T @ shape)[None], np.ones(1))
    distances = gaussians.distances(7 + rng.normal(size=(50_000, 5)) @ shape)
    assert (distances > chi2.ppf(0.98, 5)).mean() == pytest.approx(0.02, abs=0.002)
