"""Declaring a parameter: its name, label, help, default and range in one call.

The dialog, the checks, the help and the reference page are all built from these definitions.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, Union

from qgis.core import (
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingOutputDefinition,
    QgsProcessingOutputNumber,
    QgsProcessingOutputString,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterMapLayer,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterString,
)
from qgis.core import QgsProcessingParameterDefinition as Parameter

from .resources import tr

Definition = Union[Parameter, QgsProcessingOutputDefinition]

ANY_GEOMETRY = QgsProcessing.SourceType.TypeVectorAnyGeometry
POLYGONS = QgsProcessing.SourceType.TypeVectorPolygon
POINTS = QgsProcessing.SourceType.TypeVectorPoint
TABLE = QgsProcessing.SourceType.TypeVector
# The extensions of output rasters, with GDAL's driver for each.
RASTER_FORMATS = {"tif": "GTiff", "tiff": "GTiff"}
IMAGE_FORMATS = RASTER_FORMATS | {"vrt": "VRT"}


def advanced(parameter: Parameter) -> Parameter:
    """Move a parameter under the dialog's Advanced heading."""
    parameter.setFlags(parameter.flags() | Parameter.Flag.FlagAdvanced)
    return parameter


def is_optional(parameter: Parameter) -> bool:
    return bool(parameter.flags() & Parameter.Flag.FlagOptional)


def is_file(value: Any) -> bool:
    return isinstance(value, str) and os.path.isfile(value)


def raster(name: str, label: str, help: str, optional: bool = False) -> Parameter:
    return _build(_Raster, name, label, help, optional=optional)


def rasters(name: str, label: str, help: str) -> Parameter:
    """A list of rasters, which may be empty."""
    return _build(
        _Rasters, name, label, help,
        layerType=QgsProcessing.SourceType.TypeRaster, optional=True,
    )  # fmt: skip


def class_map(name: str, label: str, help: str, optional: bool = False) -> Parameter:
    """A raster that is opened with its saved style, which may name its classes."""
    parameter = raster(name, label, help, optional)
    parameter.setMetadata({"class_map": True})
    return parameter


def is_class_map(parameter: Parameter) -> bool:
    return "class_map" in parameter.metadata()


def vector(
    name: str, label: str, help: str, optional: bool = False, kind: int = ANY_GEOMETRY
) -> Parameter:
    return _build(
        QgsProcessingParameterFeatureSource, name, label, help, types=[kind], optional=optional
    )


def area(name: str, label: str, help: str) -> Parameter:
    """An optional layer, of polygons or a raster."""
    kinds = [POLYGONS, QgsProcessing.SourceType.TypeRaster]
    return _build(QgsProcessingParameterMapLayer, name, label, help, types=kinds, optional=True)


def field(name: str, label: str, help: str, parent: str, optional: bool = False) -> Parameter:
    """A field of the layer parameter named `parent`."""
    return _build(
        QgsProcessingParameterField, name, label, help,
        parentLayerParameterName=parent, optional=optional,
    )  # fmt: skip


def integer(name: str, label: str, help: str, default: int, low: int, high: int) -> Parameter:
    whole = number(name, label, help, default, low, high)
    whole.setDataType(QgsProcessingParameterNumber.Type.Integer)
    return whole


def number(name: str, label: str, help: str, default: float, low: float, high: float) -> Parameter:
    real = _build(
        QgsProcessingParameterNumber, name, label, help,
        type=QgsProcessingParameterNumber.Type.Double,
        defaultValue=default, minValue=low, maxValue=high,
    )  # fmt: skip
    real.setMetadata({"widget_wrapper": {"decimals": 2}})
    return real


def choice(name: str, label: str, help: str, choices: Sequence[str]) -> Parameter:
    """One of some fixed words, of which the first is the default."""
    return _build(
        QgsProcessingParameterEnum, name, label, help,
        options=list(choices), defaultValue=choices[0], usesStaticStrings=True,
    )  # fmt: skip


