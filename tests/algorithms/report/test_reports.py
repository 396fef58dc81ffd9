"""The reports of the algorithms that fit a model."""

import re
import shlex

import numpy as np
import pytest
from qgis.core import QgsRasterLayer
from report_reader import Report, text_of

from hyperpursuit.algorithms.report import confusions

from builders import box, memory_layer, point, read_raster, tiny_scene, write_raster

QUICK = {"EXTRACT": "da", "COVARIANCE": "pooled", "PRIORS": "equal", "SPATIAL": "none"}
ROWS = (1, 10, 19)


def plots(names, rows=ROWS):
    """Plots in the first stripes of the tiny scene, a name for each stripe."""
    return [(box(row, 10 * k + 3, 3, 4), name) for k, name in enumerate(names) for row in rows]


@pytest.fixture
def classify(run, tiny, tmp_path):
    def report(**parameters):
        outputs = {"OUTPUT": tmp_path / "map.tif", "REPORT": tmp_path / "report.html"}
        report.results = run("classify", **(tiny.inputs | QUICK | outputs | parameters))
        return Report(outputs["REPORT"])

    return report


def test_the_report_is_one_file_with_every_part(classify):
    report = classify()
    assert report.texts("h2") == [
        *("Summary", "Map", "Accuracy", "Training data"),
        *("Spectra", "Features", "Separability", "Method"),
    ]
    assert len(report.texts("svg")) == 5
    assert not re.search(r'<script|<link|src=|url\(|href="(?!data:)', report.html)
    assert not re.search(r"\b(nan|inf|None)\b", report.text)
    assert report.text.count("2.400 (33.3%)") == 3  # 240 pixels of 0.01 ha
    assert report.rows("Training data")[0][1:4] == ["1", "3", "36"]


def test_the_range_leads_and_twins_are_named(classify):
    twins = [(box(row, column, 3, 3), n) for row in ROWS for column, n in ((1, "oak"), (6, "elm"))]
    report = classify(TRAINING=memory_layer([*twins, (box(9, 13, 2, 3), "pond")]))
    accuracy = classify.results["OVERALL_ACCURACY"]
    assert accuracy < 0.8
    low, high = classify.results["ACCURACY_LOW"], classify.results["ACCURACY_HIGH"]
    assert report.texts("b")[0] == f"Probably {low:.0%} to {high:.0%} of this map is right."
    assert report.texts("b")[2:4] == [f"{accuracy:.0%}", f"{classify.results['KAPPA']:.2f}"]
    cells = re.findall(r"(\w+) mapped as \1: ([\d,]+)", report.html)
    assert sum(int(n.replace(",", "")) for _, n in cells) == pytest.approx(1e4 * accuracy, abs=3)
    summary = text_of(report.section("Summary"))
    assert "to quote is" not in summary
    assert re.search("“(elm|oak)” and “(elm|oak)” cannot be told apart", summary), summary
    assert "“pond” has only one polygon" in summary
    assert "“pond” has fewer than 10 pixels" in summary


def test_one_wrong_sample_is_named_and_no_merger_advised(classify):
    rows = plots(["water", "forest", "town"], range(1, 22, 5))
    report = classify(TRAINING=memory_layer([*rows, (box(4, 17, 12, 3), "water")]))
    summary = text_of(report.section("Summary"))
    assert "FID 16 is “water” but looks like “forest”" in summary
    assert "merge" not in summary


def test_a_sample_that_is_only_missed_is_not_called_wrong(classify, monkeypatch):
    monkeypatch.setattr(confusions, "_suspects", lambda run: [])
    rows = plots(["water", "forest", "town"], range(1, 22, 5))
    report = classify(TRAINING=memory_layer([*rows, (box(4, 17, 12, 3), "water")]))
    summary = text_of(report.section("Summary"))
    assert "FID 16 is “water” but was taken for “forest”" in summary
    assert "delete" not in summary


def test_the_title_names_the_layer(classify, tiny):
    layer = QgsRasterLayer(str(tiny.scene), "Prepared image")
    assert classify(INPUT=layer).texts("h1") == ["Classification of Prepared image"]


def test_sound_training_gets_no_warnings(classify):
    points = [(point(row, 10 * k + 5), k) for k in range(3) for row in range(0, 24, 2)]
    report = classify(TRAINING=memory_layer(points, geometry="Point"))
    assert len(report.section("Summary").findall(".//li")) == 1


