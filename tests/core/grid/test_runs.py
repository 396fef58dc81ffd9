"""Runs, checked against plain images of the same pixels."""

import numpy as np
import pytest

from hyperpursuit.core.errors import HyperpursuitError
from hyperpursuit.core.grid import scanline
from hyperpursuit.core.grid.runs import NO_OWNER, Runs, fair_shares
from hyperpursuit.core.grid.scanline import Edges, fill, trace
from hyperpursuit.core.grid.windows import Window, tiles
from hyperpursuit.core.monitor import SILENT

SHAPE = (12, 17)
WHOLE = Window(0, 0, *SHAPE)


def random_runs(rng, n_runs=60, n_owners=9):
    rows = rng.integers(SHAPE[0], size=n_runs)
    left = rng.integers(SHAPE[1], size=n_runs)
    right = np.minimum(left + rng.integers(1, 7, n_runs), SHAPE[1])
    owners = rng.integers(n_owners, size=n_runs)
    return Runs(rows * SHAPE[1] + left, rows * SHAPE[1] + right, owners, SHAPE[1])


def coverage(runs, n_owners):
    """(owners, rows, columns) booleans."""
    covered = np.zeros((n_owners, SHAPE[0] * SHAPE[1]), bool)
    for start, end, owner in zip(runs.starts, runs.ends, runs.owners):
        covered[owner, start:end] = True
    return covered.reshape(n_owners, *SHAPE)


def edges_of(*paths):
    lengths = np.array([len(path) for path in paths])
    return Edges.of_paths(np.concatenate(paths).astype(float), lengths, np.arange(len(paths)))


@pytest.mark.parametrize("seed", range(10))
def test_pixels_of_one_kind_count_once_and_those_of_two_are_left_out(seed):
    runs, kinds = random_runs(np.random.default_rng(seed)), np.arange(9) % 3
    covered = coverage(runs, 9)
    by_kind = np.array([covered[kinds == kind].any(axis=0) for kind in range(3)])
    kept, n_shared = runs.merged(kinds).unshared()
    expected = np.where(by_kind.sum(axis=0) == 1, by_kind.argmax(axis=0), NO_OWNER)
    assert np.array_equal(kept.paint(WHOLE, kinds), expected)
    assert n_shared == (by_kind.sum(axis=0) > 1).sum()
    assert not (coverage(kept, 9) & ~covered).any()


def test_painting_does_not_depend_on_the_window():
    runs, owners = random_runs(np.random.default_rng(0)).unshared()[0], np.arange(9)
    whole = runs.paint(WHOLE, owners)
    for window in tiles(SHAPE, (5, 3)):
        assert np.array_equal(runs.paint(window, owners), whole[window.slices])


def test_without_removes_exactly_the_other_pixels():
    first, second = (random_runs(np.random.default_rng(seed)).unshared()[0] for seed in (1, 2))
    expected = coverage(first, 9) & ~coverage(second, 9).any(axis=0)
    assert np.array_equal(coverage(first.without(second), 9), expected)


def test_drawn_pixels_are_different_and_belong_to_their_owners():
    rng = np.random.default_rng(0)
    runs = random_runs(rng).unshared()[0]
    counts = rng.integers(runs.sizes(9) + 1)
    pixels, owners = runs.draw(counts, rng)
    assert (np.diff(pixels) > 0).all()
    assert np.array_equal(np.bincount(owners, minlength=9), counts)
    assert np.array_equal(runs.paint(WHOLE, np.arange(9)).ravel()[pixels], owners)


@pytest.mark.parametrize(
    ("sizes", "total", "shares"),
    [
        ([5, 1000, 9000], 105, [5, 50, 50]),
        ([5, 1000, 9000], 106, [5, 50, 51]),
        ([3, 4], 100, [3, 4]),
        ([9, 9, 9], 2, [0, 1, 1]),
    ],
)
def test_fair_shares(sizes, total, shares):
    assert sorted(fair_shares(np.array(sizes), total, np.random.default_rng(0))) == shares


def test_a_circle_holds_the_pixel_centres_within_its_radius():
    angles = np.linspace(0, 2 * np.pi, 2000)
    circle = [2.2, 14.1] + 6.03 * np.c_[np.sin(angles), np.cos(angles)]  # partly outside
    rows, columns = np.indices(SHAPE) + 0.5
    expected = np.hypot(rows - 2.2, columns - 14.1) < 6.03
    assert np.array_equal(coverage(fill(edges_of(circle), SHAPE, SILENT), 1)[0], expected)


def test_neighbours_whose_border_runs_through_pixel_centres_share_no_pixel():
    square = np.array([[0, 0], [0, 3], [3, 3], [3, 0], [0, 0]]) + 0.5
    squares = [square + corner for corner in ([0, 0], [0, 3], [3, 0], [3, 3])]
    kept, n_shared = fill(edges_of(*squares), SHAPE, SILENT).unshared()
    assert (kept.sizes(4).tolist(), n_shared) == ([9] * 4, 0)


@pytest.mark.parametrize("seed", range(5))
def test_a_line_has_the_pixels_that_it_passes_through(seed):
    ends = np.random.default_rng(seed).uniform(-3, 20, (2, 2)).round(2)
    along = np.floor(np.linspace(*ends, 200_000)).astype(int)
    expected = np.zeros(SHAPE, bool)
    expected[tuple(along[((along >= 0) & (along < SHAPE)).all(axis=1)].T)] = True
    assert np.array_equal(coverage(trace(edges_of(ends), SHAPE, SILENT), 1)[0], expected)


def test_a_point_on_a_corner_has_one_pixel_whatever_the_rounding_error():
    points = edges_of([[3 - 1e-9, 4 - 1e-9]], [[3, 4]], [[np.nan, 1]], [[12, 0]])
    runs = trace(points, SHAPE, SILENT)
    assert (runs.starts.tolist(), runs.n_pixels) == ([3 * 17 + 4] * 2, 2)


def test_batches_change_nothing_and_the_work_is_limited(monkeypatch):
    corners = np.random.default_rng(0).uniform(0, 15, (20, 5, 2))
    edges = edges_of(*np.concatenate([corners, corners[:, :1]], axis=1))
    expected = coverage(fill(edges, SHAPE, SILENT), 20)
    monkeypatch.setattr(scanline, "CROSSINGS_AT_ONCE", 7)
    assert np.array_equal(coverage(fill(edges, SHAPE, SILENT), 20), expected)
    monkeypatch.setattr(scanline, "MAX_CROSSINGS", 50)
    with pytest.raises(HyperpursuitError, match="the limit is 50"):
        fill(edges, SHAPE, SILENT)


def test_merging_keeps_every_class_of_a_sentinel_2_tile_where_integers_have_32_bits():
    side, classes = 10_980, np.arange(40, dtype=np.int32)
    starts = side**2 - 10 * (classes.astype(np.int64) + 1)
    merged = Runs(starts, starts + 5, classes, side).merged(classes)
    assert merged.starts.tolist() == starts.tolist()
    assert merged.sizes(40).tolist() == [5] * 40
