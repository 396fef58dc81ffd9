"""The panel, the toolbox, batch mode and the plugin manager's reload, in the real desktop."""

import pytest

from hyperpursuit.algorithms.provider import ALGORITHMS
from hyperpursuit.scripts.pictures import PANEL, TOOLBOX, walk_through

from builders import read_rows

N_EXAMPLE_MODELS = 3


@pytest.mark.desktop
def test_a_newcomers_first_minutes(tmp_path):
    seen = walk_through(tmp_path, TOOLBOX)
    assert seen["layers"] == {
        "Indian Pines image": "multibandcolor",
        "Indian Pines fields": "categorizedSymbol",
        "Class map": "paletted",
    }
    assert seen["crs"] == ["EPSG:32616"] * 3
    assert seen["reports"] == [True]
    assert seen["chosen"] == "da"
    assert seen["order"][-3:] == ["Indian Pines fields", "Confidence", "Indian Pines image"]
    assert len([step for step in seen["progress"] if 0 < step < 90]) >= 4
    assert seen["batch"] == ["paletted", "paletted"]
    assert seen["enabled"] == seen["again"] == len(ALGORITHMS) + N_EXAMPLE_MODELS
    assert seen["disabled"] == [0, []]


@pytest.mark.desktop
def test_the_panel_from_an_empty_project_to_a_saved_map(tmp_path):
    seen = walk_through(tmp_path, PANEL)
    first, tighter, again = seen["begin"]["patch sizes"]
    assert 1 < tighter < first == again
    assert seen["begin"]["before keeping"] == [{"Woods": 0}] * 2

    label = seen["label"]
    assert label["one class"][0] == ["samples", "Indian Pines image"]
    assert "two classes" in label["one class"][1]
    assert label["drawn"] == {"Woods": 2, "Corn": 3, "Soybean": 3, "Hay": 1, "Grass": 3, "Wheat": 1}
    assert label["layers"] == ["samples", "Live map (preview)", "Indian Pines image"]
    assert label["same preview"]
    assert (label["undone"], label["redone"]) == ([0, False], [1, True])

    views = ["hidden", "paletted", "singlebandpseudocolor", "paletted"]
    assert seen["look"] == {"key 2": "Corn", "curves": 6, "cursor": True, "views": views}
    places = seen["follow_suggestions"]
    assert places["suggested"] == 12 and places["added"] == places["labelled"] > 0
    assert seen["pan"]["columns"][1] < seen["pan"]["columns"][0]
    assert (seen["pan"]["refit"], seen["pan"]["erased"]) == (False, 1)
    assert seen["pan"]["place in view"]

    classes = seen["change_classes"]
    renamed = [[name.replace("Woods", "Forest"), count] for name, count in classes["before"]]
    merged = dict(renamed)
    merged["Grass"] += merged.pop("Hay")
    assert (classes["merged"], classes["unmerged"]) == (merged, renamed)

    assert seen["make_map"]["agreement"] >= 0.95
    assert seen["make_map"]["forest"] == "#aa00aa"
    assert seen["make_map"]["project mentions"] == [True, False]

    ends, saved = seen["interrupt"], sum(merged.values())
    assert ends["in mid-task"] == [True] * 3
    assert ends["on file"] == [saved, saved + 1]
    assert ends["reopened"] == [name for name, _ in renamed]
    assert (ends["closed"][0], ends["image removed"][0]) == ([], ["samples"])
    assert "Add an <b>image" in ends["closed"][1] and ends["closed"][1] == ends["image removed"][1]
    assert ends["unloaded"] == [["image", "samples"], [], 0]
    assert ends["unsaved"] == 2
    assert len(read_rows(tmp_path / "samples.gpkg")) == saved + 4  # after QGIS was closed
