"""Declared parameters: they have help, and what is given for them is checked strictly."""

import numpy as np
import pytest
from qgis.core import (
    QgsApplication,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsProperty,
    QgsRasterLayer,
    QgsVectorLayer,
)

from hyperpursuit.algorithms.framework.command import command_line, quoted_for_cmd
from hyperpursuit.algorithms.framework.inputs import Inputs
from hyperpursuit.algorithms.framework.job import Job
from hyperpursuit.algorithms.framework.parameters import read_options
from hyperpursuit.algorithms.provider import ALGORITHMS
from hyperpursuit.core.options import Options

from builders import box, memory_layer, read_raster, write_raster

MISTAKES = [
    ("N_GROUPS", "2O", "whole number from 0"),
    ("N_GROUPS", 2.7, "whole number"),
    ("N_GROUPS", "1_0", "whole number"),
    ("SEED", -1, "from 0 to 2147483647"),
    ("THRESHOLD", "2,5", "number from 0 to 99"),
    ("THRESHOLD", "nan", "number from 0 to 99"),
    ("SPATIAL", "eco", "auto, none, echo, smooth"),
    ("SPATIAL", 2, "auto, none, echo, smooth"),
    ("ENHANCE", "no", "true or false"),
    ("CLASS_FIELD", "klass", "fid, class"),
    ("GROUP_FIELD", "farm", "fid, class"),
    ("CLASS_FIELD", None, "required"),
    ("INPUT", "missing.tif", "cannot open missing.tif"),
    ("MASK", "missing.gpkg", "cannot open missing.gpkg"),
]


def algorithm(name):
    return QgsApplication.processingRegistry().algorithmById(f"hyperpursuit:{name}")


@pytest.fixture
def given(tiny, tmp_path):
    return {name: str(v) for name, v in {**tiny.inputs, "OUTPUT": tmp_path / "map.tif"}.items()}


@pytest.fixture
def job(run):
    return lambda **values: Job(
        algorithm("classify"), values, run.context, run.feedback, Inputs("")
    )


@pytest.fixture
def command(run):
    return lambda **values: command_line(algorithm("classify"), values, run.context)


def test_everything_has_help_tags_and_an_icon():
    assert {each.ID for each in ALGORITHMS} == {
        *("classify", "train", "predict", "reduce", "transform", "selectbands", "separability"),
        *("compare", "checktraining", "split", "sample", "sampledata", "assess"),
        *("prepare", "tidy", "suggest"),
    }
    for each in (algorithm(each.ID) for each in ALGORITHMS):
        assert each.shortHelpString() and each.tags() and not each.icon().pixmap(16).isNull()
        assert all(parameter.help() for parameter in each.parameterDefinitions())


def test_the_main_dialog_is_short():
    declared = algorithm("classify").parameterDefinitions()
    shown = [each for each in declared if not each.flags() & each.Flag.FlagAdvanced]
    inputs = [parameter.name() for parameter in shown if not parameter.isDestination()]
    assert inputs == ["INPUT", "TRAINING", "CLASS_FIELD", "VALIDATION", "MASK"]


@pytest.mark.parametrize(("name", "value", "advice"), MISTAKES)
def test_mistakes_are_refused_even_without_the_usual_check(
    run, refused, given, name, value, advice
):
    given[name] = value
    message = refused("classify", **given)
    assert message.startswith(name) and advice in message
    _, succeeded = algorithm("classify").run(given, run.context, run.feedback)
    assert (succeeded, run.feedback.errors) == (False, [message])


@pytest.mark.parametrize("mistake", [{"N_GROUPS": "2.7"}, {"BANDS": "1-x"}])
def test_headless_failures_exit_with_1_and_no_traceback(qgis_process, given, mistake):
    done = qgis_process.attempt("classify", **given, **mistake)
    assert done.returncode == 1
    assert next(iter(mistake.values())) in done.stderr
    assert "Traceback" not in done.stderr + done.stdout


