import numpy as np
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge

from hyperpursuit.core.fit.training import fit
from hyperpursuit.core.reduce.kernel import kernel_regression
from hyperpursuit.core.samples import Samples

from synthetic import accuracy, gaussian_classes, pinned


def test_scores_and_left_out_scores_are_those_of_kernel_ridge_regression():
    samples = gaussian_classes(15)
    fitted, left_out, _ = kernel_regression(samples.spectra, samples.labels, 4, 0.1, 100)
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
    assert len(model.extraction.landmarks) <= 512
    assert accuracy(model, rings(1000, 1)) > 0.98
