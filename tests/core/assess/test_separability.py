import numpy as np
from scipy.stats import multivariate_normal

from hyperpursuit.core.assess.separability import separability
from hyperpursuit.core.numerics.statistics import ClassStatistics


def test_terms_match_the_closed_form_for_independent_features():
    gap, variances = np.array([1.5, 1, 0.5, 0]), np.array([1.5, 1.9, 3, 3])
    covariances = np.array([np.eye(4), np.diag(variances)])
    found = separability(ClassStatistics(np.array([0 * gap, gap]), covariances, np.full(2, 9)))
    np.testing.assert_allclose(found.mean_term, (gap**2 / (1 + variances)).sum() / 4)
    ratios = (1 + variances) / (2 * np.sqrt(variances))
    np.testing.assert_allclose(found.covariance_term, np.log(ratios).sum() / 2)


def test_every_pair_matches_the_defining_integrals():
    rng = np.random.default_rng(0)
    means, shapes = rng.normal(size=(4, 2)), rng.normal(size=(4, 2, 6)) / 2
    covariances = shapes @ shapes.transpose(0, 2, 1)
    grid = np.mgrid[-15:15:0.1, -15:15:0.1].reshape(2, -1).T
    roots = np.sqrt(
        [multivariate_normal(*pair).pdf(grid) / 100 for pair in zip(means, covariances)]
    )
    found = separability(ClassStatistics(means, covariances, np.full(4, 9)))
    first, second = roots[found.first], roots[found.second]
    assert len(first) == 6
    np.testing.assert_allclose(found.bhattacharyya, -np.log((first * second).sum(axis=1)))
    np.testing.assert_allclose(found.jeffries_matusita, np.square(first - second).sum(axis=1))
