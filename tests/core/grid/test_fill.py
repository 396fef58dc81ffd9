"""Fill is found, real pixels stay, and windows leave no trace."""

import numpy as np
import pytest
from scipy import ndimage

from hyperpursuit.core.grid import border
from hyperpursuit.core.grid.fill import FillFinder
from hyperpursuit.core.grid.nodata import missing_values
from hyperpursuit.core.grid.scene import ArrayScene
from hyperpursuit.core.grid.windows import Window, tiles

SHAPE = (120, 150)
ROWS, COLUMNS = np.indices(SHAPE)
SWATH = (abs(ROWS - 60 + (COLUMNS - 75) / 5) > 48) | (abs(COLUMNS - 75 - (ROWS - 60) / 5) > 65)
SLIVER = COLUMNS == 149
HOLE = np.hypot(ROWS - 60, COLUMNS - 70) < 9
BAY = ((ROWS < 60) & (abs(COLUMNS - 40) < 10)) | ((abs(ROWS - 55) < 5) & (abs(COLUMNS - 60) < 30))


def ground(dtype, n_bands=3):
    return np.random.default_rng(0).uniform(20, 200, (*SHAPE, n_bands)).astype(dtype)


def missing_in(pixels, declared=()):
    """(rows, columns, bands), checked to be the same for windows of two sizes."""
    results = []
    for size in (SHAPE, (17, 40)):
        finder = FillFinder(ArrayScene(pixels).read, SHAPE, declared, size)
        results.append(found := np.zeros(pixels.shape, bool))
        for window in tiles(SHAPE, size):
            part = pixels[window.slices]
            missing = finder.add_to(missing_values(part), part, window)
            found[window.slices] = False if missing is None else missing
    assert (results[0] == results[1]).all()
    return results[0]


@pytest.mark.parametrize("place", [SWATH, SLIVER, BAY | (ROWS < 2)], ids=["swath", "sliver", "bay"])
@pytest.mark.parametrize("n_bands", [1, 3, 6])
@pytest.mark.parametrize(
    ("dtype", "value"),
    [("f4", -9999), ("f4", 65535), ("i2", -32768), ("i2", 32767), ("u2", 65535), ("u1", 255)],
)
def test_a_margin_is_fill(dtype, value, n_bands, place):
    pixels = ground(dtype, n_bands)
    pixels[place] = value
    assert (missing_in(pixels) == place[..., None]).all()


@pytest.mark.parametrize(
    ("dtype", "value", "n_bands"), [("f4", -0.2, 4), ("u1", 128, 3), ("u2", 1, 4), ("u1", 0, 1)]
)
def test_a_border_of_any_value_is_fill(dtype, value, n_bands):
    pixels = ground(dtype, n_bands)
    pixels[SWATH] = value
    assert (missing_in(pixels) == SWATH[..., None]).all()


@pytest.mark.parametrize(
    ("value", "declared"), [(-9999.9, []), (-999, []), (65535, []), (-1.234567e9, [-1.23e9])]
)
def test_a_hole_of_a_marker_is_fill(value, declared):
    pixels = ground("f4", 6)
    pixels[HOLE] = value
    assert (missing_in(pixels, declared) == HOLE[..., None]).all()


def test_a_marker_in_one_band_is_fill_unless_that_band_measures_such_values():
    pixels = ground("i2")
    pixels[..., 2] = np.random.default_rng(0).integers(-10_000, 10_000, SHAPE)
    pixels[HOLE, 1:] = -9999
    assert (missing_in(pixels) == HOLE[..., None] & [False, True, False]).all()


@pytest.mark.parametrize("has_border", [False, True])
def test_white_roofs_stay(has_border):
    pixels, margin = ground("u1"), (COLUMNS < 10) & has_border
    pixels[HOLE | margin] = pixels[105:, 60:90] = 255
    assert (missing_in(pixels) == margin[..., None]).all()


@pytest.mark.parametrize(("dtype", "white"), [("u1", 255), ("u2", 65535)])
def test_saturated_snow_stays_even_along_the_edge(dtype, white):
    noise = np.random.default_rng(0).normal(0, 0.02, (*SHAPE, 3))
    brightness = (1.4 - np.hypot(ROWS, COLUMNS) / 150)[..., None] + noise
    assert not missing_in((brightness.clip(0, 1) * white).astype(dtype)).any()


def test_saturation_or_zero_in_some_bands_and_a_level_sea_stay():
    pixels, heights = ground("u2", 6), ground("f4", 1)
    pixels[SWATH, :4], pixels[HOLE, 5], heights[SWATH] = 65535, 0, 0
    assert not missing_in(pixels).any()
    assert not missing_in(heights).any()


def test_a_clean_image_is_not_read_again():
    pixels, reads = ground("f4"), []
    assert FillFinder(reads.append, SHAPE).add_to(None, pixels, Window(0, 0, *SHAPE)) is None
    assert not reads


@pytest.mark.parametrize("seed", range(12))
def test_borders_are_the_regions_that_scipy_labels(seed, monkeypatch):
    monkeypatch.setattr(border, "RUNS_BETWEEN_PRUNINGS", 50)
    image = np.random.default_rng(seed).random(SHAPE) < 0.52 + seed / 100
    labels, count = ndimage.label(image)
    inner = np.bincount(labels[1:-1, 1:-1].ravel(), minlength=count + 1)
    area = np.bincount(labels.ravel())
    large = (area - inner >= 60) | ((area > inner) & (area >= 900))
    large[0] = False
    large[labels[::119, ::149]] = large.any()
    found = border.find_border(np.array_split(image, 7), SHAPE)
    assert (found.holds(ROWS, COLUMNS) == (large[labels] & image)).all()
