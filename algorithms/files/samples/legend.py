"""Values, names and colours for the classes of a labelled layer, and matching two sets of them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from qgis.core import QgsCategorizedSymbolRenderer, QgsExpression

from ....core.descriptions import MapClass
from ..colours import with_colours
from .label_values import Label, label_of, sort_key, text_of
from .vector_input import VectorInput


class Category(NamedTuple):
    name: str
    colour: str


class Style(NamedTuple):
    """A categorised style: the field that it goes by, and each value's category."""

    field: str
    categories: dict[Label | None, Category]


def read_style(layer: VectorInput) -> Style | None:
    """The layer's style, if it is categorised by a plain field."""
    renderer = layer.renderer
    if not isinstance(renderer, QgsCategorizedSymbolRenderer):
        return None
    fields, attribute = layer.source.fields(), renderer.classAttribute()
    names = [
        name for name in fields.names() if attribute in (name, QgsExpression.quotedColumnRef(name))
    ]
    categories = {}
    for category in renderer.categories():
        merged = isinstance(category.value(), list)
        for value in category.value() if merged else [category.value()]:
            if category.symbol() is not None and label_of(value) is not None:
                name = "" if merged else text_of(category.label())
                categories[label_of(value)] = Category(name, category.symbol().color().name())
    return Style(names[0], categories) if names else None


def define_classes(
    columns: dict[str, list[object]], class_field: str, name_field: str, style: Style | None
) -> dict[Label, MapClass]:
    """The class of each label in a layer's columns, in order of value.

    Whole numbers are their own values. Names take the free values from 1 up, in sorted order.
    """
    rows = defaultdict(list)
    for row, attribute in enumerate(columns[class_field]):
        if (label := label_of(attribute)) is not None:
            rows[label].append(row)
    free = (value for value in count(1) if value not in rows)
    values = {
        label: label if isinstance(label, int) else next(free)
        for label in sorted(rows, key=sort_key)
    }
    categories = _categories(rows, columns[style.field], style) if style else {}
    classes = {}
    for label in sorted(values, key=values.__getitem__):
        styled = categories.get(label) or Category("", "")
        field = name_field if isinstance(label, int) else class_field
        name = _commonest([columns[field][row] for row in rows[label]]) if field else ""
        classes[label] = MapClass(values[label], name or styled.name or str(label), styled.colour)
    return dict(zip(classes, with_distinct_names(with_colours(list(classes.values())))))


def with_distinct_names(classes: Sequence[MapClass]) -> list[MapClass]:
    """Add its value to the name of each class that shares a name with another."""
    uses = Counter(each.name.casefold() for each in classes)
    return [
        replace(each, name=f"{each.name} ({each.value})")
        if uses[each.name.casefold()] > 1
        else each
        for each in classes
    ]


def match_classes(
    labelled: dict[Label, MapClass], known: Sequence[MapClass]
) -> tuple[list[int], tuple[MapClass, ...]]:
    """Find each label among the `known` classes: a number by value, and text by name.

    Returns each label's index, and `known` followed by the classes that it lacked.
    """
    by_value = {each.value: index for index, each in enumerate(known)}
    by_name = {label_of(each.name): index for index, each in enumerate(known)}
    free = (value for value in count(1) if value not in by_value and value not in labelled)
    indices, classes = [], list(known)
    for label, own in labelled.items():
        index = by_value.get(label) if isinstance(label, int) else by_name.get(label)
        if index is None:
            index = len(classes)
            value = label if isinstance(label, int) else next(free)
            classes.append(MapClass(value, own.name, ""))
        indices.append(index)
    return indices, tuple(with_colours(classes))


def _categories(
    rows: dict[Label, list[int]], column: list[object], style: Style
) -> dict[Label, Category]:
    """Each class's category, if the style's field divides the samples as the classes do."""
    styled_as = {label: {label_of(column[row]) for row in rows[label]} - {None} for label in rows}
    values = [value for values in styled_as.values() for value in values]
    if len(set(values)) < len(values) or any(len(values) > 1 for values in styled_as.values()):
        return {}
    return {
        label: style.categories[value]
        for label, values in styled_as.items()
        for value in values
        if value in style.categories
    }


def _commonest(attributes: list[object]) -> str:
    """The commonest spelling. Of equals, the first in sorted order."""
    uses = Counter(filter(None, map(text_of, attributes)))
    return min(uses, key=lambda text: (-uses[text], text), default="")
