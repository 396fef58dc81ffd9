from functools import partial

import numpy as np
import pytest

from hyperpursuit.core.grid.windows import Window, tiles

shapes = pytest.mark.parametrize("shape", [(1, 1), (8, 12), (9, 13), (30, 2)])


@shapes
def test_tiles_cover_every_pixel_once(shape):
    covered = np.zeros(shape)
    for tile in tiles(shape, (4, 6)):
        assert covered[tile.slices].shape == (tile.height, tile.width)
        covered[tile.slices] += 1
    assert (covered == 1).all()


@shapes
@pytest.mark.parametrize("margin", [0, 2, 50])
def test_a_grown_tile_holds_the_pixels_within_the_margin(shape, margin):
    rows, columns = np.indices(shape)
    image = rows * 100 + columns
    for tile in tiles(shape, (4, 6)):
        grown = tile.grown(margin, shape)
        near = (tile.row - margin <= rows) & (rows < tile.row + tile.height + margin)
        near &= (tile.column - margin <= columns) & (columns < tile.column + tile.width + margin)
        assert (image[near].reshape(grown.height, grown.width) == image[grown.slices]).all()
        assert (image[grown.slices][tile.within(grown).slices] == image[tile.slices]).all()


def test_pixel_numbers_pass_32_bits_whatever_the_default_integer(monkeypatch):
    monkeypatch.setattr(np, "arange", partial(np.arange, dtype=np.int32))
    numbers = Window(60_000, 7, 2, 2).pixel_numbers(50_000)
    assert numbers.tolist() == [[3_000_000_007, 3_000_000_008], [3_000_050_007, 3_000_050_008]]
