"""A vector input of an algorithm: its features, its fields and the layer behind it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsCoordinateTransformContext,
    QgsFeatureIterator,
    QgsFeatureRequest,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingUtils,
    QgsVectorLayer,
)

from ...core.errors import HyperpursuitError


@dataclass(frozen=True)
class FeatureInput:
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


def feature_input(
    algorithm: QgsProcessingAlgorithm,
    parameters: dict[str, Any],
    name: str,
    context: QgsProcessingContext,
) -> FeatureInput | None:
    """The input given for a feature source parameter, or None if it was left empty."""
    given = parameters.get(name)
    if not given and not isinstance(given, QgsVectorLayer):  # a layer's truth is its length
        return None
    source = algorithm.parameterAsSource(parameters, name, context)
    if source is None:
        raise HyperpursuitError(
            f"The {name} layer '{given}' cannot be opened. Check that it exists and is a vector layer."
        )
    if isinstance(given, QgsProcessingFeatureSourceDefinition):
        location, _ = given.source.valueAsString(context.expressionContext())
        layer = QgsProcessingUtils.mapLayerFromString(location, context)
    else:
        layer = algorithm.parameterAsVectorLayer(parameters, name, context)
    opened_by_processing = layer in context.temporaryLayerStore().mapLayers().values()
    if opened_by_processing and not isinstance(layer.renderer(), QgsCategorizedSymbolRenderer):
        layer.loadDefaultStyle()  # Processing opens a path without its saved style.
    return FeatureInput(source, name, context.transformContext(), layer)
