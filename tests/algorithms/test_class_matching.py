"""References and validation layers whose class numbers are not the map's."""

import json

import numpy as np
import pytest
from qgis.core import QgsCategorizedSymbolRenderer, QgsFillSymbol, QgsRendererCategory

from hyperpursuit.algorithms.files.write.styles import style_classes
from hyperpursuit.core.descriptions import MapClass

from builders import box, memory_layer, write_raster

STRIPES = np.tile(np.repeat(np.uint8([1, 2, 3]), 10), (24, 1))
NAMES = ["Crop", "Town", "Wood"]


def class_map(path, values=(1, 2, 3), names=NAMES):
    write_raster(path, np.uint8([0, *values])[STRIPES])
    if names:
        style_classes(path, [MapClass(*each, "#123456") for each in zip(values, names)])
    return path


def plots(labels, names=NAMES, row=5):
    rows = [(box(row, 10 * k + 2, 3, 4), *each) for k, each in enumerate(zip(labels, names))]
    return memory_layer(rows, {"class": type(labels[0]), "name": str})


def reference(layer):
    return {"REFERENCE": layer, "CLASS_FIELD": "class"}


@pytest.mark.parametrize("values", [(3, 1, 2), (10, 20, 30), (2, 1, 3)])
def test_a_named_raster_is_matched_by_name(run, tmp_path, values):
    truth, metrics = class_map(tmp_path / "truth.tif", values), tmp_path / "a.json"
    inputs = {"INPUT": class_map(tmp_path / "map.tif"), "REFERENCE_RASTER": truth}
    assert run("assess", **inputs, METRICS=metrics)["OVERALL_ACCURACY"] == 1
    assert f"'Crop' is {values[0]} here and 1 in the map" in run.log
    assert [each["value"] for each in json.loads(metrics.read_text())["classes"]] == [1, 2, 3]
    by_value = run("assess", **inputs, MATCH="value")["OVERALL_ACCURACY"]
    assert by_value == np.mean(np.equal(values, (1, 2, 3)))


def test_numbers_named_by_a_style_are_matched_by_name(run, tmp_path):
    layer = plots([3, 1, 2])
    categories = [QgsRendererCategory(name, QgsFillSymbol(), name) for name in NAMES]
    layer.setRenderer(QgsCategorizedSymbolRenderer("name", categories))
    results = run("assess", INPUT=class_map(tmp_path / "map.tif"), **reference(layer))
    assert results["OVERALL_ACCURACY"] == 1


def test_other_names_fall_back_on_numbers_only_while_those_can_be_trusted(run, tmp_path):
    mapped, names = class_map(tmp_path / "map.tif"), ["Crop", "Town", "Forest"]
    truth = class_map(tmp_path / "a.tif", names=names)
    assert run("assess", INPUT=mapped, REFERENCE_RASTER=truth)["OVERALL_ACCURACY"] == 1
    assert "3 is 'Forest' here and 'Wood' in the map" in run.log
    truth = class_map(tmp_path / "b.tif", (2, 1, 3), names)
    assert run("assess", INPUT=mapped, REFERENCE_RASTER=truth)["OVERALL_ACCURACY"] == 2 / 3


def test_another_field_shows_that_the_numbers_differ(run, refused, tmp_path):
    mapped = class_map(tmp_path / "map.tif")
    message = refused("assess", INPUT=mapped, **reference(plots([1, 2, 7])))
    assert "'Wood' is 7 there, and 3 in map.tif" in message
    assert "CLASS_FIELD=name" in message
    assert run("assess", INPUT=mapped, **reference(plots([1, 2, 3])))["OVERALL_ACCURACY"] == 1


@pytest.mark.parametrize("values", [(0, 1, 2), (10, 20, 30), (2, 1, 3)])
def test_bare_numbers_that_pair_off_otherwise_are_refused(run, refused, tmp_path, values):
    inputs = {"INPUT": class_map(tmp_path / "map.tif", names=()), **reference(plots(values))}
    assert f"its {values[0]} is mostly the map's 1" in refused("assess", **inputs)
    assert run("assess", **inputs, MATCH="value")["OVERALL_ACCURACY"] < 0.4


def test_one_renumbered_class_gets_a_warning(run, tmp_path):
    mapped = class_map(tmp_path / "map.tif", names=())
    run("assess", INPUT=mapped, **reference(plots((1, 2, 3))))
    assert "may number" not in run.log
    run("assess", INPUT=mapped, **reference(plots((1, 2, 4))))
    assert "may number its classes otherwise than map.tif: its 4 is mostly the map's 3." in run.log


def test_a_map_that_is_merely_poor_is_assessed(run, tmp_path):
    noise = np.random.default_rng(0).integers(1, 4, STRIPES.shape, np.uint8)
    truth = class_map(tmp_path / "truth.tif", names=())
    for name, pixels in (("noise", noise), ("lumped", np.full_like(noise, 2))):
        mapped = write_raster(tmp_path / f"{name}.tif", pixels)
        results = run("assess", INPUT=mapped, REFERENCE_RASTER=truth)
        assert results["OVERALL_ACCURACY"] == np.mean(pixels == STRIPES)


def test_a_map_whose_names_are_not_utf8_is_refused(refused, tmp_path):
    mapped = write_raster(tmp_path / "map.img", STRIPES, driver="ENVI")
    with (tmp_path / "map.hdr").open("ab") as header:
        header.write("class names = {нет, дом, лес, поле}\n".encode("cp1251"))
    assert "not valid UTF-8" in refused("assess", INPUT=mapped, **reference(plots([1, 2, 3])))


def layers(tiny, training, validation):
    return tiny.quick | {
        "TRAINING": plots(training),
        "VALIDATION": plots(validation, row=15),
        "OUTPUT": tiny.scene.with_name("map.tif"),
    }


def test_validation_is_matched_by_the_name_field(run, tiny):
    results = run("classify", **layers(tiny, [1, 2, 3], [3, 1, 2]), NAME_FIELD="name")
    assert results["OVERALL_ACCURACY"] == 1
    assert run("classify", **layers(tiny, [1, 2, 3], [1, 2, 3]))["OVERALL_ACCURACY"] == 1


@pytest.mark.parametrize(
    ("training", "validation", "message"),
    [
        ([1, 2, 3], [3, 1, 2], "'crop' is 3 in VALIDATION, and 1 in TRAINING"),
        (["Wood", "Crop", "Town"], [1, 2, 3], "do not correspond"),
        ([1, 2, 3], NAMES, "do not correspond"),
        ([1, 2, 3], [10, 20, 30], "do not correspond"),
    ],
)
def test_validation_with_other_codes_is_refused(refused, tiny, training, validation, message):
    assert message in refused("classify", **layers(tiny, training, validation))
