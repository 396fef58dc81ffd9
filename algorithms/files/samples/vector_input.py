"""A vector input of an algorithm: its features, its fields and the layer behind it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from qgis.core import (
    QgsCoordinateTransformContext,
    QgsFeatureIterator,
    QgsFeatureRequest,
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingUtils,
    QgsVectorLayer,
)

from ....core.errors import HyperpursuitError


@dataclass(frozen=True)
class VectorInput:
    """The features given for the parameter named `role`. `layer` is there for its style."""

    source: QgsProcessingFeatureSource
    role: str
    transform_context: QgsCoordinateTransformContext
    layer: QgsVectorLayer | None = None

    def features(self, request: QgsFeatureRequest | None = None) -> QgsFeatureIterator:
        """Every feature, even where the context would skip or abort on an invalid geometry."""
        unchecked = QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks
        return self.source.getFeatures(request or QgsFeatureRequest(), unchecked)

    def field_index(self, name: str) -> int:
        fields = self.source.fields()
        if (index := fields.lookupField(name)) < 0:
            raise HyperpursuitError(
                f"The {self.role} layer has no field '{name}'. "
                + (f"Choose one of: {', '.join(fields.names())}." if fields else "Add one.")
            )
        return index


def vector_input(
    algorithm: QgsProcessingAlgorithm,
    parameters: dict[str, Any],
    name: str,
    context: QgsProcessingContext,
) -> VectorInput:
    """The input given for a feature source parameter, which is known to open."""
    given, source = parameters[name], algorithm.parameterAsSource(parameters, name, context)
    if isinstance(given, QgsProcessingFeatureSourceDefinition):
        location, _ = given.source.valueAsString(context.expressionContext())
        layer = QgsProcessingUtils.mapLayerFromString(location, context)
    else:
        layer = algorithm.parameterAsVectorLayer(parameters, name, context)
    return VectorInput(source, name, context.transformContext(), with_saved_style(layer, context))


def with_saved_style(layer: QgsMapLayer, context: QgsProcessingContext) -> QgsMapLayer:
    """Load the saved style of a layer given as a path: Processing opens those without it."""
    if layer in context.temporaryLayerStore().mapLayers().values():
        layer.loadDefaultStyle()
    return layer
