"""Writing a class map, with its confidence and probabilities."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from osgeo import gdal

from ....core.descriptions import MapClass
from ....core.grid.scene import Block
from ....core.grid.windows import Window
from ....core.model import NODATA, UNCLASSIFIED, Model
from ..colours import UNCLASSIFIED_COLOUR
from ..maps.map_survey import MapTally
from ..raster.streaming import Stream
from .raster_output import RasterWriter
from .styles import style_classes, style_probability

MAP_TYPES = ("uint8", "uint16", "int16", "int32")


class MapPaths(NamedTuple):
    classes: Path
    confidence: Path | None = None
    probabilities: Path | None = None

    @property
    def needs_probabilities(self) -> bool:
        return bool(self.confidence or self.probabilities)


@dataclass(frozen=True)
class Coding:
    """How class indices are stored: the users' values, and two that none of them has."""

    classes: tuple[MapClass, ...]
    unclassified: MapClass
    nodata: int
    dtype: type

    @classmethod
    def of(cls, classes: Sequence[MapClass]) -> Coding:
        """The smallest type with room. Nodata is 0, or the type's largest value if 0 is a class."""
        values = [entry.value for entry in classes]
        unclassified = MapClass(max(*values, 0) + 1, "Unclassified", UNCLASSIFIED_COLOUR)
        highest = unclassified.value + (0 in values)
        ranges = [np.iinfo(np.dtype(name)) for name in MAP_TYPES]
        limits = next(each for each in ranges if each.min <= min(values) and highest <= each.max)
        return cls(
            tuple(classes), unclassified, limits.max if 0 in values else 0, limits.dtype.type
        )

    @property
    def lookup(self) -> np.ndarray:
        """Stored values by class index. NODATA and UNCLASSIFIED count from the end."""
        table: np.ndarray = np.array([entry.value for entry in self.classes] + [0, 0], self.dtype)
        table[[NODATA, UNCLASSIFIED]] = self.nodata, self.unclassified.value
        return table


def write_map(
    stream: Stream,
    model: Model,
    classes: Sequence[MapClass],
    paths: MapPaths,
    tally: MapTally | None = None,
) -> list[str]:
    """Map a scene, and return any warnings."""
    model = model if paths.confidence else model.without_confidence()
    coding = Coding.of(classes)
    legend = [*classes, *([coding.unclassified] if model.options.threshold else [])]

    def consume(window: Window, layers: Sequence[np.ndarray] | None) -> None:
        for index, writer in enumerate(writers, 1):
            writer.write(window, layers[index] if layers else None)
        if layers and tally:
            tally.add(window, layers[0])

    with ExitStack() as stack:
        writers = _open_writers(stack, stream, coding, paths)
        store_legend(writers[0].bands[0], legend, coding.dtype)
        style_classes(paths.classes, legend)
        return stream.of_reduced(model, partial(_layers, model, coding.lookup, paths), consume)


def _layers(model: Model, lookup: np.ndarray, paths: MapPaths, reduced: Block) -> list[np.ndarray]:
    """A block's class indices, then its pixels for each output that was asked for."""
    indices, probabilities, confidence = model.classify(reduced, paths.needs_probabilities)
    layers = [indices, lookup.take(indices)]
    for path, values in ((paths.confidence, confidence), (paths.probabilities, probabilities)):
        if path and values is not None:
            values[indices == NODATA] = np.nan
            layers.append(values)
    return layers


def _open_writers(
    stack: ExitStack, stream: Stream, coding: Coding, paths: MapPaths
) -> list[RasterWriter]:
    def start(path: Path, names: Sequence[str], dtype: type, nodata: float) -> RasterWriter:
        writer = RasterWriter(path, stream.scene.grid, len(names), dtype, nodata, stream.extent)
        stack.enter_context(writer).name_bands(names)
        return writer

    writers = [start(paths.classes, ["Class"], coding.dtype, coding.nodata)]
    class_names = [entry.name for entry in coding.classes]
    for path, names in ((paths.confidence, ["Confidence"]), (paths.probabilities, class_names)):
        if path:
            writers.append(start(path, names, np.float32, np.nan))
            style_probability(path)
    return writers


def store_legend(band: gdal.Band, legend: Sequence[MapClass], dtype: type | np.dtype) -> None:
    """Colours and names that other programs read. GeoTIFF has them for these types alone."""
    if dtype not in (np.uint8, np.uint16):
        return
    colours = gdal.ColorTable()
    names = [""] * (max(entry.value for entry in legend) + 1)
    for entry in legend:
        colours.SetColorEntry(entry.value, (*bytes.fromhex(entry.colour[1:]), 255))
        names[entry.value] = entry.name
    band.SetColorTable(colours)
    band.SetCategoryNames(names)
