"""Writing features and tables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransformContext,
    QgsFeature,
    QgsFeatureSink,
    QgsField,
    QgsFields,
    QgsGeometry,
    QgsVectorFileWriter,
)
from qgis.PyQt.QtCore import QVariant

from ...core.errors import HyperpursuitError

_FIELD_TYPES = {
    int: QVariant.LongLong,
    float: QVariant.Double,
    str: QVariant.String,
    bool: QVariant.Bool,
}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class Layer:
    """What a vector output holds."""

    fields: QgsFields
    features: Iterable[QgsFeature]
    geometry_type: int
    crs: QgsCoordinateReferenceSystem


def plain(value: Any) -> Any:
    """A value that Qt can hold: numpy scalars become Python's, and NaN becomes None."""
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and np.isnan(value) else value


def make_fields(columns: Mapping[str, type], base: QgsFields | None = None) -> QgsFields:
    """Fields of int, float, str or bool, after those of `base`, whose names must differ."""
    fields = QgsFields() if base is None else QgsFields(base)
    for name, kind in columns.items():
        fields.append(QgsField(name, _FIELD_TYPES[kind]))
    return fields


def make_feature(values: Sequence[Any], geometry: QgsGeometry | None = None) -> QgsFeature:
    feature = QgsFeature()
    feature.setAttributes([plain(value) for value in values])
    if geometry is not None:
        feature.setGeometry(geometry)
    return feature


def driver_for(path: Path) -> str:
    """The name of GDAL's driver for this file's extension; empty if there is none."""
    return QgsVectorFileWriter.driverForExtension(path.suffix)


def write_layer(layer: Layer, path: Path, layer_name: str | None, encoding: str = "UTF-8") -> None:
    """Write a new file, or a further layer of a database."""
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName = driver_for(path)
    options.fileEncoding = encoding
    options.layerName = layer_name or path.stem
    options.layerOptions = QgsVectorFileWriter.defaultLayerOptions(options.driverName)
    if path.exists():
        action = QgsVectorFileWriter.ActionOnExistingFile.CreateOrOverwriteLayer
        options.actionOnExistingFile = action
    writer = QgsVectorFileWriter.create(
        str(path), layer.fields, layer.geometry_type, layer.crs,
        QgsCoordinateTransformContext(), options, QgsFeatureSink.SinkFlag.RegeneratePrimaryKey,
    )  # fmt: skip
    if writer.hasError():
        raise HyperpursuitError(f"Cannot write {path.name}: {writer.errorMessage()}")
    features = _without_formulas(layer.features) if options.driverName == "CSV" else layer.features
    fill_sink(writer, features, path.name)


def fill_sink(sink: QgsFeatureSink, features: Iterable[QgsFeature], name: str) -> None:
    added = all(sink.addFeature(feature, QgsFeatureSink.Flag.FastInsert) for feature in features)
    if not (added and sink.flushBuffer()):
        raise HyperpursuitError(f"Cannot write {name}: {sink.lastError()}")


def _without_formulas(features: Iterable[QgsFeature]) -> Iterator[QgsFeature]:
    for feature in features:
        yield make_feature([_as_text(value) for value in feature.attributes()], feature.geometry())


def _as_text(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run. "-3" is only a number."""
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return value if value[1:].replace(".", "", 1).isdigit() else f"'{value}"
    return value