def test_validation_may_lack_a_class_and_add_one(classify):
    validation = memory_layer([*plots([1, 2], [5]), (box(5, 23, 3, 4), 9)])
    report = classify(VALIDATION=validation)
    assert "to quote is 66.7% on the validation samples" in report.text
    assert "near the samples" not in report.text
    assert "“3” is untested" in report.text
    assert [row[2] for row in report.rows("Accuracy")] == ["100.0%", "100.0%", "n/a", "0.0%"]


def test_no_accuracy_is_claimed_where_nothing_can_be_held_out(classify):
    report = classify(TRAINING=memory_layer([(box(2, 2), 1), (box(2, 12), 2)]))
    assert "No accuracy can be given" in report.text
    assert "Accuracy" not in report.texts("h2")
    assert report.rows("Separability")[0][2] == "n/a"


def test_class_names_stay_text(classify):
    names = ["<script>alert(1)</script>", 'R&D "森林"', "]]></svg><i>"]
    report = classify(TRAINING=memory_layer(plots(names)))
    assert {row[0] for row in report.rows("Training data")} == set(names)
    assert not report.texts("script")
    assert not report.texts("i")


def test_unclassified_pixels_are_shown(classify, tiny, tmp_path):
    pixels = tiny.pixels.copy()
    pixels[5:9] = 9000
    report = classify(INPUT=write_raster(tmp_path / "cloudy.tif", pixels), THRESHOLD=1)
    assert "Unclassified" in text_of(report.section("Map"))
    assert "of the map is unclassified" in report.text


def test_automatic_choices_come_with_their_reasons(run, tmp_path):
    inputs = tiny_scene(tmp_path, n_bands=40).inputs | {"SPATIAL": "none", "EXTRACT": "da"}
    run("train", **inputs, MODEL=tmp_path / "model.json", REPORT=tmp_path / "report.html")
    report = Report(tmp_path / "report.html")
    settings = {name: rest for name, *rest in report.rows("Method")}
    assert settings["PREPROCESS"] == ["ppp (parametric projection pursuit)", "chosen automatically"]
    assert settings["SPATIAL"] == ["none", ""]
    reasons = [text_of(item) for item in report.section("Method").iter("li")]
    assert reasons
    assert all(reason in run.log for reason in reasons)
    assert f"Bands of the {settings['N_GROUPS'][0]} groups: 1" in report.text
    assert "Map" not in report.texts("h2")


def test_the_command_repeats_the_run(classify, qgis_process, tmp_path):
    path = tmp_path / "it's a $map & more.tif"
    report = classify(OUTPUT=path, BANDS="1-2, 4", CLASSIFIER="zero_mean_ml")
    first = read_raster(path)
    path.unlink()
    _, *words = shlex.split(report.texts("pre")[0], comments=True)
    qgis_process.call(*words).check_returncode()
    np.testing.assert_array_equal(read_raster(path), first)


@pytest.mark.parametrize(
    "options",
    [
        {"BANDS": "2"},
        {"PREPROCESS": "pca", "EXTRACT": "none", "N_GROUPS": 2},
        {"PREPROCESS": "ppp", "N_GROUPS": 6, "EXTRACT": "kernel", "SPATIAL": "smooth"},
        {"PREPROCESS": "nth", "N_GROUPS": 3, "EXTRACT": "select", "SPATIAL": "echo"},
        {"COVARIANCE": "sample", "CLASSIFIER": "min_distance", "SUBCLASSES": True},
    ],
)
def test_any_method_can_be_reported(classify, options):
    report = classify(**options)
    assert not re.search(r"\b(nan|inf|None)\b", report.html)
    assert len(report.rows("Separability")) == 3


def test_selected_bands_are_numbered_as_in_the_file(run, tiny, tmp_path):
    outputs = {"OUTPUT": tmp_path / "bands.tif", "REPORT": tmp_path / "report.html"}
    results = run("selectbands", **tiny.inputs, **outputs, BANDS="3-6", N_FEATURES=2)
    report = Report(outputs["REPORT"])
    assert report.texts("code") == [f"BANDS={results['SELECTED']}"]
    assert [int(row[1]) > 2 for row in report.rows("Selected bands")] == [True, True]


def test_a_reduction_reports_only_its_own_options(run, tiny, tmp_path):
    outputs = {"OUTPUT": tmp_path / "few.tif", "REPORT": tmp_path / "report.html"}
    run("reduce", **tiny.inputs, **outputs, N_FEATURES=5)
    report = Report(outputs["REPORT"])
    assert "6 bands were turned into 2 features by discriminant analysis" in report.text
    assert ["N_FEATURES", "2", "5 was asked for"] in report.rows("Method")
    assert "CLASSIFIER" not in report.text
