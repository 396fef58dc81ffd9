"""A vector input of an algorithm: its features, its fields, its CRS and its style."""

from __future__ import annotations

from dataclasses import dataclass

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransformContext,
    QgsFeatureIterator,
    QgsFeatureRenderer,
    QgsFeatureRequest,
    QgsProcessingFeatureSource,
    QgsVectorLayer,
)

from ....core.errors import HyperpursuitError


@dataclass(frozen=True)
class VectorInput:
    """The features given for the parameter named `role`. `renderer` is a copy of their style."""

    source: QgsProcessingFeatureSource
    role: str
    transform_context: QgsCoordinateTransformContext
    crs: QgsCoordinateReferenceSystem
    renderer: QgsFeatureRenderer | None
    _layer: QgsVectorLayer | None  # only to keep it alive, which `source` does not

    @classmethod
    def of(
        cls,
        source: QgsProcessingFeatureSource,
        role: str,
        transform_context: QgsCoordinateTransformContext,
        layer: QgsVectorLayer | None = None,
    ) -> VectorInput:
        """Call this in the thread of `layer`, which is the one behind `source`."""
        renderer = None if layer is None or layer.renderer() is None else layer.renderer().clone()
        return cls(source, role, transform_context, source.sourceCrs(), renderer, layer)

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
