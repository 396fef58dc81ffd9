import numpy as np
import pytest
from scipy.stats import chi2

from hyperpursuit.core.grid.windows import tiles
from hyperpursuit.core.options import Options
from hyperpursuit.core.spatial.echo import OVERLAP, echo

MEANS = np.array([0.0, 2.0, 4.0])


def run(image, valid=None, log_weights=(0, 0, 0), **options):
    """ECHO on one feature with unit variance."""
    distances = np.square(image[..., None] - MEANS).astype(np.float32)
    valid = np.ones(image.shape, bool) if valid is None else valid
    return echo(distances, np.array(log_weights, float), valid, 1, Options(**options))


def farmland(shape):
    rng = np.random.default_rng(0)
    truth = np.kron(rng.integers(3, size=(20, 20)), np.ones((17, 23), int))[: shape[0], : shape[1]]
    return truth, MEANS[truth] + rng.normal(size=shape)


@pytest.mark.parametrize("size", [2, 3])
def test_without_annexation_equals_a_loop_over_cells(size):
    _, image = farmland((41, 50))
    valid = np.random.default_rng(1).random(image.shape) > 0.05
    log_weights = np.log([0.5, 0.3, 0.2])
    distances = np.square(image[..., None] - MEANS)
    scores = log_weights - distances / 2
    expected = scores.argmax(axis=2)
    for cell in tiles((41 // size * size, 50 // size * size), (size, size)):
        best = scores[cell.slices].sum(axis=(0, 1)).argmax()
        homogeneous = distances[cell.slices][..., best].sum() < chi2.ppf(0.9, size**2)
        if homogeneous and valid[cell.slices].all():
            expected[cell.slices] = best
    found = run(
        image, valid, log_weights, echo_cell_size=size, echo_homogeneity=10, echo_annexation=0
    )
    np.testing.assert_array_equal(found.components, expected)
    np.testing.assert_allclose(found.distances, np.square(image - MEANS[expected]), rtol=1e-5)


@pytest.mark.parametrize(("margin", "expected"), [(1.01, 0), (0.99, 1)])
def test_a_cell_is_annexed_exactly_at_the_likelihood_ratio_bound(margin, expected):
    image = np.zeros((10, 10))
    image[4:6, 4:6] = 1.5
    decades_a_pixel = (1.5**2 - 0.5**2) / 2 / np.log(10)
    found = run(image, echo_annexation=decades_a_pixel * margin).components
    assert (found[4:6, 4:6] == expected).all() and found.sum() == 4 * expected


def test_a_field_takes_the_class_that_is_likeliest_for_the_whole():
    image = np.full((2, 8), 0.9)
    image[:, 6:] = 2
    assert (run(image).components == 1).all()


def test_tempering_undoes_densities_that_are_too_narrow():
    _, image = farmland((60, 60))
    distances = 4 * np.square(image[..., None] - MEANS).astype(np.float32)
    found = echo(distances, np.zeros(3), np.ones(image.shape, bool), 1, Options(), tempering=0.25)
    np.testing.assert_array_equal(found.components, run(image).components)
    np.testing.assert_allclose(found.distances, 4 * run(image).distances)


def test_a_lone_odd_pixel_keeps_its_class():
    image = np.zeros((8, 8))
    image[3, 3] = 4
    np.testing.assert_array_equal(run(image).components, image / 2)


def test_removes_most_errors_and_keeps_the_meaning_of_a_threshold():
    truth, image = farmland((200, 200))
    found = run(image)
    per_pixel = np.abs(image[..., None] - MEANS).argmin(axis=2)
    assert (found.components != truth).mean() < (per_pixel != truth).mean() / 3
    assert 0.01 < (found.distances > chi2.ppf(0.98, 1)).mean() < 0.03


@pytest.mark.parametrize("size", [2, 4, 6])
def test_overlapping_tiles_show_no_seams(size):
    _, image = farmland((301, 290))
    tiled = np.empty(image.shape, int)
    for tile in tiles(image.shape, (96, 96)):
        grown = tile.grown(-(-OVERLAP // size) * size, image.shape)
        found = run(image[grown.slices], echo_cell_size=size).components
        tiled[tile.slices] = found[tile.within(grown).slices]
    assert (tiled == run(image, echo_cell_size=size).components).mean() > 0.999


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (2, 2), (9, 3)])
@pytest.mark.parametrize("valid", [True, False])
def test_slivers_and_empty_tiles(shape, valid):
    assert (run(np.full(shape, 2.0), np.full(shape, valid)).components == 1).all()
