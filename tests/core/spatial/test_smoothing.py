from dataclasses import replace

import numpy as np
import pytest

from hyperpursuit.core.fit.held_out import evidence_at
from hyperpursuit.core.fit.training import fit, train
from hyperpursuit.core.grid.scene import ArrayScene, Block
from hyperpursuit.core.grid.windows import tiles
from hyperpursuit.core.model import NODATA, TILE
from hyperpursuit.core.monitor import SILENT
from hyperpursuit.core.numerics.projection import Projection
from hyperpursuit.core.options import Options
from hyperpursuit.core.spatial import smoothing
from hyperpursuit.core.spatial.smoothing import Strength, smooth
from hyperpursuit.core.spatial.steps import Steps
from hyperpursuit.core.spatial.surroundings import area, cover, gather, spread_positions

from synthetic import fields, noisy_image, random_points


def test_filter_is_a_mean_weighted_by_the_links_on_the_way():
    rng = np.random.default_rng(0)
    image = rng.normal(size=(5, 6, 2))
    steps = Steps(rng.random((4, 6), np.float32), rng.random((5, 5), np.float32), None)
    expected = np.empty_like(image)
    for row, column in np.ndindex(5, 6):
        weights = np.empty((5, 6))
        for r, c in np.ndindex(5, 6):
            down = steps.down[min(r, row) : max(r, row), c]
            across = steps.across[row, min(c, column) : max(c, column)]
            weights[r, c] = np.prod(np.exp(-np.r_[down, across] / 2 - 1 / 4))
        expected[row, column] = np.tensordot(weights, image) / weights.sum()
    smooth(image, steps, Strength(1, 4.0, 2.0))
    np.testing.assert_allclose(image, expected, atol=1e-5)


@pytest.fixture(scope="module")
def farmland():
    truth = fields(120, 30)
    image = noisy_image(truth)
    samples, scene = random_points(image, truth, 40)
    return truth, image, samples, fit(samples, Options(), scene)


def test_auto_smooths_large_fields(farmland):
    truth, image, _, model = farmland
    assert model.options.spatial == "smooth"
    assert np.mean(model.apply(image).classes == truth) > 0.93
    assert any("smoothing" in reason for reason in model.reasons)


def test_auto_leaves_salt_and_pepper_alone():
    truth = np.random.default_rng(0).integers(0, 3, (60, 60))
    image = noisy_image(truth, gap=3)
    samples, scene = random_points(image, truth, 60)
    alone, default = (
        np.mean(fit(samples, Options(spatial=spatial), scene).apply(image).classes == truth)
        for spatial in ("none", "auto")
    )
    assert default > alone - 0.02


def test_texture_is_the_mean_squared_step_and_ignores_nodata():
    ramp = np.tile(np.arange(9, dtype=np.float32) * 2, (8, 1))[..., None]
    valid = np.ones((8, 9), bool)
    same = Projection.linear(np.eye(1))
    texture = Steps.of(same, Block(ramp, valid)).texture()
    np.testing.assert_allclose(np.exp(texture[2:-2, 2:-2]), (4 + 4 + 0 + 0) / 4, rtol=1e-3)
    valid[4, 4], ramp[4, 4] = False, 1e6
    assert np.exp(Steps.of(same, Block(ramp, valid)).texture()).max() < 4


def test_nothing_crosses_nodata(farmland):
    _, image, _, model = farmland
    parted = image.copy()
    parted[:, 50] = np.nan
    mapped = model.apply(parted, probabilities=True)
    alone = model.apply(image[:, :50], probabilities=True)
    np.testing.assert_allclose(mapped.probabilities[:, :50], alone.probabilities, atol=1e-3)
    assert (mapped.classes[:, 50] == NODATA).all()


def test_tiles_leave_no_seams(farmland):
    _, image, _, model = farmland
    whole = model.apply(image).classes
    for tile in tiles(whole.shape, (40, 40)):
        grown = tile.grown(model.overlap, whole.shape)
        part = model.apply(image[grown.slices]).classes[tile.within(grown).slices]
        assert np.mean(part == whole[tile.slices]) > 0.999


