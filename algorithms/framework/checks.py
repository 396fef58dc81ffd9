"""Refusing the values that Processing would quietly turn into others.

Left alone, it reads a mistyped number as 0, 2.7 as the integer 3, an unknown choice as the
default and any word as true, and it does not look at field names.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from osgeo import gdal
from qgis.core import (
    NULL,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingParameterNumber,
    QgsProcessingUtils,
    QgsProperty,
    QgsRasterLayer,
    QgsVectorLayer,
)

from ...core.errors import HyperpursuitError
from ..files.gdal_calls import gdal_errors, returned
from ..files.raster.raster_file import require_bands
from ..files.raster.raster_input import RasterInput
from ..files.samples.label_values import UNDECODED, not_utf8_error
from ..files.samples.tables import table_below_titles
from .declare import Parameter, is_file, is_optional, takes_folder

_OPENING_ADVICE = (
    "Check the path, and that the file is whole and is the kind of layer (raster or vector) "
    "that this parameter takes."
)
_POLYGONIZE = "Raster > Conversion > Polygonize (gdal:polygonize)"
_LABELS_ADVICE = (
    f"Make its unlabelled pixels nodata, turn it into polygons with {_POLYGONIZE}, and give those, "
    "with DN as the class field."
)
# For a raster that is given where a vector layer belongs.
_RASTER_ADVICE = {
    "MASK": "To leave out the ground where it is not 0, such as clouds, give it as EXCLUDE. To map "
    f"only that ground, make 0 its nodata, and give as MASK what {_POLYGONIZE} makes of it.",
    "REFERENCE": "Give it as REFERENCE_RASTER.",
}


def given_value(parameters: dict[str, Any], name: str, context: QgsProcessingContext) -> Any:
    """A parameter as the user gave it, with an expression evaluated. None if it is unset."""
    value = parameters.get(name)
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        value = value.sink
    if isinstance(value, QgsProperty):
        value, _ = value.value(context.expressionContext())
    is_null = isinstance(value, type(NULL)) and value == NULL
    return None if is_null or (isinstance(value, str) and not value) else value


def given_raster(
    algorithm: QgsProcessingAlgorithm,
    parameters: dict[str, Any],
    name: str,
    context: QgsProcessingContext,
) -> QgsRasterLayer | None:
    """QGIS 3.22 opens only plain paths, and not such names as NETCDF:"scene.nc":radiance."""
    if (layer := algorithm.parameterAsRasterLayer(parameters, name, context)) is not None:
        return layer
    source = str(given_value(parameters, name, context))
    layer = QgsRasterLayer(source, Path(source).name, "gdal")
    return layer if layer.isValid() else None


def given_image(
    algorithm: QgsProcessingAlgorithm,
    parameters: dict[str, Any],
    name: str,
    context: QgsProcessingContext,
) -> RasterInput | None:
    """A raster input. An image that is no layer yet does not become one, which takes longer."""
    value = given_value(parameters, name, context)
    is_new = is_file(value) and QgsProcessingUtils.mapLayerFromString(value, context, False) is None
    if is_new and (image := RasterInput.of_file(value)):
        return image
    layer = given_raster(algorithm, parameters, name, context)
    return None if layer is None else RasterInput.of(layer)


def given_vector(
    algorithm: QgsProcessingAlgorithm,
    parameters: dict[str, Any],
    name: str,
    context: QgsProcessingContext,
) -> tuple[QgsProcessingFeatureSource | None, QgsVectorLayer | None]:
    """The features and their layer. A table with rows above its header is read afresh."""
    if isinstance(given := parameters.get(name), QgsProcessingFeatureSourceDefinition):
        location, _ = given.source.valueAsString(context.expressionContext())
        layer = QgsProcessingUtils.mapLayerFromString(location, context)
    else:
        layer = algorithm.parameterAsVectorLayer(parameters, name, context)
        table = table_below_titles(str(given_value(parameters, name, context)), layer)
        if table is not None:
            return QgsProcessingFeatureSource(table, context), table
    return algorithm.parameterAsSource(parameters, name, context), layer


def kind_given(
    algorithm: QgsProcessingAlgorithm,
    parameters: dict[str, Any],
    name: str,
    context: QgsProcessingContext,
) -> str:
    """A parameter's type. One that takes any layer counts as the type of what it was given."""
    if (kind := algorithm.parameterDefinition(name).type()) != "layer":
        return kind
    is_vector = isinstance(algorithm.parameterAsLayer(parameters, name, context), QgsVectorLayer)
    return "source" if is_vector else "raster"


def given_list(
    parameters: dict[str, Any], name: str, context: QgsProcessingContext
) -> Iterator[dict[str, Any]]:
    """Each item of a list, as if it had been given alone. Models nest their lists.

    QGIS's own reading of a list of layers leaves out, without a word, those that do not open.
    """
    value = given_value(parameters, name, context)
    if isinstance(value, (list, tuple)):
        for item in value:
            yield from given_list({name: item}, name, context)
    elif value is not None:
        yield {name: value}


