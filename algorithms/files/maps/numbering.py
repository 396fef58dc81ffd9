"""Refusing a reference whose class numbers plainly are not the map's."""

from __future__ import annotations

import numpy as np

from ....core.errors import HyperpursuitError
from ....core.monitor import Monitor
from ..samples.label_values import label_of
from ..samples.legend import share_a_name
from ..samples.name_fields import name_fields, renumbered
from ..samples.vector_input import VectorInput
from .class_map import ClassMap
from .map_accuracy import MapAccuracy
from .references import MAP_CLASS_FIELD

FEWEST_PIXELS = 10  # our choice: fewer could fall in a pattern by chance
OVERRIDE = "If the numbers do correspond, set 'Match classes' to value (MATCH=value)."


def require_same_names(
    class_map: ClassMap,
    layer: VectorInput,
    class_field: str,
    accuracy: MapAccuracy,
    monitor: Monitor,
) -> None:
    """Refuse numbers matched by value, if another field names them otherwise than the map does."""
    if not class_map.names or not _by_number_alone(accuracy).any():
        return
    values = {label_of(each.name): each.value for each in class_map.classes(class_map.names)}
    for field, numbers in name_fields(layer, class_field, monitor).items():
        if field != MAP_CLASS_FIELD and (clash := renumbered(numbers, values)):
            _, number, value = clash
            raise HyperpursuitError(
                f"The numbers in '{class_field}' are not the map's: '{class_map.names[value]}' is "
                f"{number} there, and {value} in {class_map.name}. To match by name, choose "
                f"'{field}' as the class field (CLASS_FIELD={field}). {OVERRIDE}"
            )


def require_same_numbers(class_map: ClassMap, accuracy: MapAccuracy) -> list[str]:
    """Refuse a matrix in which classes pair off clearly, but mostly with other numbers.

    A poor map scatters its classes or lumps them together. It does not exchange them. Too few
    such pairs to be sure of give a warning.
    """
    counts = accuracy.confusion.counts[:-1]
    paired = (2 * counts > counts.sum(axis=0)) & (2 * counts > counts.sum(axis=1)[:, None])
    rows, columns = np.nonzero(paired & _by_number_alone(accuracy))
    moved = rows != columns
    sizes = counts[rows, columns] * moved
    if sizes.sum() < FEWEST_PIXELS:
        return []
    shown = ", and ".join(
        f"its {accuracy.matches[columns[i]].label} is mostly the map's "
        f"{accuracy.classes[rows[i]].value}"
        for i in np.argsort(-sizes, kind="stable")[: min(moved.sum(), 2)]
    )
    doubt = (
        f"number its classes otherwise than {class_map.name}: {shown}. Choose a field with the "
        "map's numbers or names, or give the classes the same names in the styles of both layers, "
        f"so that they are matched by name. {OVERRIDE}"
    )
    if moved.sum() >= max(2, len(moved) / 2):
        raise HyperpursuitError(f"The reference seems to {doubt}")
    return [f"The reference may {doubt}"]


def _by_number_alone(accuracy: MapAccuracy) -> np.ndarray:
    """True for the classes that the reference has as numbers, with no name to vouch for them."""
    return np.array(
        [
            isinstance(match.label, int)
            and (match.value is None or not share_a_name(match.label, match.reference_name, each))
            for each, match in zip(accuracy.classes, accuracy.matches)
        ]
    )
