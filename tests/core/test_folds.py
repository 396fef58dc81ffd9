from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from hyperpursuit.core.fit.held_out import out_of_fold
from hyperpursuit.core.folds import distant_folds, gaps_between, matched_folds, near_folds
from hyperpursuit.core.options import Options
from hyperpursuit.core.samples import Samples

from synthetic import gaussian_classes, pinned


@pytest.mark.parametrize("folds", [near_folds, distant_folds])
@pytest.mark.parametrize("seed", range(8))
def test_groups_stay_whole_and_every_class_is_always_trained(folds, seed):
    rng = np.random.default_rng(seed)
    samples = gaussian_classes(rng.integers(20, 60, 3))
    groups = rng.integers(0, 6, len(samples)) + samples.labels * (seed % 2) * 10
    samples = replace(samples, group_ids=groups, positions=rng.integers(0, 99, (len(samples), 2)))
    found = folds(samples, seed)
    for train, test in found:
        assert not set(groups[train]) & set(groups[test])
        assert set(samples.labels[train]) == {0, 1, 2}
    assert sorted(np.concatenate([fold.test for fold in found])) == list(range(len(samples)))


def test_a_single_polygon_is_cut_into_halves():
    samples = gaussian_classes(40, n_classes=2)
    positions = np.column_stack([samples.labels * 50, np.arange(80) % 40])
    samples = replace(samples, group_ids=samples.labels, positions=positions)
    folds = distant_folds(samples, 0)
    assert sum(len(fold.test) for fold in folds) == 80
    for train, test in folds:
        assert np.median(cdist(positions[train], positions[test]).min(axis=0)) >= 10


def test_points_in_a_few_fields_do_not_vouch_for_new_ground():
    """Each field has a spectrum of its own, and its class says nothing about it."""
    rng = np.random.default_rng(0)
    field = np.repeat(np.arange(24), 10)
    positions = 60 * np.column_stack(divmod(field, 5)) + rng.integers(0, 12, (240, 2))
    spectra = rng.normal(0, 10, (24, 6))[field] + rng.normal(size=(240, 6))
    samples = replace(Samples.from_arrays(spectra, field % 6), positions=positions)

    def accuracy(folds):
        held = out_of_fold(samples, pinned(extract="kernel"), folds(samples, 0))
        return np.mean(samples.labels[held.indices] == held.mapped.classes)

    assert accuracy(near_folds) > 0.9
    assert accuracy(distant_folds) < 0.4


def test_gaps_are_those_to_the_nearest_pixel():
    first, second = np.random.default_rng(0).integers(0, 10**5, (2, 300, 2))
    np.testing.assert_allclose(gaps_between(first, second), cdist(first, second).min(axis=1))


@pytest.mark.parametrize(("spread", "least", "most"), [(500, 0, 25), (6, 40, 500)])
def test_folds_lie_as_far_off_as_the_map_does(spread, least, most):
    """Samples all over the scene are tested near each other, and clustered ones far apart."""
    rng, samples = np.random.default_rng(0), gaussian_classes(100)
    clusters = rng.integers(0, 500, (20, 2))[np.arange(300) % 20]
    positions = (clusters + rng.integers(0, spread, (300, 2))) % 500
    map_gaps = gaps_between(rng.integers(0, 500, (500, 2)), positions)
    folds = matched_folds(replace(samples, positions=positions), 0, map_gaps)
    gaps = np.concatenate(
        [gaps_between(positions[test], positions[train]) for train, test in folds]
    )
    assert least < np.median(gaps) < most


def test_no_held_out_label_reaches_any_step():
    noise = np.random.default_rng(0).normal(size=(120, 100))
    samples = Samples.from_arrays(noise, np.arange(120) % 2)
    held = out_of_fold(samples, Options(spatial="none"), near_folds(samples, 0))
    assert np.mean(samples.labels[held.indices] == held.mapped.classes) < 0.62


def test_thinning_takes_from_the_largest_classes():
    labels = np.repeat([0, 1, 2], [5, 100, 1000])
    samples = Samples.from_arrays(np.zeros((len(labels), 1)), labels)
    assert samples.thinned(105).counts.tolist() == [5, 50, 50]
    assert len(samples.thinned(5000)) == len(labels)


def test_folds_too_small_for_sample_covariances_give_no_figure_and_no_error():
    samples = gaussian_classes(12, n_bands=10)
    options = pinned(extract="none", covariance="sample")
    assert out_of_fold(samples, options, near_folds(samples, 0)) is None
