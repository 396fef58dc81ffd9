"""The Graphical Modeler: the example models, and chaining through temporary outputs."""

import json

import pytest
from qgis.core import QgsProcessingModelAlgorithm, QgsProcessingModelChildDependency

from builders import CRS, GEOTRANSFORM, NORTH, WEST, read_raster, write_raster
from model_builder import add_step, output_of
from product_mocks import landsat

COARSE = (WEST, 30, 0, NORTH, 0, -30)


def agreement(path, truth):
    return (read_raster(path) == truth).mean()


def test_split_classify_and_assess(qgis_process, tiny, tmp_path):
    outputs = {"classify:Map": tmp_path / "map.tif", "assess:Report": tmp_path / "report.html"}
    qgis_process.run("Split, classify and assess", **tiny.inputs, **outputs)
    assert agreement(tmp_path / "map.tif", tiny.truth) > 0.9
    assert "Confusion" in (tmp_path / "report.html").read_text("utf-8")


def test_train_once_and_map_another_image(qgis_process, tiny, tmp_path):
    other = write_raster(tmp_path / "other.tif", tiny.pixels[:, ::-1])
    outputs = {"predict:Map": tmp_path / "map.tif"}
    qgis_process.run("Train once and map another image", **tiny.inputs, OTHER=other, **outputs)
    assert agreement(tmp_path / "map.tif", tiny.truth[:, ::-1]) > 0.9


def test_stack_band_files_and_classify(qgis_process, tiny, tmp_path):
    files = [write_raster(tmp_path / f"B{n}.tif", tiny.pixels[..., n]) for n in range(6)]
    given = {"BAND_FILES": files, "TRAINING": tiny.training, "CLASS_FIELD": "class"}
    outputs = {"classify:Map": tmp_path / "map.tif", "classify:Report": tmp_path / "report.html"}
    qgis_process.run("Stack band files and classify", **given, **outputs)
    assert agreement(tmp_path / "map.tif", tiny.truth) > 0.9


def test_prepare_classify_tidy_and_assess(qgis_process, tiny, tmp_path):
    (tmp_path / "download").mkdir()
    product = landsat(tmp_path / "download", stored=tiny.pixels, sensor="TM", grid=GEOTRANSFORM)
    dem = write_raster(tmp_path / "dem.tif", tiny.truth[::3, ::3] * 50.0, None, CRS, COARSE)
    samples = {name: str(value) for name, value in tiny.quick.items()}
    model = QgsProcessingModelAlgorithm("chain")
    given = {"PRODUCT": str(product.path), "INPUTS": [str(dem)], "MASK_CLOUDS": False}
    add_step(model, "prepare", "hyperpursuit:prepare", given)
    add_step(model, "classify", "hyperpursuit:classify", samples | {"INPUT": output_of("prepare")})
    add_step(model, "tidy", "hyperpursuit:tidy", {"INPUT": output_of("classify"), "MIN_PIXELS": 9})
    reference = {
        "INPUT": output_of("tidy"),
        "REFERENCE": str(tiny.training),
        "CLASS_FIELD": "class",
    }
    add_step(model, "assess", "hyperpursuit:assess", reference, {"METRICS": "M"})
    model.toFile(str(tmp_path / "chain.model3"))

    metrics = tmp_path / "metrics.json"
    output = f"assess:M={metrics}", f"m={metrics}"  # as QGIS 3.22 and 3.44 name it
    done = qgis_process.call("run", str(tmp_path / "chain.model3"), "--", *output)
    assert done.returncode == 0, done.stderr
    assert json.loads(metrics.read_text("utf-8"))["overall_accuracy"] == 1


@pytest.mark.parametrize(("needed", "is_sieved"), [(0.5, True), (1.5, False)])
def test_reduce_classify_and_sieve_if_accurate(qgis_process, tiny, tmp_path, needed, is_sieved):
    inputs = {name: str(value) for name, value in tiny.quick.items()}
    model = QgsProcessingModelAlgorithm("chain")
    add_step(model, "reduce", "hyperpursuit:reduce", inputs)
    reduced = inputs | {"INPUT": output_of("reduce"), "PRIORS": "auto"}
    add_step(model, "classify", "hyperpursuit:classify", reduced)
    condition = {"name": "good", "expression": f"@classify_OVERALL_ACCURACY > {needed}"}
    branch = add_step(model, "branch", "native:condition", {})
    branch.setConfiguration({"conditions": [condition]})
    branch.setDependencies([QgsProcessingModelChildDependency("classify")])
    sieved = tmp_path / "sieved.tif"
    sieve = add_step(
        model, "sieve", "gdal:sieve", {"INPUT": output_of("classify")}, {"OUTPUT": "M"}
    )
    sieve.setDependencies([QgsProcessingModelChildDependency("branch", "good")])
    model.toFile(str(tmp_path / "chain.model3"))

    output = f"sieve:M={sieved}", f"m={sieved}"  # as QGIS 3.22 and 3.44 name it
    done = qgis_process.call("run", str(tmp_path / "chain.model3"), "--", *output)
    assert done.returncode == 0, done.stderr
    assert sieved.exists() == is_sieved
    assert not is_sieved or agreement(sieved, tiny.truth) > 0.9
