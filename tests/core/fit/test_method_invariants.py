"""What every optional method promises, whatever the training pixels are like."""

import numpy as np
import pytest

from hyperpursuit.core.classify.enhancement import enhance
from hyperpursuit.core.classify.gaussian import Gaussians
from hyperpursuit.core.classify.subclasses import split_classes
from hyperpursuit.core.errors import Cancelled
from hyperpursuit.core.monitor import SILENT, Monitor
from hyperpursuit.core.numerics.looc import leave_one_out_covariances
from hyperpursuit.core.numerics.statistics import class_statistics
from hyperpursuit.core.reduce.boundary import decision_boundary_features
from hyperpursuit.core.reduce.entropy import negative_entropy
from hyperpursuit.core.reduce.nwfe import nonparametric_features
from hyperpursuit.core.reduce.selection import select_features

pytestmark = pytest.mark.filterwarnings("error")


def distances(statistics, pixels):
    return Gaussians(statistics.means, statistics.covariances, statistics.counts).distances(pixels)


def looc(pixels, labels, monitor):
    return distances(leave_one_out_covariances(pixels, labels, monitor), pixels)


def dbfe(pixels, labels, monitor):
    statistics = leave_one_out_covariances(pixels, labels)
    return decision_boundary_features(pixels, labels, statistics, monitor)[0].first(2)(pixels)


def nwfe(pixels, labels, monitor):
    return nonparametric_features(pixels, labels, monitor)[0].first(2)(pixels)


def select(pixels, labels, monitor):
    statistics = class_statistics(pixels, labels)
    return np.hstack([select_features(statistics, count, monitor) for count in (0, 1, 6)])


def subclasses(pixels, labels, monitor):
    return np.hstack(split_classes(pixels, labels, 0, monitor))


def enhanced(pixels, labels, monitor):
    statistics = leave_one_out_covariances(pixels, labels)
    return distances(enhance(statistics, pixels, labels, pixels[::2], monitor), pixels)


def entropy(pixels, labels, monitor):
    return negative_entropy(pixels)[0]


LONG_METHODS = [looc, dbfe, nwfe, select, subclasses, enhanced]
every_method = pytest.mark.parametrize("method", [*LONG_METHODS, entropy])


def draw(counts, size):
    rng = np.random.default_rng(0)
    labels = np.repeat(range(len(counts)), counts)
    means = rng.normal(size=(len(counts), size))
    return 9 + means[labels] + rng.normal(size=(len(labels), size)), labels


@every_method
@pytest.mark.parametrize("counts", [(70, 8, 30), (1, 2, 40)])
def test_the_unit_of_each_feature_does_not_matter(method, counts):
    pixels, labels = draw(counts, 12)
    rescaled = method(pixels * np.geomspace(1e-9, 1e6, 12), labels, SILENT)
    np.testing.assert_allclose(rescaled, method(pixels, labels, SILENT), rtol=1e-4, atol=1e-5)


@every_method
@pytest.mark.parametrize("counts", [(1, 1), (1, 2, 3), (3, 3), (1, 60)])
@pytest.mark.parametrize("size", [1, 4, 40])
@pytest.mark.parametrize("flaw", ["none", "constant band", "copied band", "coarse", "all alike"])
def test_tiny_classes_and_degenerate_bands_give_finite_results(method, counts, size, flaw):
    pixels, labels = draw(counts, size)
    pixels = {
        "none": pixels,
        "constant band": np.column_stack([pixels, np.full(len(pixels), 0.1)]),
        "copied band": np.column_stack([pixels, pixels[:, 0]]),
        "coarse": (pixels // 3).astype(np.uint8),
        "all alike": np.full_like(pixels, 0.1),
    }[flaw]
    assert np.isfinite(method(pixels, labels, SILENT)).all()


@pytest.mark.parametrize("method", LONG_METHODS)
def test_can_be_cancelled(method):
    class Cancelling(Monitor):
        def check(self):
            raise Cancelled

    with pytest.raises(Cancelled):
        method(*draw((30, 30), 8), Cancelling())
