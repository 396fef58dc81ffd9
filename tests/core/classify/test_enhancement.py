import numpy as np

from hyperpursuit.core.classify.enhancement import enhance
from hyperpursuit.core.classify.gaussian import Gaussians
from hyperpursuit.core.numerics.statistics import class_statistics

MEANS = np.array([[0.0, 0, 0, 0], [3, 0, 0, 0]])


def draw(rng, count):
    labels = np.repeat([0, 1], count)
    return MEANS[labels] + rng.normal(size=(2 * count, 4)), labels


def accuracy(statistics, pixels, labels):
    gaussians = Gaussians(statistics.means, statistics.covariances, np.full(2, 0.5))
    return (gaussians.scores(pixels).argmax(axis=1) == labels).mean()


def test_clear_members_count_like_training_pixels():
    rng = np.random.default_rng(0)
    pixels, labels = draw(rng, 300)
    pixels[labels == 1] += 50
    inner = class_statistics(pixels, labels).means[labels] * 0.3 + pixels * 0.7
    more, more_labels = inner[::10], labels[::10]
    found = enhance(class_statistics(pixels, labels), pixels, labels, more)
    expected = class_statistics(np.vstack([pixels, more]), np.hstack([labels, more_labels]))
    np.testing.assert_allclose(found.means, expected.means)
    np.testing.assert_allclose(found.covariances, expected.covariances, atol=1e-3)


def test_closes_much_of_the_gap_to_the_bayes_accuracy():
    rng = np.random.default_rng(1)
    scene, truth = draw(rng, 1000)
    before, after = [], []
    for _ in range(10):
        pixels, labels = draw(rng, 15)
        statistics = class_statistics(pixels, labels)
        before.append(accuracy(statistics, scene, truth))
        after.append(accuracy(enhance(statistics, pixels, labels, scene), scene, truth))
    bayes = ((scene[:, 0] > 1.5) == truth).mean()
    assert bayes - np.mean(after) < 0.7 * (bayes - np.mean(before))


def test_a_cover_that_is_in_no_class_does_not_capture_one():
    rng = np.random.default_rng(2)
    pixels, labels = draw(rng, 100)
    foreign = rng.normal([0, 4, 0, 0], size=(5000, 4))
    scene = np.vstack([draw(rng, 500)[0], foreign])
    found = enhance(class_statistics(pixels, labels), pixels, labels, scene)
    np.testing.assert_allclose(found.means, MEANS, atol=0.4)
