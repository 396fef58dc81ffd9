"""separability, compare and checktraining."""

import numpy as np
import pytest
from qgis.core import NULL, QgsRenderContext, QgsVectorLayer
from report_reader import Report

from hyperpursuit.benchmarks import suspects
from hyperpursuit.core.fit.challenge import Challenge

from builders import box, memory_layer, point, read_rows

ROWS = (1, 7, 13, 19)
TWINS = [
    (box(row, column, 4, 4), n) for row in ROWS for column, n in ((0, "a"), (5, "b"), (13, "c"))
]


def test_separability_matches_the_formula(run, tiny, tmp_path):
    options = {"PREPROCESS": "none", "EXTRACT": "none", "COVARIANCE": "sample"}
    table = run("separability", **tiny.inputs, **options, TABLE=tmp_path / "pairs.gpkg")["TABLE"]
    rows = read_rows(table)
    assert [row["class_a"] + row["class_b"] for row in rows] == ["12", "13", "23"]
    first, second = (
        tiny.pixels[np.r_[1:4, 10:13, 19:22], left : left + 4].reshape(-1, 6) for left in (3, 13)
    )
    covariances = np.cov(first.T), np.cov(second.T)
    gap, average = first.mean(axis=0) - second.mean(axis=0), np.mean(covariances, axis=0)
    mean_term = gap @ np.linalg.inv(average) @ gap / 8
    spread_term = np.log(np.linalg.det(average) / np.linalg.det(covariances).prod() ** 0.5) / 2
    found = [rows[0][name] for name in ("mean_term", "covariance_term", "bhattacharyya")]
    assert found == pytest.approx([mean_term, spread_term, mean_term + spread_term])


def test_held_out_confusion_exposes_twin_classes(run, tiny, tmp_path):
    outputs = {"TABLE": tmp_path / "pairs.gpkg", "REPORT": tmp_path / "report.html"}
    results = run("separability", **tiny.inputs | {"TRAINING": memory_layer(TWINS)}, **outputs)
    twins, *others = read_rows(results["TABLE"])
    assert twins["held_out_confusion"] == pytest.approx(0.5, abs=0.15)
    assert twins["jeffries_matusita"] == pytest.approx(2 - 2 * np.exp(-twins["bhattacharyya"]))
    assert [row["held_out_confusion"] for row in others] == [0, 0]
    assert twins["covariance_term"] > 1e-4
    hardest = Report(outputs["REPORT"]).rows("Separability")[0]
    assert hardest[:3] == ["a", "b", f"{twins['held_out_confusion']:.1%}"]


def test_compare_draws_a_curve_for_each_method(run, tiny, tmp_path):
    outputs = {"TABLE": tmp_path / "curves.gpkg", "REPORT": tmp_path / "report.html"}
    results = run("compare", **tiny.inputs | {"TRAINING": memory_layer(TWINS)}, **outputs)
    rows, report = read_rows(results["TABLE"]), Report(outputs["REPORT"])
    distant = [row for row in rows if row["tested_on"] == "distant"]
    assert [row["n_features"] for row in distant if row["extract"] == "da"] == [1, 2]
    assert [row["n_features"] for row in distant if row["method"] == "PCA"] == [1, 2, 3, 4, 5, 6]
    assert all(0.5 < row["accuracy"] < 0.8 for row in rows)  # twins are a coin toss
    assert {row["method"] for row in rows} <= set(report.texts("text"))
    assert f"on new ground, at {max(row['accuracy'] for row in distant):.1%}" in report.text
    assert "Keep the default settings" in report.text and "EXTRACT=" not in report.text


def test_compare_gives_the_settings_of_a_method_that_beats_the_default(
    run, tiny, tmp_path, monkeypatch
):
    monkeypatch.setattr(Challenge, "between", lambda *_: Challenge(0.6, 0.9, 0.1))
    run("compare", **tiny.inputs, TABLE=tmp_path / "curves.gpkg", REPORT=tmp_path / "report.html")
    advised = dict(
        word.split("=") for word in Report(tmp_path / "report.html").texts("pre")[0].split()
    )
    run("train", **tiny.inputs, **advised, SPATIAL="none", MODEL=tmp_path / "model.json")


