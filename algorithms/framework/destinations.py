"""A run's output parameters: where each goes, and how it arrives in the project."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Union

from qgis.core import (
    QgsFeatureRenderer,
    QgsMapLayer,
    QgsMemoryProviderUtils,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtXml import QDomDocument

from ...core.monitor import Monitor
from ..files.write.layer_style import save_style
from ..files.write.outputs import Location, Outputs
from ..files.write.staging import clear_abandoned
from ..files.write.vector_output import Layer, fill_sink, write_layer
from .checks import given_value
from .locations import raster_target, vector_target

# How a vector output is drawn, or a function that sets up more of its layer, such as the form.
Style = Union[QgsFeatureRenderer, Callable[[QgsVectorLayer], None]]

# Outputs that load beneath the map and the samples.
BACKDROPS = ("CONFIDENCE", "PROBABILITIES")


class Destinations:
    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        monitor: Monitor,
    ) -> None:
        self.files = Outputs()
        self._algorithm = algorithm
        self._parameters = parameters
        self._context = context
        self._monitor = monitor
        self._not_files: dict[str, Layer] = {}
        self._styles: dict[str, Style] = {}

    def _as_given(self, name: str) -> str:
        """The destination before QGIS has made up a path for a temporary one."""
        value = given_value(self._parameters, name, self._context)
        return "" if value is None else str(value)

    def prepare(self, input_files: Mapping[str, Sequence[Location]]) -> None:
        """Stage every output file that was asked for, or refuse one that cannot be written."""
        targets = {}
        for parameter in self._algorithm.destinationParameterDefinitions():
            name = parameter.name()
            if self._as_given(name) and (target := self._target(name, parameter.type())):
                targets[name] = target
        for folder in {target.path.resolve().parent for target in targets.values()}:
            for kept in clear_abandoned(folder):
                self._monitor.warn(
                    f"A run was stopped while replacing files. The earlier ones are in {kept}. "
                    f"Take what you need from there, then delete {kept.parent.name}."
                )
        for name, target in targets.items():
            self.files.add(name, target)
        for name, locations in input_files.items():
            for location in locations:
                self.files.protect(name, location)
        self.files.require_replaceable()

    def write(self, name: str, layer: Layer, style: Style | None) -> None:
        if style is not None:
            self._styles[name] = style
        if name in self.files.targets:
            staged, table = self.files.staged(name), self.files.targets[name].layer
            write_layer(layer, staged, table, self._monitor)
            if style is not None and table is None and not self.files.shares_style(name):
                staged.with_suffix(".qml").write_text(_style_text(layer, style), "utf-8")
        else:
            self._not_files[name] = layer

    def publish(self) -> dict[str, str]:
        """Put the outputs in place, and return the path or layer id of each."""
        uris = {name: self._fill(name, layer) for name, layer in self._not_files.items()}
        written = [name for name in self.files.targets if self.files.staged(name).exists()]
        self.files.publish()
        uris |= {name: self.files.targets[name].uri for name in written}
        for name in written:
            self._finish_style(name, uris[name])
        for name, uri in uris.items():
            self._load_styled(name, uri, self._layers_above(name, uris))
        return uris

    def _finish_style(self, name: str, uri: str) -> None:
        """Save a database layer's style, or say why an output has no .qml."""
        target, kind = self.files.targets[name], self._algorithm.parameterDefinition(name).type()
        has_style = name in self._styles or kind == "rasterDestination"
        if has_style and target.layer is None and self.files.shares_style(name):
            self._monitor.warn(
                f"{name} is saved without its style, since {target.path.stem}.qml would restyle an "
                "input too. For a styled result, give it a name that no input has."
            )
        elif has_style and target.layer and (problem := _save_style(uri, self._styles[name])):
            self._monitor.warn(
                f"{name} is saved without its style: {problem.strip(' .')}. "
                "Check that the disk has room."
            )

    def _target(self, name: str, kind: str) -> Location | None:
        if kind == "sink":
            return vector_target(name, self._as_given(name))
        # As plain text, so that QGIS plans to load nothing until the run has succeeded.
        given = {name: self._as_given(name)}
        if kind == "rasterDestination":
            path = self._algorithm.parameterAsOutputLayer(given, name, self._context)
            return raster_target(self._algorithm.parameterDefinition(name), path)
        return Location(Path(self._algorithm.parameterAsFileOutput(given, name, self._context)))

    def _fill(self, name: str, layer: Layer) -> str:
        sink, uri = self._algorithm.parameterAsSink(
            self._parameters, name, self._context, layer.fields, layer.geometry_type, layer.crs
        )
        fill_sink(sink, layer.features, name, self._monitor)
        if name in self._styles:
            created = QgsProcessingUtils.mapLayerFromString(uri, self._context)
            _apply(self._styles[name], created)
        return uri

    def _layers_above(self, name: str, uris: dict[str, str]) -> list[str]:
        """The ids, names or sources of the layers that an output must not cover."""
        if name not in BACKDROPS:
            return []
        samples = given_value(self._parameters, "TRAINING", self._context)
        if isinstance(samples, QgsProcessingFeatureSourceDefinition):
            samples = samples.source.staticValue()
        samples = samples.id() if isinstance(samples, QgsMapLayer) else samples
        return [str(each) for each in (samples, uris.get("OUTPUT"), uris.get("ERRORS")) if each]

    def _load_styled(self, name: str, uri: str, above: list[str]) -> None:
        """If the user asked for this file to be opened after the run, arrange it."""
        wish = self._parameters[name]
        parameter = self._algorithm.parameterDefinition(name)
        if name in self._not_files or parameter.type() == "fileDestination":
            return
        if isinstance(wish, QgsProcessingOutputLayerDefinition) and wish.destinationProject:
            hints = QgsProcessingUtils.LayerHint
            details = QgsProcessingContext.LayerDetails(
                wish.destinationName or parameter.description(),
                wish.destinationProject,
                name,
                hints.Vector if parameter.type() == "sink" else hints.Raster,
            )
            details.setPostProcessor(_SavedStyle(above))
            self._context.addLayerToLoadOnCompletion(uri, details)


