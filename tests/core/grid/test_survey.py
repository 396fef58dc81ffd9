import numpy as np
import pytest

from hyperpursuit.core.grid import survey as module
from hyperpursuit.core.grid.scene import ArrayScene, Block
from hyperpursuit.core.grid.survey import survey
from hyperpursuit.core.grid.windows import Window


class Places:
    """A scene of any size, whose two bands are each pixel's row and column."""

    scale, offset = np.ones(2), np.zeros(2)

    def __init__(self, shape, first_valid_row=0):
        self.shape, self.n_read, self._first = shape, 0, first_valid_row

    def read(self, window):
        self.n_read += window.height * window.width
        pixels = np.moveaxis(np.mgrid[window.slices], 0, 2)
        return Block(pixels, pixels[..., 0] >= self._first)


@pytest.mark.parametrize("block", [(64, 64), (1, 10_000)])
def test_a_huge_scene_is_sampled_all_over_at_a_fixed_cost(block):
    scene = Places((100_000, 10_000))
    seen = survey(scene, Window(0, 0, *scene.shape), block, pixel_bytes=100)
    assert scene.n_read * 100 <= module.MOST_BYTES
    counts = np.histogram2d(*seen.spectra.T, bins=3, range=[(0, n) for n in scene.shape])[0]
    np.testing.assert_allclose(counts / counts.sum(), 1 / 9, atol=0.03)
    assert (seen.n_pixels, seen.is_whole) == (10**9, False)


def test_a_little_data_in_an_empty_scene_is_found():
    scene = Places((2000, 500), first_valid_row=1995)
    seen = survey(scene, Window(0, 0, *scene.shape), (1, 500), pixel_bytes=10_000)
    assert seen.spectra[:, 0].min() >= 1995


def test_the_layout_leaves_no_trace():
    scene = ArrayScene(np.random.default_rng(0).random((300, 310, 2)))
    first, second = (survey(scene, Window(5, 9, 290, 300), b, 8) for b in ((1, 310), (64, 64)))
    np.testing.assert_array_equal(first.spectra, second.spectra)
    assert (len(first.spectra), first.n_pixels) == (module.KEPT_PIXELS, 290 * 300)
