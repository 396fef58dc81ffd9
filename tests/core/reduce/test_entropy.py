import numpy as np
import pytest
from scipy.stats import multivariate_normal

from hyperpursuit.core.reduce import entropy
from hyperpursuit.core.reduce.entropy import negative_entropy


def test_equals_a_plain_kernel_estimate_less_the_normal_value():
    pixels = np.random.default_rng(0).exponential(size=(40, 2)) @ [[1, 2], [0, 3]]
    covariance = np.cov(pixels.T, ddof=0)
    kernel = multivariate_normal(cov=covariance * 40 ** (-1 / 3))
    densities = [kernel.pdf(np.delete(pixels, i, 0) - pixels[i]).mean() for i in range(40)]
    expected = np.log(densities).mean() + multivariate_normal(cov=covariance).entropy()
    assert negative_entropy(pixels)[0] == pytest.approx(expected)


def test_is_near_zero_for_a_normal_and_near_the_closed_form_for_two_modes():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(800, 1))
    assert negative_entropy(noise)[0] == pytest.approx(0, abs=0.03)
    modes = noise + rng.choice([-3, 3], (800, 1))
    assert negative_entropy(modes)[0] == pytest.approx(np.log(10) / 2 - np.log(2), abs=0.1)


@pytest.mark.parametrize("limit", [20, 800])
def test_gradient_equals_finite_differences(limit, monkeypatch):
    monkeypatch.setattr(entropy, "DENSITY_PIXELS", limit)
    rng = np.random.default_rng(1)
    pixels = rng.exponential(size=(50, 3)) @ rng.normal(size=(3, 3))
    gradient = negative_entropy(pixels)[1]
    for step in 1e-6 * rng.normal(size=(5, 50, 3)):
        change = negative_entropy(pixels + step)[0] - negative_entropy(pixels - step)[0]
        assert (gradient * step).sum() == pytest.approx(change / 2, rel=1e-4)