def test_compare_tests_on_the_validation_layer(run, tiny, tmp_path):
    validation = memory_layer([(box(5, 3, 3, 4), 1), (box(5, 13, 1, 4), 9)])
    results = run("compare", **tiny.inputs, VALIDATION=validation, TABLE=tmp_path / "curves.gpkg")
    found = {(row["tested_on"], row["accuracy"]) for row in read_rows(results["TABLE"])}
    assert found == {("validation", 0.75)}


def test_compare_refuses_samples_that_cannot_be_held_out(refused, tiny, tmp_path):
    inputs = tiny.inputs | {"TRAINING": memory_layer([(box(2, 2), 1), (box(2, 12), 2)])}
    assert "VALIDATION" in refused("compare", **inputs, TABLE=tmp_path / "curves.csv")
    assert not (tmp_path / "curves.csv").exists()


@pytest.fixture
def check(run, tiny, tmp_path):
    def checked(layer, name="checked.gpkg"):
        inputs = tiny.inputs | {"TRAINING": layer}
        return run("checktraining", **inputs, OUTPUT=tmp_path / name)

    return checked


def test_checktraining_judges_and_keeps_every_feature(check):
    unjudged = [(box(2, 23, 2, 2), "alone"), (box(90, 90), "a"), (None, "a"), (box(5, 5), "")]
    results = check(memory_layer([(box(11, 11, 2, 3), "a"), *TWINS, *unjudged]))
    wrong, *sound, alone, outside, empty, unlabelled = read_rows(results["OUTPUT"])
    assert results["N_SUSPECTS"] == 1
    found = [wrong[name] for name in ("class", "n_pixels", "agreement", "looks_like", "suspect")]
    assert found == ["a", 6, 0, "c", True]
    assert [row["suspect"] for row in sound] == [False] * len(TWINS)
    assert min(row["agreement"] for row in sound) < 0.5
    for row, n_pixels in ((alone, 4), (outside, 0), (empty, 0), (unlabelled, 0)):
        assert (row["n_pixels"], row["suspect"]) == (n_pixels, False)
        assert row["agreement"] in (None, NULL)


def test_parts_of_one_feature_are_judged_together(check):
    parts = ",".join(box(row, 23, 2, 2).removeprefix("POLYGON") for row in (1, 9, 17))
    rows = [(f"MULTIPOLYGON({parts})", "a"), *TWINS, *((box(r, 26, 2, 2), "d") for r in ROWS)]
    wrong = read_rows(check(memory_layer(rows, geometry="MultiPolygon"))["OUTPUT"])[0]
    assert (wrong["n_pixels"], wrong["looks_like"], wrong["suspect"]) == (12, "d", True)


@pytest.mark.parametrize("name", ["checked.gpkg", "checked.shp"])
@pytest.mark.parametrize(("geometry", "shape"), [("Polygon", box), ("Point", point)])
def test_suspects_alone_are_drawn_in_red(check, name, geometry, shape):
    rows = [(shape(row, 10 * k + 5), k) for k in range(3) for row in range(0, 24, 3)]
    results = check(memory_layer([(shape(1, 1), 2), *rows], geometry=geometry), name)
    layer = QgsVectorLayer(results["OUTPUT"], "", "ogr")
    renderer, context = layer.renderer().clone(), QgsRenderContext()
    renderer.startRender(context, layer.fields())
    colours = []
    for feature in layer.getFeatures():
        context.expressionContext().setFeature(feature)
        colours += [
            symbol.symbolLayers()[-1].color().name()
            for symbol in renderer.symbolsForFeature(feature, context)
        ]
    renderer.stopRender(context)
    assert colours == ["#e31a1c"] + ["#1f78b4"] * len(rows)


def test_a_checked_layer_can_be_checked_again(check):
    first = check(memory_layer(TWINS))["OUTPUT"]
    assert read_rows(check(first, "again.gpkg")["OUTPUT"]) == read_rows(first)


@pytest.mark.parametrize("alike", [False, True])
def test_gross_errors_are_found_on_indian_pines(alike):
    scene, truth = suspects.load()
    for seed in range(3):
        found, false_alarms = suspects.trial(scene, truth, 3, 15, alike, seed)
        assert found == 3
        assert false_alarms <= 0.1
