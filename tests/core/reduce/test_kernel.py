from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge

from hyperpursuit.core.fit.training import fit
from hyperpursuit.core.reduce.kernel import Kernel, kernel_regression
from hyperpursuit.core.samples import Samples

from synthetic import accuracy, gaussian_classes, pinned


def test_scores_and_left_out_scores_are_those_of_kernel_ridge_regression():
    samples = gaussian_classes(15)
    fitted, left_out, *_ = kernel_regression(samples, Kernel(4, 0.1, 100))
    points = fitted.metric(samples.spectra)
    gram = 1 / (1 + cdist(points, points, "sqeuclidean"))
    targets = np.eye(3)[samples.labels] - 1 / 3

    def ridge(kept):
        model = KernelRidge(alpha=0.1, kernel="precomputed")
        return model.fit(gram[np.ix_(kept, kept)], targets[kept]).predict(gram[:, kept])

    whole = ridge(np.arange(45))
    refitted = np.array([ridge(np.delete(np.arange(45), i))[i] for i in range(45)])
    np.testing.assert_allclose(fitted(samples.spectra), whole, atol=1e-4)
    np.testing.assert_allclose(left_out, refitted + (whole - refitted) / 15, atol=1e-4)
    np.testing.assert_allclose(fitted(samples.spectra, np.float32), whole, atol=1e-3)


@pytest.mark.parametrize("n_landmarks", [8, 100])
def test_the_error_is_that_of_refitting_without_each_group(n_landmarks):
    samples = gaussian_classes(30, n_classes=2)
    groups = np.arange(60) // 10
    samples = replace(samples, sample_ids=groups, group_ids=groups)
    step, _, error, _ = kernel_regression(samples, Kernel(4, 0.1, n_landmarks))
    likeness = 1 / (1 + cdist(step.metric(samples.spectra), step.landmarks, "sqeuclidean"))
    penalty = 0.1 / (1 + cdist(step.landmarks, step.landmarks, "sqeuclidean"))
    targets, squares = np.eye(2)[samples.labels] - 1 / 2, []
    for out in groups == np.arange(6)[:, None]:
        kept = likeness[~out]
        weights = np.linalg.solve(kept.T @ kept + penalty, kept.T @ targets[~out])
        squares.append(np.square(likeness[out] @ weights - targets[out]).sum(axis=1))
    assert error == pytest.approx(np.mean(squares) / 0.5, rel=1e-3)


def rings(count, seed):
    rng = np.random.default_rng(seed)
    labels, angles = np.arange(count) % 2, rng.uniform(0, 2 * np.pi, count)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return Samples.from_arrays(
        circle * (1 + labels[:, None]) + rng.normal(0, 0.1, (count, 2)), labels
    )


def test_auto_takes_a_kernel_where_no_line_will_do():
    model = fit(rings(200, 0), pinned(extract="auto"))
    assert model.options.extract == "kernel"
    assert accuracy(model, rings(1000, 1)) > 0.98


def test_landmarks_bound_the_model():
    model = fit(rings(20_000, 0), pinned(extract="kernel"))
    assert len(model.members[0].extraction.landmarks) <= 512
    assert accuracy(model, rings(1000, 1)) > 0.98
