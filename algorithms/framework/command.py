"""The qgis_process line that repeats a run."""

from __future__ import annotations

import platform
import re
import shlex
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsApplication,
    QgsDataSourceUri,
    QgsMapLayer,
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingParameterDefinition,
    QgsProcessingUtils,
)

from .checks import given_list, given_value

LAYER_TYPES = ("raster", "source", "layer")


def command_line(
    algorithm: QgsProcessingAlgorithm, parameters: dict[str, Any], context: QgsProcessingContext
) -> str:
    """The command for this system's shell, after a comment on anything that it cannot repeat.

    QGIS 3.22 has no `asQgisProcessCommand`, and later ones leave passwords in.
    """
    words, cautions = [launcher(), "run", algorithm.id(), "--"], []
    for definition in algorithm.parameterDefinitions():
        name, given = definition.name(), parameters.get(definition.name())
        if _is_subset(given):
            cautions.append(f"{name} was only part of its layer: save that part to a file first.")
        value = given_value(parameters, name, context)
        if isinstance(value, QgsProcessingFeatureSourceDefinition):
            value, _ = value.source.valueAsString(context.expressionContext())
        if value is None or value == definition.defaultValue():
            continue
        if definition.type() == "multilayer":
            items = given_list(parameters, name, context)
            words += [f"{name}={_source(item[name], context)}" for item in items]
            continue
        if definition.isDestination():
            value = _destination(definition, value)
        elif definition.type() in LAYER_TYPES:
            value = _source(value, context)
        if str(value).startswith("memory://"):
            cautions.append(f"{name} was a temporary layer: save it as {name.lower()}.gpkg first.")
            value = f"{name.lower()}.gpkg"
        words.append(f"{name}={str(value).lower() if isinstance(value, bool) else value}")
    windows = platform.system() == "Windows"
    comments = [f"{'REM' if windows else '#'} {caution}" for caution in cautions]
    return "\n".join([*comments, " ".join(map(quoted_for_cmd if windows else shlex.quote, words))])


def launcher() -> str:
    """What starts `qgis_process`, which the Windows and macOS installers do not put on PATH."""
    prefix = Path(QgsApplication.prefixPath())
    if platform.system() == "Windows":
        # OSGeo4W has QGIS in apps/qgis-ltr, say, and a script that sets its environment in bin.
        path = prefix.parent.parent / "bin" / f"qgis_process-{prefix.name}.bat"
    elif platform.system() == "Darwin":
        path = prefix / "bin" / "qgis_process"
    else:
        return "qgis_process"
    return str(path) if path.is_file() else "qgis_process"


def quoted_for_cmd(word: str) -> str:
    if re.fullmatch(r"[\w:.\\/=-]+", word):
        return word
    return '"' + word.replace('"', '""') + '"'


def _is_subset(given: object) -> bool:
    return isinstance(given, QgsProcessingFeatureSourceDefinition) and bool(
        given.selectedFeaturesOnly
        or given.featureLimit >= 0
        or getattr(given, "filterExpression", "")  # from QGIS 3.32
    )


def _destination(definition: QgsProcessingParameterDefinition, path: object) -> object:
    if path == QgsProcessing.TEMPORARY_OUTPUT or str(path).startswith("memory:"):
        return f"{definition.name().lower()}.{definition.defaultFileExtension()}"
    return path


def _source(value: object, context: QgsProcessingContext) -> str:
    """Where the data of a layer, or of a layer's id or name, can be found outside this project."""
    layer = value
    if not isinstance(value, QgsMapLayer):
        layer = QgsProcessingUtils.mapLayerFromString(str(value), context, False)
    if not isinstance(layer, QgsMapLayer):
        return QgsDataSourceUri.removePassword(str(value))
    provider, source = layer.providerType(), layer.publicSource()
    if provider in ("gdal", "ogr"):
        return source
    return QgsProcessingUtils.encodeProviderKeyAndUri(provider, source)
