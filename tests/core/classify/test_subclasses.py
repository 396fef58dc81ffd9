import numpy as np
import pytest

from hyperpursuit.core.classify.subclasses import split_classes


@pytest.mark.parametrize("size", [1, 3, 22, 100])
@pytest.mark.parametrize("count", [60, 200, 3000])
def test_a_normal_class_stays_whole(size, count):
    rng = np.random.default_rng(count + size)
    pixels = rng.normal(size=(3 * count, size)) @ rng.normal(size=(size, size))
    labels = np.repeat(range(3), count)
    subclasses, parents = split_classes(pixels, labels, 0)
    assert parents.tolist() == [0, 1, 2] and (subclasses == labels).all()


@pytest.mark.parametrize("count", [50, 1500])
def test_recovers_modes_under_strong_brightness_variation(count):
    rng = np.random.default_rng(0)
    modes = np.repeat(range(4), count)
    pixels = 5 * rng.normal(size=(4, 12))[modes] + rng.normal(size=(len(modes), 12))
    pixels += 30 * rng.normal(size=(len(modes), 1))
    subclasses, parents = split_classes(pixels, modes // 3, 0)
    assert parents.tolist() == [0, 0, 0, 1]
    assert (subclasses == modes).mean() > 0.99
