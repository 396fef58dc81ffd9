import numpy as np
from scipy.linalg import subspace_angles

from hyperpursuit.core.numerics.statistics import ClassStatistics, class_statistics
from hyperpursuit.core.reduce.boundary import decision_boundary_features


def extract(means, covariances, known=False):
    rng = np.random.default_rng(0)
    # By Cholesky, since the signs of an SVD, and so the pixels, would depend on the LAPACK.
    pairs = zip(means, covariances)
    pixels = np.vstack([rng.multivariate_normal(*pair, 5000, method="cholesky") for pair in pairs])
    labels = np.repeat(range(len(means)), 5000)
    statistics = class_statistics(pixels, labels)
    if known:
        statistics = ClassStatistics(np.array(means), np.array(covariances), statistics.counts)
    return decision_boundary_features(pixels, labels, statistics)


def degrees(found, expected):
    return np.degrees(subspace_angles(found, expected).max())


def test_equal_covariances_give_fishers_direction_alone():
    shape = np.random.default_rng(1).normal(size=(5, 5))
    covariance, gap = shape @ shape.T, np.array([1.0, 2, 0, -1, 0.5])
    projection, values = extract([0 * gap, gap], [covariance] * 2, known=True)
    assert degrees(projection.matrix[:, :1], np.linalg.solve(covariance, gap)[:, None]) < 1e-3
    np.testing.assert_allclose(values, [1, 0, 0, 0, 0], atol=1e-9)


def test_finds_the_plane_in_which_only_covariances_differ():
    mixing = np.random.default_rng(2).normal(size=(6, 6)) + 3 * np.eye(6)
    covariances = [mixing.T @ np.diag(v) @ mixing for v in ([1] * 6, [9, 6, 1, 1, 1, 1])]
    projection, values = extract(np.zeros((2, 6)), covariances)
    assert degrees(projection.matrix[:, :2], np.linalg.inv(mixing)[:, :2]) < 5
    assert values[:2].sum() > 0.98 and values[1] > 0.2


def test_normals_of_a_circular_boundary_point_every_way():
    _, values = extract(np.zeros((2, 2)), [np.eye(2), 9 * np.eye(2)], known=True)
    np.testing.assert_allclose(values, 0.5, atol=0.05)


def test_three_classes_need_the_plane_of_their_means():
    means = 3 * np.eye(5)[:3] * [1, 1, 0, 0, 0]
    projection, values = extract(means, [np.eye(5)] * 3)
    assert degrees(projection.matrix[:, :2], np.eye(5)[:, :2]) < 5
    assert values[:2].sum() > 0.99