def flag(name: str, label: str, help: str, default: bool = False) -> Parameter:
    return _build(QgsProcessingParameterBoolean, name, label, help, defaultValue=default)


def text(name: str, label: str, help: str) -> Parameter:
    """Text that may be left empty."""
    return _build(QgsProcessingParameterString, name, label, help, optional=True)


def file(name: str, label: str, help: str, file_filter: str) -> Parameter:
    return _build(QgsProcessingParameterFile, name, label, help, fileFilter=file_filter)


def file_or_folder(name: str, label: str, help: str, file_filter: str) -> Parameter:
    """An optional file. The dialog browses for files, and takes a folder that is typed in."""
    parameter = _build(
        QgsProcessingParameterFile, name, label, help, fileFilter=file_filter, optional=True
    )
    parameter.setMetadata({"or_folder": True})
    return parameter


def takes_folder(parameter: Parameter) -> bool:
    return "or_folder" in parameter.metadata()


def image_output(name: str, label: str, help: str) -> Parameter:
    """An output raster that may be a VRT."""
    parameter = _output(_ImageDestination, name, label, help, optional=False)
    parameter.setMetadata({"or_vrt": True})
    return parameter


def formats_of(parameter: Parameter) -> dict[str, str]:
    return IMAGE_FORMATS if "or_vrt" in parameter.metadata() else RASTER_FORMATS


def raster_output(name: str, label: str, help: str, optional: bool = False) -> Parameter:
    return _output(QgsProcessingParameterRasterDestination, name, label, help, optional)


def file_output(
    name: str, label: str, help: str, file_filter: str, optional: bool = False
) -> Parameter:
    return _output(
        QgsProcessingParameterFileDestination, name, label, help, optional, fileFilter=file_filter
    )


def vector_output(
    name: str, label: str, help: str, optional: bool = False, kind: int = ANY_GEOMETRY
) -> Parameter:
    return _output(QgsProcessingParameterFeatureSink, name, label, help, optional, type=kind)


def table_output(name: str, label: str, help: str, optional: bool = False) -> Parameter:
    return vector_output(name, label, help, optional, TABLE)


def number_result(name: str, label: str) -> Definition:
    return QgsProcessingOutputNumber(name, tr(label))


def text_result(name: str, label: str) -> Definition:
    return QgsProcessingOutputString(name, tr(label))


class _Raster(QgsProcessingParameterRasterLayer):
    """Leaves files to the algorithm's own checks.

    `qgis_process` asks this first. QGIS would answer by making a layer, whose statistics can take
    seconds and are saved beside the file.
    """

    def checkValueIsAcceptable(
        self, value: Any, context: QgsProcessingContext | None = None
    ) -> bool:
        return is_file(value) or super().checkValueIsAcceptable(value, context)


class _Rasters(QgsProcessingParameterMultipleLayers):
    """Leaves files to the algorithm's own checks, as `_Raster` does."""

    def checkValueIsAcceptable(
        self, value: Any, context: QgsProcessingContext | None = None
    ) -> bool:
        items = value if isinstance(value, list) and value else [value]
        return all(map(is_file, items)) or super().checkValueIsAcceptable(value, context)


class _ImageDestination(QgsProcessingParameterRasterDestination):
    """Offers the dialog more formats than the provider does."""

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return list(IMAGE_FORMATS)

    def supportedOutputRasterLayerFormatAndExtensions(self) -> list[tuple[str, str]]:
        return [(driver, extension) for extension, driver in IMAGE_FORMATS.items()]


def _output(kind: type, name: str, label: str, help: str, optional: bool, **more: Any) -> Parameter:
    return _build(kind, name, label, help, optional=optional, createByDefault=not optional, **more)


def _build(kind: type, name: str, label: str, help: str, **more: Any) -> Parameter:
    parameter = kind(name, tr(label), **more)
    parameter.setHelp(tr(help))
    return parameter
