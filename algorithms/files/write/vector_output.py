"""Writing features and tables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransformContext,
    QgsFeature,
    QgsFeatureSink,
    QgsField,
    QgsFields,
    QgsGeometry,
    QgsVectorFileWriter,
    QgsWkbTypes,
)
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QMetaType, QVariant

from ....core.errors import HyperpursuitError
from ....core.monitor import Monitor
from ..gdal_calls import gdal_errors

# QGIS 3.38 brought QMetaType for fields, and warns on the console of each QVariant.
_TYPES = QMetaType.Type if Qgis.QGIS_VERSION_INT >= 33800 else QVariant
_FIELD_TYPES = {
    int: _TYPES.LongLong,
    float: _TYPES.Double,
    str: QVariant.String if _TYPES is QVariant else _TYPES.QString,
    bool: _TYPES.Bool,
}
_ADVICE = "Check that the disk has room, or try another format."
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class Layer:
    """What a vector output holds."""

    fields: QgsFields
    features: Sequence[QgsFeature]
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


def write_layer(layer: Layer, path: Path, layer_name: str | None, monitor: Monitor) -> None:
    """Write a new file or, given `layer_name`, a layer of a database."""
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName = driver_for(path)
    options.fileEncoding = "UTF-8"
    options.layerName = layer_name or path.stem
    options.layerOptions = _layer_options(layer, options.driverName, bool(layer_name))
    if path.exists():
        action = QgsVectorFileWriter.ActionOnExistingFile.CreateOrOverwriteLayer
        options.actionOnExistingFile = action
    features = _without_formulas(layer.features) if options.driverName == "CSV" else layer.features
    with gdal_errors(f"Cannot write {path.name}", _ADVICE):
        context = QgsCoordinateTransformContext()
        writer = QgsVectorFileWriter.create(
            str(path), layer.fields, layer.geometry_type, layer.crs, context, options
        )
        try:
            if writer.hasError():
                raise _cannot_write(path.name, writer.errorMessage())
            fill_sink(writer, features, path.name, monitor)
        finally:
            sip.delete(writer)
    for file in path.parent.iterdir():
        _check_not_cut_short(file)


def fill_sink(
    sink: QgsFeatureSink, features: Iterable[QgsFeature], name: str, monitor: Monitor
) -> None:
    for feature in features:
        monitor.check()
        if not sink.addFeature(feature, QgsFeatureSink.Flag.FastInsert):
            raise _cannot_write(name, sink.lastError())
    if not sink.flushBuffer():
        raise _cannot_write(name, sink.lastError())


def _layer_options(layer: Layer, driver: str, in_database: bool) -> list[str]:
    if in_database:
        return [f"FID={_key_column(layer)}", *(["LAUNDER=NO"] if driver == "SQLite" else [])]
    # Left alone, a CSV file drops the geometry. GDAL obeys the first mention of an option.
    has_geometry = layer.geometry_type != QgsWkbTypes.Type.NoGeometry
    needs_wkt = driver == "CSV" and has_geometry and layer.fields.lookupField("WKT") < 0
    defaults = QgsVectorFileWriter.defaultLayerOptions(driver)
    return ["GEOMETRY=AS_WKT", *defaults] if needs_wkt else defaults


def _check_not_cut_short(file: Path) -> None:
    """Several drivers ignore failed writes. A file that filled the disk takes no further byte."""
    with file.open("ab", buffering=0) as stream:
        size = stream.tell()
        stream.write(b" ")
        stream.truncate(size)


def _cannot_write(name: str, reason: str) -> HyperpursuitError:
    return HyperpursuitError(f"Cannot write {name}: {reason[:300].strip(' .')}. {_ADVICE}")


def _key_column(layer: Layer) -> str:
    """A name for the primary key: fid, unless a field of that name could not serve as one."""
    if (column := layer.fields.lookupField("fid")) >= 0:
        keys = {key for feature in layer.features if type(key := feature[column]) is int}
        # QGIS 3.44 fills the key from the first field, wherever fid stands.
        if column > 0 or len(keys) < len(layer.features) or min(keys, default=0) < 0:
            names = (f"fid_{number}" for number in count(1))
            return next(name for name in names if layer.fields.lookupField(name) < 0)
    return "fid"


def _without_formulas(features: Iterable[QgsFeature]) -> Iterator[QgsFeature]:
    for feature in features:
        yield make_feature([_as_text(value) for value in feature.attributes()], feature.geometry())


def _as_text(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run. "-3" is only a number."""
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return value if value[1:].replace(".", "", 1).isdigit() else f"'{value}"
    return value
