"""What classify, train and predict write, and the accuracy that they claim."""

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsProcessingFeatureSource, QgsRasterLayer, QgsVectorLayer

from hyperpursuit.algorithms.files.raster.raster_file import RasterFile
from hyperpursuit.algorithms.files.raster.raster_input import RasterInput
from hyperpursuit.algorithms.files.samples import sample_sets as training_files
from hyperpursuit.algorithms.files.samples.labels import read_training
from hyperpursuit.algorithms.files.samples.vector_input import VectorInput
from hyperpursuit.core.monitor import SILENT

from builders import SAMPLE, box, memory_layer, point, read_raster, read_rows, write_raster
from raster_tools import QUICK, band_facts

PINES = {
    "INPUT": SAMPLE / "scene.tif",
    "TRAINING": SAMPLE / "fields.gpkg",
    "CLASS_FIELD": "class_id",
}


@pytest.fixture
def inputs(tiny, tmp_path):
    return tiny.inputs | QUICK | {"OUTPUT": tmp_path / "map.tif"}


def plots(labels):
    return memory_layer(
        [(box(row, 10 * k + 3, 3, 4), label) for k, label in enumerate(labels) for row in (1, 15)]
    )


def legend_of(path):
    layer = QgsRasterLayer(str(path))
    return {int(entry.value): entry for entry in layer.renderer().classes()}


def test_the_sample_through_qgis_process(qgis_process, tmp_path):
    results = qgis_process.run("classify", **PINES, OUTPUT=tmp_path / "map.tif")
    assert np.unique(read_raster(results["OUTPUT"])).tolist() == list(range(1, 17))
    truth = read_raster(SAMPLE / "truth.tif")
    assert (read_raster(results["OUTPUT"]) == truth)[truth > 0].mean() > 0.85
    # Every field is a sample, so folds test on whole unseen fields, where about half is right.
    assert 0.45 < results["OVERALL_ACCURACY"] < 0.7
    assert 0.15 < results["ACCURACY_HIGH"] - results["ACCURACY_LOW"] < 0.35


def test_projection_pursuit_maps_four_crops_from_45_pixels_each(run, tmp_path):
    fields = gdal.OpenEx(str(PINES["TRAINING"]))
    truth = gdal.Translate(
        "", str(PINES["INPUT"]), format="MEM", bandList=[1], scaleParams=[[0, 1, 0, 0]]
    )
    gdal.RasterizeLayer(truth, [1], fields.GetLayer(), options=["ATTRIBUTE=class_id"])
    labels, random, rows = truth.ReadAsArray(), np.random.default_rng(0), []
    test = np.isin(labels, crops := (2, 3, 10, 11))
    for crop in crops:
        for row, column in random.permutation(np.argwhere(labels == crop))[:45].tolist():
            x, y = gdal.ApplyGeoTransform(truth.GetGeoTransform(), column + 0.5, row + 0.5)
            rows.append((f"POINT({x} {y})", crop))
            test[row, column] = False
    samples = {"TRAINING": memory_layer(rows, geometry="Point"), "CLASS_FIELD": "class"}
    method = {"PREPROCESS": "ppp", "N_GROUPS": 22, "EXTRACT": "da", "SPATIAL": "none"}
    run("classify", **PINES | samples, **method, OUTPUT=tmp_path / "map.tif")
    assert (read_raster(tmp_path / "map.tif") == labels)[test].mean() >= 0.62


@pytest.mark.parametrize(
    ("values", "dtype", "nodata"),
    [
        ((3, 10, 254), "uint8", 0),
        ((0, 1, 2), "uint8", 255),
        ((0, 254, 255), "uint16", 65535),
        ((111, 312, 523), "uint16", 0),
        ((-5, -2, -1), "int16", 0),
        ((-1, 0, 70_000), "int32", 2**31 - 1),
    ],
)
def test_the_map_keeps_the_class_values(run, inputs, tiny, values, dtype, nodata):
    run("classify", **inputs | {"TRAINING": plots(values)})
    found = read_raster(inputs["OUTPUT"])
    assert found.dtype == dtype
    assert (found == np.array(values)[tiny.truth - 1]).all()
    assert band_facts(inputs["OUTPUT"], gdal.Band.GetNoDataValue) == [nodata]
    assert list(legend_of(inputs["OUTPUT"])) == list(values)


