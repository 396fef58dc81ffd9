"""The tutorial's clicks, batch mode and the plugin manager's reload, in the real desktop."""

import pytest

from hyperpursuit.algorithms.provider import ALGORITHMS
from hyperpursuit.scripts.pictures import walk_through

N_EXAMPLE_MODELS = 3


@pytest.mark.desktop
def test_a_newcomers_first_minutes(tmp_path):
    seen = walk_through(tmp_path)
    assert seen["layers"] == {
        "Indian Pines image": "multibandcolor",
        "Indian Pines fields": "categorizedSymbol",
        "Class map": "paletted",
    }
    assert seen["crs"] == ["EPSG:32616"] * 3
    assert seen["reports"] == [True]
    assert seen["batch"] == ["paletted", "paletted"]
    assert seen["enabled"] == seen["again"] == len(ALGORITHMS) + N_EXAMPLE_MODELS
    assert seen["disabled"] == [0, []]
