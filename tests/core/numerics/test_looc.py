import numpy as np
import pytest

from hyperpursuit.core.numerics.looc import SHARES, leave_one_out_covariances


def anchors(classes, label):
    own = np.cov(classes[label].T)
    scatter = sum((len(pixels) - 1) * np.cov(pixels.T) for pixels in classes)
    return own, scatter / (sum(map(len, classes)) - len(classes))


def plain_looc(classes, label):
    """Refit without each pixel in turn, for every mixture."""
    own, pooled = anchors(classes, label)

    def mixtures(full_own, full_pooled):
        path = [np.diag(np.diag(own)), full_own, full_pooled, np.diag(np.diag(pooled))]
        return np.array([(1 - t) * path[i] + t * path[i + 1] for i in range(3) for t in SHARES])

    costs = 0
    for index, pixel in enumerate(classes[label]):
        rest = [*classes[:label], np.delete(classes[label], index, 0), *classes[label + 1 :]]
        tried = mixtures(*anchors(rest, label)) + 1e-9 * np.eye(len(own))
        gap = pixel - rest[label].mean(axis=0)
        costs = costs + np.linalg.slogdet(tried)[1] + np.linalg.inv(tried) @ gap @ gap
    return mixtures(own, pooled)[np.argmin(costs)]


@pytest.mark.parametrize("seed", range(3))
def test_equals_refitting_without_each_pixel(seed):
    rng = np.random.default_rng(seed)
    common = rng.normal(size=(6, 6))
    shapes = [common, common, common + rng.normal(size=(6, 6)), np.diag(rng.uniform(1, 9, 6))]
    classes = [rng.normal(size=(n, 6)) @ shape for n, shape in zip((4, 30, 25, 12), shapes)]
    labels = np.repeat(range(4), [len(pixels) for pixels in classes])
    found = leave_one_out_covariances(np.vstack(classes), labels)
    for label in range(4):
        np.testing.assert_allclose(found.covariances[label], plain_looc(classes, label), atol=1e-5)
