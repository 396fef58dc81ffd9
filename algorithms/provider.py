"""The Processing provider: the list of what the toolbox shows."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsApplication,
    QgsProcessingContext,
    QgsProcessingModelAlgorithm,
    QgsProcessingProvider,
)
from qgis.PyQt.QtGui import QIcon

from .assess import Assess
from .checktraining import CheckTraining
from .classify import Classify
from .compare import Compare
from .framework.base import Algorithm
from .framework.checks import given_value
from .framework.declare import RASTER_FORMATS, Parameter, formats_of
from .framework.resources import ROOT, icon_path, load_icon
from .predict import Predict
from .prepare import Prepare
from .reduce import Reduce
from .sample import Sample
from .sampledata import SampleData
from .selectbands import SelectBands
from .separability import ClassSeparability
from .split import Split
from .suggest import Suggest
from .tidy import Tidy
from .train import Train
from .transform import Transform

ALGORITHMS: list[type[Algorithm]] = [
    Prepare,
    Classify,
    Train,
    Predict,
    Tidy,
    Reduce,
    Transform,
    SelectBands,
    SampleData,
    Suggest,
    CheckTraining,
    ClassSeparability,
    Split,
    Sample,
    Assess,
    Compare,
]


class Provider(QgsProcessingProvider):
    ID = "hyperpursuit"

    def id(self) -> str:
        return self.ID

    def name(self) -> str:
        return "Hyperpursuit"

    def icon(self) -> QIcon:
        return load_icon(self.ID)

    def svgIconPath(self) -> str:
        return icon_path(self.ID)

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return list(RASTER_FORMATS)

    def supportedOutputRasterLayerFormatAndExtensions(self) -> list[tuple[str, str]]:
        """QGIS 4 asks this, and ignores the method above."""
        return [(driver, extension) for extension, driver in RASTER_FORMATS.items()]

    def isSupportedOutputValue(
        self, value: Any, parameter: Parameter, context: QgsProcessingContext
    ) -> tuple[bool, str]:
        """The dialog asks this, which by itself knows only the formats that all outputs have."""
        given = given_value({"output": value}, "output", context)
        if str(given).lower().endswith(".vrt") and "vrt" in formats_of(parameter):
            return True, ""
        return super().isSupportedOutputValue(value, parameter, context)

    def register(self) -> None:
        QgsApplication.processingRegistry().addProvider(self)
        self.refreshAlgorithms()

    def loadAlgorithms(self) -> None:
        # The example models look their steps up in the registry, so wait until we are in it.
        if QgsApplication.processingRegistry().providerById(self.ID) is None:
            return
        for algorithm in ALGORITHMS:
            self.addAlgorithm(algorithm())
        for path in sorted((ROOT / "models").glob("*.model3")):
            model = QgsProcessingModelAlgorithm()
            model.fromFile(str(path))
            self.addAlgorithm(model)
