"""All that a run needs of its input layers, read before it leaves the main thread."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
)

from ..files.raster.raster_input import RasterInput
from ..files.samples.vector_input import VectorInput
from ..files.write.outputs import Location
from .checks import given_list, given_raster, given_value, given_vector, kind_given
from .command import command_line
from .declare import is_class_map
from .locations import files_of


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
            layer = given_raster(algorithm, parameters, name, context)
            if is_class_map(parameter):
                _load_saved_style(layer, context)
            inputs.rasters[name], inputs.files[name] = RasterInput.of(layer), files_of(layer)
        elif kind == "multilayer":
            items = given_list(parameters, name, context)
            layers = [given_raster(algorithm, item, name, context) for item in items]
            inputs.raster_lists[name] = [RasterInput.of(layer) for layer in layers]
            inputs.files[name] = [file for layer in layers for file in files_of(layer)]
        elif kind == "source":
            source, layer = given_vector(algorithm, parameters, name, context)
            if layer is not None:
                _load_saved_style(layer, context)
                inputs.files[name] = files_of(layer)
            inputs.vectors[name] = VectorInput.of(source, name, context.transformContext(), layer)
    return inputs


def _load_saved_style(layer: QgsMapLayer, context: QgsProcessingContext) -> None:
    """Processing opens a layer that is given as a path without its style."""
    if layer in context.temporaryLayerStore().mapLayers().values():
        layer.loadDefaultStyle()
