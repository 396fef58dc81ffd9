"""Other fields of a layer that name its numbered classes, and may show the numbers to be wrong."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping

from qgis.core import QgsFeatureRequest

from ....core.descriptions import MAX_CLASSES
from ....core.monitor import Monitor
from .label_values import NEARLY_ALL, Label, label_of
from .vector_input import VectorInput


def name_fields(
    layer: VectorInput, class_field: str, monitor: Monitor
) -> dict[str, dict[str, int]]:
    """The fields whose text goes with the class numbers, each with the number of every name."""
    fields, column = layer.source.fields(), layer.field_index(class_field)
    pairs: dict[int, dict[str, Counter[int]]] = {
        index: defaultdict(Counter) for index, field in enumerate(fields) if not field.isNumeric()
    }
    for feature in layer.features(QgsFeatureRequest().setSubsetOfAttributes([column, *pairs])):
        monitor.check()
        if isinstance(number := label_of(feature[column]), int):
            for index in list(pairs):
                if isinstance(name := label_of(feature[index]), str):
                    pairs[index][name][number] += 1
                if len(pairs[index]) > MAX_CLASSES:
                    del pairs[index]
    return {
        fields[index].name(): {name: uses.most_common(1)[0][0] for name, uses in names.items()}
        for index, names in pairs.items()
        if names and all(max(n.values()) >= NEARLY_ALL * sum(n.values()) for n in names.values())
    }


def renumbered(
    numbers: Mapping[str, int], known: Mapping[Label | None, int] | Mapping[str, int]
) -> tuple[str, int, int] | None:
    """The first name that has another number among the `known`, with both of its numbers."""
    shared = (name for name in sorted(numbers) if name in known)
    return next(((n, numbers[n], known[n]) for n in shared if numbers[n] != known[n]), None)