@pytest.mark.parametrize("as_polygons", [False, True])
def test_a_road_one_pixel_wide_survives(as_polygons):
    truth = fields(90, 45, 2)
    truth[20], truth[:, 70] = 2, 2
    image = noisy_image(truth)
    image[truth == 2, 2] += 4
    samples, scene = random_points(image, truth, 40)
    if as_polygons:
        samples = replace(samples, sample_ids=samples.labels, group_ids=samples.labels)
    mapped = fit(samples, Options(), scene).apply(image).classes
    assert np.mean(mapped[truth == 2] == 2) > 0.85
    assert np.mean(mapped == truth) > 0.95


def test_samples_are_predicted_as_the_map_has_them(farmland):
    _, image, samples, model = farmland
    mapped = model.apply(image).classes[tuple(samples.positions.T)]
    np.testing.assert_array_equal(evidence_at(model, samples, ArrayScene(image)).classes, mapped)


@pytest.mark.parametrize("seed", range(5))
def test_gathering_finds_each_valid_position_in_order(seed):
    rng = np.random.default_rng(seed)
    shape = tuple(rng.integers(1, 900, 2))
    image = np.indices(shape).transpose(1, 2, 0).astype(np.float32)
    valid = rng.random(shape) < 0.9
    positions = np.vstack(
        [rng.integers(0, shape, (200, 2)), spread_positions(ArrayScene(image, valid))]
    )
    same = Projection.linear(np.eye(2))
    found, _ = gather(
        ArrayScene(image, valid),
        same,
        positions,
        cover(positions, seed * 8, shape),
        lambda b: b.pixels,
        SILENT,
    )
    np.testing.assert_array_equal(found, positions[valid[tuple(positions.T)]])


def test_only_the_ground_near_positions_is_covered():
    positions = np.array([[10, 10], [12, 11], [50_000, 70_000]])
    assert area(cover(positions, 5, (100_000, 100_000))) < 500


@pytest.mark.parametrize("cell", [2, 3])
def test_scattered_samples_keep_echos_cells(cell):
    truth = fields(500, 3 * cell + 1)
    image = noisy_image(truth)
    samples, scene = random_points(image, truth, 12)
    model = fit(samples, Options(extract="da", spatial="echo", echo_cell_size=cell), scene)
    mapped = model.apply(image).classes[tuple(samples.positions.T)]
    np.testing.assert_array_equal(evidence_at(model, samples, scene).classes, mapped)


def test_values_far_from_zero_keep_their_precision(farmland):
    truth, image, _, model = farmland
    shifted = image.astype(np.float64) + 1e9
    samples, scene = random_points(shifted, truth, 40)
    mapped = fit(samples, Options(), scene).apply(shifted).classes
    assert np.mean(mapped == model.apply(image).classes) > 0.999


@pytest.mark.parametrize("returns", [False, True])
def test_passes_are_products_of_the_links_down_and_across(returns, monkeypatch):
    monkeypatch.setattr(smoothing, "VALUES_AT_ONCE", 50)
    rng = np.random.default_rng(0)
    image = rng.normal(size=(5, 6, 3))
    steps = Steps(rng.random((4, 6), np.float32), rng.random((5, 5), np.float32), None)
    rows, columns = np.indices((5, 6)).reshape(2, -1)
    depth = np.vstack([np.zeros(6), steps.down / 2 + 1 / 4]).cumsum(axis=0).ravel()
    breadth = np.hstack([np.zeros((5, 1)), steps.across / 2 + 1 / 4]).cumsum(axis=1).ravel()
    down = np.exp(-np.abs(depth - depth[:, None])) * (columns == columns[:, None])
    across = np.exp(-np.abs(breadth - breadth[:, None])) * (rows == rows[:, None])
    weights = down @ across @ down if returns else across @ down
    means = weights / weights.sum(axis=1, keepdims=True)
    expected = means @ means @ image.reshape(30, 3)
    smooth(image, steps, Strength(2, 4.0, 2.0, returns=returns))
    np.testing.assert_allclose(image.reshape(30, 3), expected, atol=1e-5)


def test_tiles_shrink_only_for_many_classes_that_are_smoothed(farmland):
    truth = np.arange(100).reshape(10, 10).repeat(4, 0).repeat(4, 1)
    image = (truth[..., None] + np.random.default_rng(0).random((40, 40, 2))).astype("f4")
    samples, scene = random_points(image, truth, 3)
    many = train(samples, Options(extract="da"), scene, calibrated=False).model
    assert (farmland[-1].tile, many.tile, many.per_pixel().tile) == (TILE, 160, TILE)
