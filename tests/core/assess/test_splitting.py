import numpy as np
import pytest

from hyperpursuit.core.assess.splitting import hold_out


def test_each_class_gives_its_share_and_keeps_one_for_training():
    labels = np.repeat([0, 1, 2, 3], [100, 10, 2, 1])
    held = hold_out(labels, np.arange(len(labels)), 0.3, seed=0)
    assert np.bincount(labels[held], minlength=4).tolist() == [30, 3, 1, 0]


@pytest.mark.parametrize("seed", range(40))
def test_mixed_groups_stay_whole_and_every_class_trains(seed):
    random = np.random.default_rng(seed)
    labels, groups = (
        np.unique(random.integers(0, count, 25), return_inverse=True)[1] for count in (8, 12)
    )
    held = hold_out(labels, groups, random.uniform(0.05, 0.95), seed)
    assert not set(groups[held]) & set(groups[~held])
    assert set(labels[~held]) == set(labels)


@pytest.mark.parametrize("seed", range(10))
def test_a_class_found_only_beside_others_still_reaches_both_sides(seed):
    groups = np.array([0, 1, 2, 3, 0, 1, 2, 3])
    labels = np.array([0, 0, 1, 1, 2, 2, 2, 2])
    held = hold_out(labels, groups, 0.1, seed)
    assert set(labels[held]) == set(labels[~held]) == {0, 1, 2}
