import numpy as np
import pytest

from hyperpursuit.core.assess.separability import separability
from hyperpursuit.core.errors import HyperpursuitError, SingularCovariance
from hyperpursuit.core.fit.training import fit
from hyperpursuit.core.numerics.projection import Projection
from hyperpursuit.core.numerics.statistics import class_statistics
from hyperpursuit.core.options import Options
from hyperpursuit.core.reduce.grouping import equal_groups, gap_edges, membership
from hyperpursuit.core.reduce.preprocessing import preprocess
from hyperpursuit.core.reduce.pursuit import FLOOR, BhattacharyyaIndex, EntropyIndex, pursue
from hyperpursuit.core.samples import Samples

from synthetic import accuracy, gaussian_classes, pinned

SAMPLES = gaussian_classes(30, n_bands=9, n_classes=4)
STATISTICS = class_statistics(SAMPLES.spectra, SAMPLES.labels)
MATRIX = np.random.default_rng(1).normal(size=(9, 3))


@pytest.mark.parametrize(
    "index",
    [
        BhattacharyyaIndex(STATISTICS.means, STATISTICS.covariances, 1),
        BhattacharyyaIndex(STATISTICS.means, STATISTICS.covariances, -20),
        BhattacharyyaIndex(STATISTICS.means, STATISTICS.pooled[None], -1),
        EntropyIndex(SAMPLES.spectra),
    ],
)
def test_gradient_matches_finite_differences(index):
    steps = 1e-6 * np.eye(MATRIX.size).reshape(-1, *MATRIX.shape)
    slopes = [(index(MATRIX + step)[0] - index(MATRIX - step)[0]) / 2e-6 for step in steps]
    np.testing.assert_allclose(index(MATRIX)[1].ravel(), slopes, atol=1e-6)


@pytest.mark.parametrize(("power", "summary"), [(1, np.mean), (-5000, np.min)])
def test_index_is_the_average_or_the_minimum_distance(power, summary):
    distances = separability(STATISTICS.projected(Projection.linear(MATRIX))).bhattacharyya
    value, _ = BhattacharyyaIndex(STATISTICS.means, STATISTICS.covariances, power)(MATRIX)
    assert np.exp(value) - FLOOR == pytest.approx(summary(distances), rel=2e-3)


def test_one_group_of_two_classes_finds_fishers_direction():
    index = BhattacharyyaIndex(STATISTICS.means[:2], STATISTICS.pooled[None], 1)
    found = pursue(index, (0, 9), penalty=0, steps=200)[:, 0]
    fisher = np.linalg.solve(STATISTICS.pooled, STATISTICS.means[0] - STATISTICS.means[1])
    assert abs(found @ fisher) / np.linalg.norm(found) / np.linalg.norm(fisher) > 0.9999


def rise_and_dip(per_class, seed, height):
    rng = np.random.default_rng(seed)
    labels = np.repeat([0, 1], per_class)
    shape = np.tile(1 + 0.3 * np.sin(np.arange(100) / 15), (len(labels), 1))
    shape[labels == 1, 42:44] += height, -height
    brightness = rng.uniform(0.6, 1.4, (len(labels), 1))
    return Samples.from_arrays(shape * brightness + rng.normal(0, height / 4, shape.shape), labels)


@pytest.mark.parametrize(("seed", "height"), [(0, 0.1), (1, 0.02), (2, 0.003)])
@pytest.mark.parametrize("n_groups", [0, 10])
def test_pursuit_keeps_what_averaging_destroys(seed, height, n_groups):
    train, test = rise_and_dip(60, seed, height), rise_and_dip(500, seed + 100, height)
    assert accuracy(fit(train, Options(n_groups=n_groups)), test) > 0.9
    assert accuracy(fit(train, Options(preprocess="average", n_groups=10)), test) < 0.58


def test_weights_stay_inside_equal_groups():
    found = preprocess(gaussian_classes(10, n_bands=50), Options(n_groups=7))
    assert found.edges == equal_groups(50, 7) == (0, 7, 14, 21, 28, 35, 42, 50)
    assert not found.projection.matrix[membership(found.edges) == 0].any()
    np.testing.assert_allclose(np.abs(found.projection.matrix).sum(axis=0), 1)


def test_no_group_spans_a_gap_in_the_wavelengths():
    wavelengths = np.r_[400:730:10, 900:1010:10, 1400:1760:10].astype(float)
    assert gap_edges(80, wavelengths) == (0, 33, 44, 80)
    samples = gaussian_classes(20, n_bands=80)
    samples = Samples(**vars(samples) | {"wavelengths": wavelengths})
    assert {33, 44} < set(preprocess(samples, Options()).edges)


def test_groups_are_finer_where_the_classes_differ():
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1], 200)
    spectra = rng.normal(size=(400, 112))
    spectra[labels == 1, 56:64] += [1, 1, 1, 1, -1, -1, -1, -1]
    assert 60 in preprocess(Samples.from_arrays(spectra, labels), Options()).edges


def test_the_papers_pursuit_names_a_class_that_is_too_small():
    with pytest.raises(HyperpursuitError, match=r"'0'.*10 pixels for 12 features.*COVARIANCE=auto"):
        fit(gaussian_classes(10, n_bands=48), pinned(covariance="sample", n_groups=12))


def test_the_plain_reductions():
    samples = gaussian_classes(20, n_bands=12)
    spectra = samples.spectra

    def reduced(method):
        return preprocess(samples, Options(preprocess=method, n_groups=4)).projection(spectra)

    np.testing.assert_allclose(reduced("average"), spectra.reshape(-1, 4, 3).mean(axis=2))
    np.testing.assert_allclose(reduced("nth"), spectra[:, 1::3])
    axes, sizes, _ = np.linalg.svd(spectra - spectra.mean(axis=0), full_matrices=False)
    np.testing.assert_allclose(np.abs(reduced("pca")), np.abs(axes * sizes)[:, :4], atol=1e-9)


def test_weights_that_flatten_a_class_are_refused_with_advice():
    index = BhattacharyyaIndex(np.eye(2, 4), np.array([np.eye(4), np.zeros((4, 4))]), 1)
    with pytest.raises(SingularCovariance, match="COVARIANCE=auto"), np.errstate(all="ignore"):
        pursue(index, (0, 2, 4), 0.0, 5)
