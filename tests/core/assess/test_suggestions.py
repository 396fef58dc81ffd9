import numpy as np
import pytest

from hyperpursuit.core.assess import survey
from hyperpursuit.core.assess.suggestions import suggest
from hyperpursuit.core.assess.survey import Allowed
from hyperpursuit.core.errors import HyperpursuitError
from hyperpursuit.core.fit.training import fit
from hyperpursuit.core.grid.scene import ArrayScene
from hyperpursuit.core.options import Options
from hyperpursuit.core.samples import Samples

SHAPE = (90, 150)
POND, HOLE = np.s_[70:80, 10:20], np.s_[:15, 60:90]


def where(mask):
    return lambda window: mask[window.slices]


ANYWHERE = Allowed(lambda window: np.ones(window[2:], bool))


@pytest.fixture(scope="module")
def ground():
    """Two classes that grade into each other over columns 55 to 95, and a pond of neither."""
    rng = np.random.default_rng(0)
    blend = np.clip((np.arange(SHAPE[1]) - 55) / 40, 0, 1)[:, None]
    pixels = blend * [4, -4, 2, 0] + rng.normal(10, 0.5, (*SHAPE, 4))
    pixels[POND] += [0, 0, -6, 9]
    pixels[HOLE] = np.nan
    corners = [(row, column) for column in (25, 40, 105, 130) for row in (5, 30, 55)]
    positions = np.vstack([np.argwhere(np.ones((4, 4))) + corner for corner in corners])
    plots = np.arange(len(positions)) // 16
    samples = Samples(pixels[tuple(positions.T)], plots // 6, ("a", "b"), plots, plots, positions)
    scene = ArrayScene(pixels)
    return fit(samples, Options(), scene), scene, samples


def pixels_of(places):
    return tuple(np.array([place[:2] for place in places]).T)


def test_places_lie_where_classes_meet_and_on_the_missing_class(ground):
    first, *others = places = suggest(*ground, 12, ANYWHERE)
    assert 70 <= first.row < 80 and 10 <= first.column < 20
    assert first.unknown and "no class" in first.reason("ab")
    assert first.share == pytest.approx(100 / (90 * 150 - 15 * 30), rel=0.5)
    rows, columns = pixels_of(others)
    assert not any(place.unknown for place in others)
    assert np.mean((columns >= 55) & (columns <= 95)) >= 0.6
    assert np.ptp(rows) > 45
    assert len({place[:2] for place in places}) == 12
    assert "a (" in others[0].reason("ab") and "b (" in others[0].reason("ab")


@pytest.mark.parametrize("seed", range(4))
def test_only_allowed_pixels_with_data_are_offered(ground, seed):
    inside, free = np.random.default_rng(seed).random((2, *SHAPE)) < [[[0.02]], [[0.5]]]
    places = suggest(*ground, 40, Allowed(where(free), where(inside)), seed)
    inside[HOLE] = False
    assert len({place[:2] for place in places}) == 40
    assert (inside & free)[pixels_of(places)].all()


def test_the_seed_decides(ground):
    once, again, other = (suggest(*ground, 5, ANYWHERE, seed) for seed in (1, 1, 2))
    assert once == again != other


@pytest.mark.parametrize("area", [np.s_[40, 70:73], np.s_[73:77, 13:17], np.s_[74:77, 17:23]])
def test_a_small_area_gives_all_that_it_has(ground, area):
    inside = np.zeros(SHAPE, bool)
    inside[area] = True
    places = suggest(*ground, 20, ANYWHERE._replace(inside=where(inside)))
    assert sorted(list(place[:2]) for place in places) == np.argwhere(inside).tolist()


def test_an_area_without_data_is_refused(ground):
    inside = np.zeros(SHAPE, bool)
    inside[HOLE] = True
    with pytest.raises(HyperpursuitError, match="nowhere to suggest"):
        suggest(*ground, 5, ANYWHERE._replace(inside=where(inside)))


def test_a_huge_scene_is_read_in_part_and_all_over(ground, monkeypatch):
    monkeypatch.setattr(survey, "ENOUGH_PIXELS", 16 * survey.SIDE**2)
    model, small, samples = ground
    windows = []

    class Huge:
        shape, scale, offset = (50_000, 60_000), small.scale, small.offset

        def read(self, window):
            windows.append(window)
            return small.read(window._replace(row=0, column=30))

    assert len(suggest(model, Huge(), samples, 10, ANYWHERE)) == 10
    assert len(windows) < 20
    assert len({(each.row // 25_000, each.column // 30_000) for each in windows}) == 4
