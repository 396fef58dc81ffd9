"""A class map against its reference: matched classes, the confusion matrix and the estimates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ....core.assess.accuracy import Confusion
from ....core.assess.areas import AreaAdjusted, adjust_for_area
from ....core.descriptions import MapClass
from ....core.errors import HyperpursuitError
from ..raster.grid import Grid
from ..samples.label_values import Label, label_of
from ..samples.legend import match_classes
from .class_map import UNCLASSIFIED_LABEL, ClassMap
from .map_survey import MapSummary, MapSurvey, Pairs

DESIGNS = ("auto", "stratified", "random", "picked")


class Match(NamedTuple):
    """How a class is known in the map and in the reference. None where it is not."""

    value: int | None
    label: Label | None
    reference_name: str | None


@dataclass(frozen=True)
class MapAccuracy:
    """`classes`, `matches` and the figures are all in one order.

    n_on_nodata : reference pixels where the map has no data. They are in no figure.
    """

    classes: tuple[MapClass, ...]
    matches: tuple[Match, ...]
    confusion: Confusion
    map: MapSummary
    grid: Grid
    on_ellipsoid: bool
    design: str
    n_on_nodata: int

    @property
    def is_indicative(self) -> bool:
        return self.design == "picked"

    @property
    def strata(self) -> np.ndarray:
        """Mapped hectares, or pixels where those are unknown. Unclassified is last."""
        return self.map.pixels.astype(float) if self.map.hectares is None else self.map.hectares

    @cached_property
    def adjusted(self) -> AreaAdjusted:
        return adjust_for_area(self.confusion, self.strata, intervals=not self.is_indicative)


def compare_with_reference(
    class_map: ClassMap,
    found: MapSurvey,
    pairs: Pairs,
    legend: dict[Label, MapClass],
    design: str,
    by_value: bool = False,
) -> MapAccuracy:
    """`pairs` has the values of the reference's classes, which `legend` gives by label."""
    mapped = _map_classes(class_map, found, legend)
    indices, classes = match_classes(legend, mapped, by_value)
    _require_names(class_map, legend, matched=min(indices) < len(mapped))
    row_of = {each.value: index for index, each in enumerate(mapped)}
    column_of = {own.value: index for own, index in zip(legend.values(), indices)}
    counts = np.zeros((len(classes) + 1, len(classes)), np.int64)
    for (value, reference), count in pairs.items():
        if value is not None:
            counts[row_of.get(value, -1), column_of[reference]] += count
    return MapAccuracy(
        classes,
        _matches(classes, len(mapped), dict(zip(indices, legend.items()))),
        Confusion(counts),
        found.summary(row_of, len(classes), class_map.areas.known),
        class_map.grid,
        class_map.areas.on_ellipsoid,
        design,
        n_on_nodata=sum(pairs.values()) - int(counts.sum()),
    )


def _map_classes(
    class_map: ClassMap, found: MapSurvey, legend: dict[Label, MapClass]
) -> list[MapClass]:
    """Those that have pixels, and those of the map's own legend that the reference asks for."""
    wanted = {*legend, *(label_of(own.name) for own in legend.values())}
    asked_for = {
        value for value, name in class_map.names.items() if wanted & {value, label_of(name)}
    }
    is_a_class = any(label_of(own.name) == UNCLASSIFIED_LABEL for own in legend.values())
    # Our maps give rejected pixels a value above every class, a class of that name included.
    rejected = set(sorted(class_map.unclassified)[1 if is_a_class else 0 :])
    return class_map.classes(sorted((found.pixels.keys() | asked_for) - rejected))


def _require_names(class_map: ClassMap, legend: dict[Label, MapClass], matched: bool) -> None:
    if not matched and not class_map.names and all(isinstance(label, str) for label in legend):
        raise HyperpursuitError(
            f"The reference labels are names, such as '{next(iter(legend.values())).name}', but "
            f"{class_map.name} has no class names to match them with. Choose a field of class "
            "numbers, or name the classes in the map's Paletted/Unique values style."
        )


def _matches(
    classes: Sequence[MapClass], n_mapped: int, labelled: dict[int, tuple[Label, MapClass]]
) -> tuple[Match, ...]:
    matches = []
    for index, each in enumerate(classes):
        label, own = labelled.get(index, (None, None))
        value = each.value if index < n_mapped else None
        matches.append(Match(value, label, own.name if own else None))
    return tuple(matches)