def test_names_stay_text_and_colours_agree(run, inputs):
    names = ["<b>&amp;\"'</b>", "=1+1", "水田"]
    run("classify", **inputs | {"TRAINING": plots(names)})
    legend, dataset = legend_of(inputs["OUTPUT"]), gdal.Open(str(inputs["OUTPUT"]))
    band = dataset.GetRasterBand(1)
    assert band.GetDescription() == "Class"  # and GDAL 3.6 now loads the side file
    assert [entry.label for entry in legend.values()] == band.GetCategoryNames()[1:] == names
    assert all(band.GetColorTable().GetColorEntry(v) == e.color.getRgb() for v, e in legend.items())
    assert dataset.GetMetadataItem("COMPRESSION", "IMAGE_STRUCTURE") == "DEFLATE"
    assert band.GetBlockSize() == [256, 256]


def test_confidence_and_probabilities(run, inputs, tiny, tmp_path):
    noisy = tiny.pixels + np.random.default_rng(0).normal(0, 900, tiny.pixels.shape)
    noisy[6] = np.nan
    extras = {"CONFIDENCE": tmp_path / "c.tif", "PROBABILITIES": tmp_path / "p.tif"}
    run("classify", **inputs | {"INPUT": write_raster(tmp_path / "noisy.tif", noisy)}, **extras)
    found, confidence, probabilities = map(read_raster, (inputs["OUTPUT"], *extras.values()))
    valid = found != 0
    assert np.isnan(confidence[6]).all() and np.isnan(probabilities[6]).all()
    assert (probabilities[valid].argmax(axis=1) + 1 == found[valid]).all()
    known = confidence[valid] / probabilities[valid].max(axis=1)
    assert known.max() <= 1 and np.median(known) > 0.99
    assert probabilities[valid].sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert band_facts(extras["PROBABILITIES"], gdal.Band.GetDescription) == ["1", "2", "3"]
    layer = QgsRasterLayer(str(extras["CONFIDENCE"]))
    assert layer.renderer().classificationMax() == 1


def test_a_threshold_leaves_a_named_value_and_logs_its_share(run, inputs, tiny, tmp_path):
    pixels = tiny.pixels.copy()
    pixels[6] = 9000
    run("classify", **inputs | {"INPUT": write_raster(tmp_path / "cloud.tif", pixels)}, THRESHOLD=2)
    found = read_raster(inputs["OUTPUT"])
    assert (found[6] == 4).all()
    assert legend_of(inputs["OUTPUT"])[4].label == "Unclassified"
    assert f"rejected {(found == 4).mean():.1%}" in run.log


@pytest.mark.parametrize(
    "options",
    [
        QUICK,
        {},
        {"EXTRACT": "kernel", "SPATIAL": "smooth"},
        {"SPATIAL": "echo", "THRESHOLD": 2, "SUBCLASSES": True},
    ],
)
def test_train_then_predict_is_classify(run, tiny, tmp_path, options):
    noisy = tiny.pixels + np.random.default_rng(0).normal(0, 900, tiny.pixels.shape)
    scene = write_raster(tmp_path / "noisy.tif", noisy)
    a, b = (
        {name: tmp_path / f"{name}{n}.tif" for name in ("OUTPUT", "PROBABILITIES")} for n in "ab"
    )
    inputs = tiny.inputs | options | {"INPUT": scene}
    run("classify", **inputs, **a)
    run("train", **inputs, MODEL=tmp_path / "model.json")
    run("predict", INPUT=scene, MODEL=tmp_path / "model.json", **b)
    assert all((read_raster(a[name]) == read_raster(b[name])).all() for name in a)


def test_a_class_of_one_pixel_trains_under_the_defaults(run, tiny, tmp_path):
    rows = [(box(1, 3, 3, 4), 1), (box(15, 3, 3, 4), 1), (box(1, 13, 3, 4), 2), (box(9, 25), 3)]
    run("classify", **tiny.inputs | {"TRAINING": memory_layer(rows)}, OUTPUT=tmp_path / "map.tif")
    assert (read_raster(tmp_path / "map.tif") == tiny.truth).mean() > 0.9


def test_validation_leaves_out_training_pixels_and_counts_unknown_classes(run, inputs):
    right, wrong, unknown = (
        [(point(6, 1), 1), (point(6, 11), 2), (point(6, 21), 3)],
        (point(7, 1), 2),
        (point(8, 1), 9),
    )
    layer = memory_layer([*right, wrong, unknown, (point(1, 3), 1)], geometry="Point")
    assert run("classify", **inputs, VALIDATION=layer)["OVERALL_ACCURACY"] == pytest.approx(3 / 5)
    assert "1 pixel left out for being training pixels" in run.log


