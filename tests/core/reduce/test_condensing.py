import numpy as np
import pytest
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LinearRegression

from hyperpursuit.core.reduce.condensing import Imitation, forward_selection
from hyperpursuit.core.reduce.kernel import Kernel, kernel_regression
from hyperpursuit.core.samples import Samples


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    design = rng.normal(size=(60, 12)) @ (np.eye(12) + 0.4 * rng.normal(size=(12, 12)))
    return design, rng.normal(size=(12, 2)) * 0.6 ** np.arange(12)[:, None]


@pytest.mark.parametrize("count", [1, 3, 7])
def test_columns_are_those_of_stepwise_regression(problem, count):
    design, solution = problem
    everything = np.arange(len(design))
    theirs = SequentialFeatureSelector(
        LinearRegression(fit_intercept=False),
        n_features_to_select=count,
        scoring="neg_mean_squared_error",
        cv=[(everything, everything)],
    ).fit(design, design @ solution)
    ours = forward_selection(design.T @ design, solution, 0, count)
    assert sorted(ours) == np.flatnonzero(theirs.get_support()).tolist()


def test_selection_stops_as_soon_as_it_is_within_the_tolerance(problem):
    design, solution = problem
    wanted = design @ solution
    kept = forward_selection(design.T @ design, solution, 0.01, 99)
    last, before = (
        np.linalg.lstsq(design[:, columns], wanted, rcond=None)[1].sum() / np.square(wanted).sum()
        for columns in (kept, kept[:-1])
    )
    assert last <= 0.01 < before


def test_a_repeated_column_is_not_taken_again(problem):
    design = np.tile(problem[0][:, :3], 2)
    kept = forward_selection(design.T @ design, np.ones((6, 1)), 1e-9, 99)
    assert sorted(column % 3 for column in kept) == [0, 1, 2]


def test_an_easy_kernel_is_imitated_with_few_landmarks_and_axes():
    def draw(seed):
        labels = np.arange(600) % 3
        spectra = np.random.default_rng(seed).normal(size=(600, 14)) + 30 * np.eye(14)[labels]
        return Samples.from_arrays(spectra, labels)

    samples, others = draw(0), draw(1).spectra
    large = kernel_regression(samples, Kernel(32, 0.01, 150)).step
    imitation = Imitation.of(large, 0.01, samples.spectra, np.ones(600))
    small = imitation.with_fewer_axes(imitation.with_fewer_landmarks(0.002, 99), 0.001)
    assert len(small.landmarks) < 15
    assert small.metric.n_outputs == 4
    assert np.square(small(others) - large(others)).sum() < 0.004 * np.square(large(others)).sum()
