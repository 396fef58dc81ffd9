"""One run of an algorithm: its inputs, its outputs and its line to the user."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFields,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsWkbTypes,
)

from ...core.errors import Cancelled
from ...core.monitor import Monitor
from ..files.raster.raster_input import RasterInput
from ..files.samples.vector_input import VectorInput
from ..files.write.outputs import Location
from ..files.write.vector_output import Layer, make_feature, make_fields, plain
from .checks import given_value
from .destinations import Destinations, Style
from .inputs import Inputs


class FeedbackMonitor(Monitor):
    """Passes messages and progress to Processing, and its Cancel button to `core`."""

    def __init__(self, feedback: QgsProcessingFeedback) -> None:
        self._feedback = feedback

    def log(self, message: str) -> None:
        self._feedback.pushInfo(message)

    def warn(self, message: str) -> None:
        self._feedback.pushWarning(message)

    def progress(self, fraction: float) -> None:
        self._feedback.setProgress(100 * fraction)

    def check(self) -> None:
        if self._feedback.isCanceled():
            raise Cancelled


class Job:
    """Parameters by name, already checked. Numbers and text for the caller go in `results`."""

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
        inputs: Inputs,
    ) -> None:
        self._inputs = inputs
        self.algorithm = algorithm
        self.parameters = parameters
        self.context = context
        self.feedback = feedback
        self.monitor = FeedbackMonitor(feedback)
        self.results: dict[str, Any] = {}
        self._destinations = Destinations(algorithm, parameters, context, self.monitor)

    def has(self, name: str) -> bool:
        """Whether the algorithm has this parameter and the user gave it."""
        declared = self.algorithm.parameterDefinition(name) is not None
        return declared and given_value(self.parameters, name, self.context) is not None

    def text(self, name: str) -> str:
        """A field's name, a choice, a file's path or free text. Empty if unset."""
        value = self._value(name)
        return "" if value is None else str(value)

    def integer(self, name: str) -> int:
        return int(self.number(name))

    def number(self, name: str) -> float:
        return float(self._value(name))

    def flag(self, name: str) -> bool:
        return self.text(name).lower() in ("true", "1")

    def raster(self, name: str) -> RasterInput:
        return self._inputs.rasters[name]

    def rasters(self, name: str) -> list[RasterInput]:
        return self._inputs.raster_lists.get(name, [])

    def vector(self, name: str) -> VectorInput:
        return self._inputs.vectors[name]

    def optional_vector(self, name: str) -> VectorInput | None:
        return self._inputs.vectors.get(name)

    def cancellable(self, features: Iterable[QgsFeature]) -> Iterator[QgsFeature]:
        for feature in features:
            self.monitor.check()
            yield feature

    def protect(self, name: str, files: Iterable[Path]) -> None:
        """Refuse an output that would replace a file which parameter `name` turns out to need."""
        for file in files:
            self._destinations.files.protect(name, Location(file))

    def output(self, name: str) -> Path:
        """Where to write a raster or file output until the run has succeeded."""
        return self._destinations.files.staged(name)

    def optional_output(self, name: str) -> Path | None:
        return self.output(name) if self.has(name) else None

    def write_vector(
        self,
        name: str,
        fields: QgsFields,
        features: Iterable[QgsFeature],
        geometry_type: int = QgsWkbTypes.Type.NoGeometry,
        crs: QgsCoordinateReferenceSystem | None = None,
        style: Style | None = None,
    ) -> None:
        """Write a vector output, if it was asked for."""
        if self.has(name):
            crs = QgsCoordinateReferenceSystem() if crs is None else crs
            layer = Layer(fields, list(self.cancellable(features)), geometry_type, crs)
            self._destinations.write(name, layer, style)

    def write_table(
        self, name: str, columns: Mapping[str, type], rows: Iterable[Sequence[Any]]
    ) -> None:
        self.write_vector(name, make_fields(columns), map(make_feature, rows))

    def command_line(self) -> str:
        """The `qgis_process` command that repeats this run."""
        return self._inputs.command_line

    @contextmanager
    def publishing(self) -> Iterator[None]:
        """Check the outputs' paths before the block, and put the outputs in place after it."""
        with self._destinations.files:
            self._destinations.prepare(self._inputs.files)
            yield
            self.monitor.check()
            self.results.update(self._destinations.publish())
        self.monitor.progress(1)

    def plain_results(self) -> dict[str, Any]:
        return {name: plain(value) for name, value in self.results.items()}

    def _value(self, name: str) -> Any:
        if self.has(name):
            return given_value(self.parameters, name, self.context)
        definition = self.algorithm.parameterDefinition(name)
        return None if definition is None else definition.defaultValue()