def test_validation_when_nodata_took_a_training_class(run, inputs, tiny, tmp_path):
    pixels = tiny.pixels.copy()
    pixels[:5, :10] = pixels[9:, :10] = 0
    layer = memory_layer([(point(6, 10 * k), k + 1) for k in range(3)], geometry="Point")
    scene = write_raster(tmp_path / "fill.tif", pixels)
    results = run(
        "classify", **inputs | {"INPUT": scene}, VALIDATION=layer, REPORT=tmp_path / "r.html"
    )
    assert results["OVERALL_ACCURACY"] == pytest.approx(2 / 3)


@pytest.mark.parametrize("changes", [{}, {"PRIORS": "auto"}, {"REPORT": "TEMPORARY_OUTPUT"}])
def test_accuracy_is_estimated_unless_the_method_is_fixed(run, inputs, changes):
    results = run("classify", **inputs | changes)
    figures = [results.get(key) or None for key in ("ACCURACY_LOW", "OVERALL_ACCURACY", "KAPPA")]
    if changes:
        assert 0.7 < figures[0] < 0.95 < min(figures[1:]) <= results["ACCURACY_HIGH"] == 1
    else:
        assert figures == [None] * 3


def test_the_estimate_is_for_the_ground_inside_the_mask(run, tiny, tmp_path):
    pixels = tiny.pixels.copy()
    pixels[14:18] += 2000
    inputs = tiny.inputs | {"INPUT": write_raster(tmp_path / "cloudy.tif", pixels)}
    whole, clear = (
        run("classify", **inputs, **mask, SPATIAL="none", OUTPUT=tmp_path / "map.tif")
        for mask in ({}, {"MASK": memory_layer([(box(0, 0, 12, 30), 1)])})
    )
    assert whole["ACCURACY_LOW"] < clear["ACCURACY_LOW"] - 0.04


@pytest.mark.parametrize("algorithm", ["classify", "train"])
def test_errors_show_the_sample_that_a_model_without_it_gets_wrong(run, tiny, tmp_path, algorithm):
    rows = [(box(row, 10 * k + 3, 2, 3), "abc"[k]) for k in range(3) for row in range(1, 22, 4)]
    layer = memory_layer([*rows, (box(8, 27, 2, 2), "a"), (box(90, 90), "b")])
    outputs = {"MODEL": tmp_path / "m.json", "ERRORS": tmp_path / "errors.gpkg"}
    outputs |= {"OUTPUT": tmp_path / "map.tif"} if algorithm == "classify" else {}
    run(algorithm, **tiny.inputs | {"TRAINING": layer}, **outputs)
    *sound, wrong, outside = read_rows(outputs["ERRORS"])
    assert all(row["mapped_as"] == row["class"] and row["n_tested"] == 6 for row in sound)
    assert (wrong["class"], wrong["mapped_as"], wrong["agreement"]) == ("a", "c", 0)
    assert outside["n_tested"] == 0
    styled = QgsVectorLayer(str(outputs["ERRORS"]))
    assert styled.renderer().rootRule().children()[0].label() == "Mostly wrong"


def test_accuracy_is_empty_when_no_fold_is_possible(run, tiny, tmp_path):
    layer = memory_layer([(point(3, 3), 1), (point(3, 13), 2)], geometry="Point")
    outputs = {"OUTPUT": tmp_path / "map.tif", "REPORT": tmp_path / "report.html"}
    assert not run("classify", **tiny.inputs | {"TRAINING": layer}, **outputs)["OVERALL_ACCURACY"]
    assert (read_raster(outputs["OUTPUT"]) == tiny.truth)[:, :20].all()


def test_large_classes_are_sampled_to_the_limit_despite_nodata(run, tiny, tmp_path):
    pixels = tiny.pixels.copy()
    pixels[::2] = 0
    layer = memory_layer([(box(0, 0, 24, 10), 1), (box(0, 10, 4, 4), 2)])
    with RasterFile(
        RasterInput.of(QgsRasterLayer(str(write_raster(tmp_path / "striped.tif", pixels))))
    ) as file:
        features = VectorInput.of(
            QgsProcessingFeatureSource(layer, run.context),
            "TRAINING",
            run.context.transformContext(),
        )
        labels = read_training(features, file.grid, "class")
        training = training_files.read_training_samples(file, "", labels, 50, 0, SILENT)
    samples = training.samples
    assert 40 <= samples.counts[0] <= 70 and samples.counts[1] == 8
    assert (samples.spectra == pixels[tuple(samples.positions.T)]).all()
    assert samples.counts * samples.stands_for == pytest.approx([120, 8], rel=0.2)
    assert any("has 240 pixels; " in note for note in training.notes)
