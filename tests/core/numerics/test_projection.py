import numpy as np
import pytest

from hyperpursuit.core.grid.scene import Block
from hyperpursuit.core.numerics.projection import Projection

RNG = np.random.default_rng(0)
WIDE = Projection(RNG.normal(size=(50, 6)), RNG.normal(size=6))
NARROW = Projection(RNG.normal(size=(6, 3)), RNG.normal(size=3))
SPECTRA = RNG.integers(0, 9000, (9001, 50)).astype(np.uint16)


def test_is_the_affine_map():
    np.testing.assert_allclose(WIDE(SPECTRA), SPECTRA @ WIDE.matrix + WIDE.offset)


def test_folded_steps_equal_the_steps_in_turn():
    scale, offset = np.linspace(1, 2, 50), np.arange(50.0)
    folded = Projection.scaling(scale, offset).then(WIDE).then(NARROW).first(2)
    np.testing.assert_allclose(folded(SPECTRA), NARROW(WIDE(SPECTRA * scale + offset))[:, :2])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("nodata", [np.nan, np.inf, -1e308])
def test_a_block_in_band_order_keeps_nodata_out(nodata):
    pixels = np.random.default_rng(1).random((50, 7, 9)).transpose(1, 2, 0)
    valid = pixels[..., 0] > 0.3
    expected = (pixels @ WIDE.matrix + WIDE.offset) * valid[..., None]
    pixels[~valid] = nodata
    np.testing.assert_allclose(WIDE.of_block(Block(pixels, valid)).pixels, expected, atol=1e-5)