def test_a_mistyped_name_gets_a_warning(run, tiny):
    outputs = {"TRAINING": "memory:", "VALIDATION": "memory:"}
    run("split", INPUT=tiny.training, CLASS_FIELD="class", **outputs, precent=50)
    assert "precent is not a parameter of split, and is ignored. Did you mean PERCENT?" in run.log


def test_a_subdataset_can_be_given_by_name(run, tiny, tmp_path):
    given = tiny.quick | {"INPUT": f"GTIFF_DIR:1:{tiny.scene}", "OUTPUT": tmp_path / "map.tif"}
    assert (read_raster(run("classify", **given)["OUTPUT"]) == tiny.truth).all()


def test_an_empty_output_from_the_batch_dialog_is_skipped(run, tiny, tmp_path):
    empty = QgsProcessingOutputLayerDefinition("", QgsProject.instance())
    results = run("classify", **tiny.quick, OUTPUT=tmp_path / "map.tif", CONFIDENCE=empty)
    assert "CONFIDENCE" not in results


def test_options_are_read_from_text_numpy_and_expressions(job):
    assert read_options(job()) == read_options(job(SEED=None, SPATIAL="")) == Options()
    given = job(SEED="7", ENHANCE="True", N_GROUPS=np.int64(3), SPATIAL="echo")
    assert read_options(given) == Options(seed=7, enhance=True, n_groups=3, spatial="echo")
    assert read_options(job(THRESHOLD=QgsProperty.fromExpression("5 / 2"))).threshold == 2.5


def test_the_command_line_has_what_differs_from_the_defaults(command):
    text = command(INPUT="a b.tif", SPATIAL="auto", ENHANCE=True, OUTPUT="TEMPORARY_OUTPUT")
    assert text == (
        "qgis_process run hyperpursuit:classify -- 'INPUT=a b.tif' ENHANCE=true OUTPUT=output.tif"
    )
    assert quoted_for_cmd(r"INPUT=C:\a b.tif") == r'"INPUT=C:\a b.tif"'


def test_the_command_line_says_what_it_cannot_repeat(command, tiny):
    layer = QgsProject.instance().addMapLayer(QgsVectorLayer(str(tiny.training)))
    selected = QgsProcessingFeatureSourceDefinition(layer.id(), True)
    text = command(TRAINING=selected, MASK=memory_layer([(box(0, 0), 1)]))
    assert "# TRAINING was only part of its layer" in text
    assert "# MASK was a temporary layer" in text
    assert f"TRAINING={tiny.training} MASK=mask.gpkg" in text


@pytest.mark.parametrize(
    ("name", "advice"), [("TRAINING", "Polygonize"), ("VALIDATION", "DN"), ("MASK", "EXCLUDE")]
)
def test_a_raster_where_samples_belong_gets_advice(refused, tiny, tmp_path, name, advice):
    labels = write_raster(tmp_path / "labels.tif", tiny.truth.astype("uint8"))
    for given in (labels, QgsRasterLayer(str(labels))):
        message = refused("classify", **tiny.inputs | {name: given}, OUTPUT=tmp_path / "map.tif")
        assert "labels.tif is a raster" in message and advice in message


def test_the_dialog_takes_a_folder_as_a_product():
    assert algorithm("prepare").parameterDefinition("PRODUCT").checkValueIsAcceptable("a/folder")


def test_the_dialog_offers_a_vrt_only_where_one_is_written(run):
    registry = QgsApplication.processingRegistry()
    for name, takes_vrt in (("prepare", True), ("tidy", False)):
        algorithm = registry.createAlgorithmById(f"hyperpursuit:{name}")
        output, accepts = (
            algorithm.parameterDefinition("OUTPUT"),
            algorithm.provider().isSupportedOutputValue,
        )
        assert ("*.vrt" in output.createFileFilter()) == takes_vrt
        for extension, expected in (("vrt", takes_vrt), ("tif", True), ("png", False)):
            value = QgsProcessingOutputLayerDefinition(f"a.{extension}")
            assert accepts(value, output, run.context)[0] == expected
