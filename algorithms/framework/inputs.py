"""All that a run needs of its input layers, read before it leaves the main thread."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
)

from ...core.errors import HyperpursuitError
from ..files.raster.raster_input import RasterInput
from ..files.samples.vector_input import VectorInput
from ..files.write.outputs import Location
from .checks import given_image, given_list, given_raster, given_value, given_vector, kind_given
from .command import command_line
from .declare import is_class_map
from .locations import files_of_rasters, files_of_vector


@dataclass(frozen=True)
class Inputs:
    """The layers that were given and the files behind them, by parameter name.

    Project layers belong to the main thread, where the user may restyle them during the run.
    QGIS also shares a CRS among layers, and empties it when the thread that first made it ends.
    """

    command_line: str
    rasters: dict[str, RasterInput] = field(default_factory=dict)
    raster_lists: dict[str, list[RasterInput]] = field(default_factory=dict)
    vectors: dict[str, VectorInput] = field(default_factory=dict)
    files: dict[str, list[Location]] = field(default_factory=dict)


def read_inputs(
    algorithm: QgsProcessingAlgorithm, parameters: dict[str, Any], context: QgsProcessingContext
) -> Inputs:
    """From parameters that have passed `check_values`."""
    inputs = Inputs(command_line(algorithm, parameters, context))
    for parameter in algorithm.parameterDefinitions():
        name = parameter.name()
        kind = kind_given(algorithm, parameters, name, context)
        if (value := given_value(parameters, name, context)) is None:
            continue
        if kind == "file":
            inputs.files[name] = [Location(Path(str(value)))]
        elif kind == "raster":
            if is_class_map(parameter):
                _load_saved_style(given_raster(algorithm, parameters, name, context), context)
            [image] = images = _images(algorithm, [parameters], name, context)
            inputs.rasters[name], inputs.files[name] = image, files_of_rasters(images)
        elif kind == "multilayer":
            images = _images(algorithm, given_list(parameters, name, context), name, context)
            inputs.raster_lists[name], inputs.files[name] = images, files_of_rasters(images)
        elif kind == "source":
            source, layer = given_vector(algorithm, parameters, name, context)
            if layer is not None:
                _load_saved_style(layer, context)
                inputs.files[name] = files_of_vector(layer)
            inputs.vectors[name] = VectorInput.of(source, name, context.transformContext(), layer)
    return inputs


def _images(
    algorithm: QgsProcessingAlgorithm,
    items: Iterable[dict[str, Any]],
    name: str,
    context: QgsProcessingContext,
) -> list[RasterInput]:
    images = [given_image(algorithm, item, name, context) for item in items]
    if None in images:
        raise HyperpursuitError(f"{name} has changed on disk, and no longer opens. Run again.")
    return list(filter(None, images))


def _load_saved_style(layer: QgsMapLayer, context: QgsProcessingContext) -> None:
    """Processing opens a layer that is given as a path without its style."""
    if layer in context.temporaryLayerStore().mapLayers().values():
        layer.loadDefaultStyle()
