"""The Processing provider: the list of what the toolbox shows."""

from __future__ import annotations

from qgis.core import QgsApplication, QgsProcessingModelAlgorithm, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .assess import Assess
from .checktraining import CheckTraining
from .classify import Classify
from .compare import Compare
from .framework.base import Algorithm
from .framework.checks import RASTER_EXTENSIONS
from .framework.resources import ROOT, icon_path, load_icon
from .predict import Predict
from .reduce import Reduce
from .sample import Sample
from .sampledata import SampleData
from .selectbands import SelectBands
from .separability import ClassSeparability
from .split import Split
from .train import Train
from .transform import Transform

ALGORITHMS: list[type[Algorithm]] = [
    Classify,
    Train,
    Predict,
    Reduce,
    Transform,
    SelectBands,
    SampleData,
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
        return list(RASTER_EXTENSIONS)

    def supportedOutputRasterLayerFormatAndExtensions(self) -> list[tuple[str, str]]:
        """QGIS 4 asks this, and ignores the method above."""
        return [("GTiff", extension) for extension in RASTER_EXTENSIONS]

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
