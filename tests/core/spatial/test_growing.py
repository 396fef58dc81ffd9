import numpy as np
import pytest

from hyperpursuit.core.grid.scene import Block
from hyperpursuit.core.spatial.growing import RADIUS, grow, unlikeness

SEED = (12, 10)


def fields(n_bands):
    """A field, a like one beyond a road, and a nodata pixel."""
    rng = np.random.default_rng(0)
    field = np.zeros((25, 25), bool)
    field[5:20, 4:15] = field[5:20, 16:22] = True
    pixels = rng.normal(100, 1, (25, 25, n_bands)) + 30 * field[..., None]
    valid = np.ones((25, 25), bool)
    pixels[8, 8], valid[8, 8] = np.nan, False
    field[:, 15:] = False
    return Block(pixels, valid), field & valid


@pytest.mark.parametrize("n_bands", [1, 3, 200])
def test_a_patch_fills_its_field_and_stops_at_the_road(n_bands):
    block, field = fields(n_bands)
    assert (grow(unlikeness(block, SEED), SEED, 5) == field).all()


def test_the_units_of_the_bands_do_not_matter():
    block, _ = fields(6)
    rescaled = Block(block.pixels * [1e-4, 1, 1e4, -3, 1, 1] + 7, block.valid)
    np.testing.assert_allclose(unlikeness(rescaled, SEED), unlikeness(block, SEED), atol=1e-6)


def test_more_tolerance_only_adds_pixels():
    distances = unlikeness(fields(6)[0], SEED)
    patches = [grow(distances, SEED, tolerance) for tolerance in (0, 1.3, 2, 1000)]
    assert patches[0].sum() == 1
    for smaller, larger in zip(patches, patches[1:]):
        assert (larger >= smaller).all() and larger.sum() > smaller.sum()


def test_flat_ground_gives_a_disc_and_a_lone_pixel_itself():
    flat = Block(np.ones((61, 61, 2)), np.ones((61, 61), bool))
    disc = grow(unlikeness(flat, (30, 30)), (30, 30), 1)
    assert disc.sum() == pytest.approx(np.pi * (RADIUS + 0.5) ** 2, rel=0.01)
    lone = Block(np.ones((1, 1, 2)), np.ones((1, 1), bool))
    assert grow(unlikeness(lone, (0, 0)), (0, 0), 1).all()
