"""Real QGIS in a throwaway profile, in this process and as `qgis_process`."""

import os
from pathlib import Path

import pytest
from qgis.core import (
    QgsApplication,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProject,
)
from qgis.PyQt import sip

import hyperpursuit
from hyperpursuit.scripts.headless import Profile

from builders import tiny_scene, write_raster
from raster_tools import QUICK, set_wavelengths


@pytest.fixture(scope="session", autouse=True)
def plugin(tmp_path_factory):
    """The plugin, loaded in a running QGIS."""
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    os.environ["QGIS_CUSTOM_CONFIG_PATH"] = str(tmp_path_factory.mktemp("profile"))
    os.environ["PROJ_NETWORK"] = "OFF"
    application = QgsApplication([], False)
    application.initQgis()
    loaded = hyperpursuit.classFactory(None)
    loaded.initProcessing()
    # QGIS is never shut down: that crashes while a failed test's traceback still holds layers.
    sip.transferto(application, None)
    yield loaded
    QgsProject.instance().clear()
    loaded.unload()


class Recorder(QgsProcessingFeedback):
    def __init__(self):
        super().__init__(False)
        self.messages = []
        self.errors = []

    def pushInfo(self, message):
        self.messages.append(message)

    def pushWarning(self, message):
        self.messages.append(message)

    def reportError(self, message, fatalError=False):
        self.errors.append(message)


class Runner:
    """Runs algorithms as `processing.run` does. `feedback` can be used to cancel the next run."""

    def __init__(self):
        self.context = QgsProcessingContext()
        self.context.setProject(QgsProject.instance())
        self.feedback = Recorder()
        self.log = ""

    def __call__(self, name, /, **parameters):
        algorithm = QgsApplication.processingRegistry().createAlgorithmById(f"hyperpursuit:{name}")
        values = {key: str(v) if isinstance(v, Path) else v for key, v in parameters.items()}
        accepted, message = algorithm.checkParameterValues(values, self.context)
        if not accepted:
            raise QgsProcessingException(message)
        feedback, self.feedback = self.feedback, Recorder()
        results, succeeded = algorithm.run(values, self.context, feedback)
        self.log = "\n".join(feedback.messages)
        if not succeeded:
            error = "\n".join(feedback.errors)
            assert "Traceback" not in error, error
            raise QgsProcessingException(error)
        return results


@pytest.fixture
def run():
    """`run("classify", INPUT=...)` gives the results, and then `run.log` has the messages."""
    return Runner()


@pytest.fixture
def refused(run):
    """Like `run` for a run that must fail with no traceback. Gives the message."""

    def message(name, /, **parameters):
        with pytest.raises(QgsProcessingException) as caught:
            run(name, **parameters)
        return str(caught.value)

    return message


@pytest.fixture(scope="session")
def qgis_process(tmp_path_factory):
    """`qgis_process.run("classify", INPUT=...)` in a process of its own. Slow: use sparingly."""
    return Profile.with_checkout(tmp_path_factory.mktemp("headless"))


@pytest.fixture
def tiny(tmp_path):
    return tiny_scene(tmp_path)


@pytest.fixture
def trained(run, tiny, tmp_path):
    """`trained(BANDS=...)` gives the path of a quick model of the tiny scene."""

    def train(**changes):
        return Path(
            run("train", **tiny.inputs | QUICK | changes, MODEL=tmp_path / "m.json")["MODEL"]
        )

    return train


@pytest.fixture
def twin(tmp_path):
    """`twin(pixels)` gives the INPUT and OUTPUT with which to apply a model to them."""

    def write(pixels, wavelengths=None):
        path = write_raster(tmp_path / "twin.tif", pixels)
        return {
            "INPUT": path if wavelengths is None else set_wavelengths(path, wavelengths),
            "OUTPUT": tmp_path / "map.tif",
        }

    return write
