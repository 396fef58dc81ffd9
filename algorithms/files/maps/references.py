"""Surveying a class map against a reference layer or raster, and judging how that was drawn."""

from __future__ import annotations

from collections import Counter
from functools import partial
from typing import NamedTuple

import numpy as np
from qgis.core import QgsCoordinateTransformContext, QgsWkbTypes

from ....core.descriptions import MAX_CLASSES, MapClass
from ....core.errors import HyperpursuitError
from ....core.grid.windows import Window
from ....core.monitor import Monitor, Progress, Quiet
from ..raster.grid import describe_place
from ..samples.label_values import NEARLY_ALL, Label, label_of
from ..samples.labels import Labels, read_labels
from ..samples.vector_input import VectorInput
from .class_map import ClassMap, Coded
from .map_survey import MapSurvey, Pairs, survey
from .reference_raster import ReferenceRaster

# The fields of the points that `sample` draws.
NUMBER_FIELD, REFERENCE_FIELD = "number", "reference"
STRATUM_FIELD, MAP_CLASS_FIELD = "stratum", "map_class"


class Checked(NamedTuple):
    """A map's survey, with its pairs with the reference's classes, which `legend` has by label.

    evident_design : "stratified" for points drawn from this map's classes, else "picked".
    in_clumps : whether the reference has patches of pixels, which are not independent samples.
    """

    survey: MapSurvey
    pairs: Pairs
    legend: dict[Label, MapClass]
    evident_design: str
    in_clumps: bool
    notes: list[str]


def check_against_layer(
    class_map: ClassMap, layer: VectorInput, class_field: str, monitor: Monitor, progress: Progress
) -> Checked:
    has_strata = _has_strata(layer, monitor)
    fields = [class_field, STRATUM_FIELD] if has_strata else [class_field]
    # Quietly, because the caller passes on the notes.
    read = [read_labels(layer, class_map.grid, name, monitor=Quiet(monitor)) for name in fields]
    found = survey(class_map, [partial(_coded, each) for each in read], monitor, progress)
    labels = read[0]
    notes, design = list(labels.notes), "stratified" if has_strata else "picked"
    if has_strata and any(value != stratum for value, stratum in found.pairs[1]):
        design = "picked"
        notes.append(
            "The points' strata are not this map's classes, so they were drawn from another map. "
            "They are no stratified sample of this one: draw new points from it to get intervals."
        )
    if has_strata and class_field.lower() in (STRATUM_FIELD, MAP_CLASS_FIELD):
        notes.append(
            f"The field '{class_field}' holds what the map said, and not the true class. "
            f"Label the points in '{REFERENCE_FIELD}', and choose that field."
        )
    in_clumps = labels.runs.n_pixels > len(labels.shape_labels)
    return Checked(found, found.pairs[0], labels.legend, design, in_clumps, notes)


def check_against_raster(
    class_map: ClassMap,
    reference: ClassMap,
    context: QgsCoordinateTransformContext,
    monitor: Monitor,
    progress: Progress,
) -> Checked:
    found = survey(
        class_map, [ReferenceRaster(reference, class_map.grid, context)], monitor, progress
    )
    unlabelled = reference.unclassified
    pairs = Counter({pair: n for pair, n in found.pairs[0].items() if pair[1] not in unlabelled})
    if not pairs:
        own, other = reference.grid, class_map.grid
        raise HyperpursuitError(
            f"The labelled pixels of {reference.name} do not overlap the map. It covers "
            f"{describe_place(own.extent, own.crs)} and the map "
            f"{describe_place(other.extent, other.crs)}. Check its CRS and its nodata value."
        )
    legend: dict[Label, MapClass] = {
        each.value: each for each in reference.classes(sorted({value for _, value in pairs}))
    }
    notes = []
    if 0 in legend and 0 not in found.pixels:
        notes.append(
            f"{reference.name} has the value 0, which the map lacks. If 0 means unlabelled, make "
            "it the layer's nodata value and run again: here it counts as a class."
        )
    return Checked(found, pairs, legend, "picked", True, notes)


def _has_strata(layer: VectorInput, monitor: Monitor) -> bool:
    """Whether these are points that all say which class of a map they were drawn from."""
    index = layer.source.fields().lookupField(STRATUM_FIELD)
    spread = QgsWkbTypes.GeometryType.LineGeometry, QgsWkbTypes.GeometryType.PolygonGeometry
    if index < 0 or QgsWkbTypes.geometryType(layer.source.wkbType()) in spread:
        return False
    strata = []
    for feature in layer.features():
        monitor.check()
        strata.append(label_of(feature.attribute(index)))
    sizes = Counter(strata)
    recurring = len(sizes) <= min(NEARLY_ALL * len(strata), MAX_CLASSES)  # else it is some id
    return recurring and all(isinstance(stratum, int) for stratum in sizes)


def _coded(labels: Labels, window: Window) -> Coded:
    codes = labels.paint(window)
    codes[codes < 0] = len(labels.legend)
    return Coded(np.array([each.value for each in labels.classes]), codes)