def _apply(style: Style, layer: QgsVectorLayer) -> None:
    if isinstance(style, QgsFeatureRenderer):
        layer.setRenderer(style.clone())
    else:
        style(layer)


def _style_text(layer: Layer, style: Style) -> str:
    """A .qml, for us to write: QGIS would not notice a full disk."""
    styled = QgsMemoryProviderUtils.createMemoryLayer("", layer.fields, layer.geometry_type)
    _apply(style, styled)
    styled.exportNamedStyle(document := QDomDocument())
    return document.toString(2)


def _save_style(uri: str, style: Style) -> str:
    """Make `style` the default style of a layer in a database. Gives the error, if any."""
    layer = QgsVectorLayer(uri, "", "ogr")
    _apply(style, layer)
    return save_style(layer)


class _SavedStyle(QgsProcessingLayerPostProcessorInterface):
    """Gives a loaded result the style saved with it, which Processing does not look for."""

    # QGIS holds only the C++ half of each, so the Python half is kept alive here until used.
    _waiting: set[_SavedStyle] = set()  # noqa: RUF012

    def __init__(self, above: list[str]) -> None:
        super().__init__()
        self._above = above
        self._waiting.add(self)

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        layer.loadDefaultStyle()
        layer.triggerRepaint()
        if self._above:  # once the run's other outputs are in the project too
            QTimer.singleShot(0, partial(_move_beneath, context.project(), layer.id(), self._above))
        self._waiting.discard(self)


def _move_beneath(project: QgsProject, layer_id: str, above: list[str]) -> None:
    """Put a layer straight after the lowest of those `above`, unless it is lower already."""
    nodes = [node for node in project.layerTreeRoot().findLayers() if node.layer() is not None]
    known_as = [{node.layerId(), node.name(), node.layer().source()} for node in nodes]
    own = [at for at, names in enumerate(known_as) if layer_id in names]
    lowest = max((at for at, names in enumerate(known_as) if names.intersection(above)), default=-1)
    if own and own[0] < lowest:
        node, group = nodes[own[0]], nodes[lowest].parent()
        group.insertChildNode(group.children().index(nodes[lowest]) + 1, node.clone())
        node.parent().removeChildNode(node)