def check_values(
    algorithm: QgsProcessingAlgorithm, parameters: dict[str, Any], context: QgsProcessingContext
) -> None:
    """Raise `HyperpursuitError` for the first parameter that is missing or wrong."""
    for parameter in algorithm.parameterDefinitions():
        name = parameter.name()
        kind = kind_given(algorithm, parameters, name, context)
        value = given_value(parameters, name, context)
        if value is None:
            if not is_optional(parameter) and parameter.defaultValue() is None:
                raise HyperpursuitError(f"{name} ({parameter.description()}) is required.")
        elif kind in _VALUE_CHECKS:
            _VALUE_CHECKS[kind](parameter, value)
        elif kind == "raster":
            _check_raster(name, value, given_image(algorithm, parameters, name, context))
        elif kind == "multilayer":
            for item in given_list(parameters, name, context):
                _check_raster(name, item[name], given_image(algorithm, item, name, context))
        elif kind == "source":
            if given_vector(algorithm, parameters, name, context)[0] is None:
                _refuse_vector(name, value, given_raster(algorithm, parameters, name, context))
        elif kind == "field":
            parent = parameter.parentLayerParameterName()
            source, _layer = given_vector(algorithm, parameters, parent, context)
            _check_field(name, value, source)


def unknown_names(algorithm: QgsProcessingAlgorithm, parameters: dict[str, Any]) -> Iterator[str]:
    """A warning for each value that was given for no parameter of this algorithm."""
    known = [parameter.name() for parameter in algorithm.parameterDefinitions()]
    for name in sorted(parameters.keys() - known):
        hint = "".join(
            f" Did you mean {near}?" for near in get_close_matches(name.upper(), known, 1)
        )
        yield f"{name} is not a parameter of {algorithm.name()}, and is ignored.{hint}"


def _check_number(parameter: Parameter, value: Any) -> None:
    whole = parameter.dataType() == QgsProcessingParameterNumber.Type.Integer
    low, high = parameter.minimum(), parameter.maximum()
    try:
        # Python reads "1_0" as ten, and Qt does not.
        number = float(str(value).replace("_", "?"))
    except ValueError:
        number = math.nan
    if not low <= number <= high or (whole and not number.is_integer()):
        raise HyperpursuitError(
            f"{parameter.name()} is {value!r}; give a {'whole ' if whole else ''}number "
            f"from {low:.12g} to {high:.12g}."
        )


def _check_choice(parameter: Parameter, value: Any) -> None:
    if value not in parameter.options():
        raise HyperpursuitError(
            f"{parameter.name()} is {value!r}; choose one of {', '.join(parameter.options())}."
        )


def _check_flag(parameter: Parameter, value: Any) -> None:
    if str(value).lower() not in ("true", "false", "1", "0"):
        raise HyperpursuitError(f"{parameter.name()} is {value!r}; give true or false.")


def _check_file(parameter: Parameter, value: Any) -> None:
    path = Path(str(value))
    if not (path.is_file() or (takes_folder(parameter) and path.is_dir())):
        raise HyperpursuitError(f"{parameter.name()}: there is no file {value}. Check the path.")


def _cannot_open(name: str, value: Any) -> HyperpursuitError:
    return HyperpursuitError(f"{name}: cannot open {value}. {_OPENING_ADVICE}")


def _refuse_vector(name: str, value: Any, as_raster: QgsRasterLayer | None) -> None:
    if as_raster is None:
        raise _cannot_open(name, value)
    raise HyperpursuitError(
        f"{name} takes a vector layer, and {Path(as_raster.source()).name} is a raster. "
        f"{_RASTER_ADVICE.get(name, _LABELS_ADVICE)}"
    )


def _check_raster(name: str, value: Any, found: RasterInput | None) -> None:
    """QGIS does not say why a raster will not open, so GDAL is asked."""
    if found is None:
        with gdal_errors(f"{name}: cannot open {value}", _OPENING_ADVICE):
            dataset = returned(gdal.OpenEx(str(value), gdal.OF_RASTER | gdal.OF_VERBOSE_ERROR))
        require_bands(dataset, f"{name}: {value}")
        raise _cannot_open(name, value)


def _check_field(name: str, value: Any, source: Any) -> None:
    if source is not None and source.fields().lookupField(str(value)) < 0:
        if any(UNDECODED in field for field in source.fields().names()):
            raise not_utf8_error(f"{name}: the header of {source.sourceName()}")
        raise HyperpursuitError(
            f"{name}: {source.sourceName()} has no field {value!r}. "
            f"Its fields are: {', '.join(source.fields().names()) or 'none'}."
        )


_VALUE_CHECKS = {
    "number": _check_number,
    "enum": _check_choice,
    "boolean": _check_flag,
    "file": _check_file,
}
