"""Values, names and colours for the classes of a labelled layer, and matching two sets of them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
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
    labelled: dict[Label, MapClass], known: Sequence[MapClass], by_value: bool = False
) -> tuple[list[int], tuple[MapClass, ...]]:
    """Find each label among the `known` classes: by its name, or failing that by its number.

    Once a name shows that the numbers differ, no number is trusted. With `by_value`, the names of
    numbers are ignored. Returns each label's index, and `known` followed by the classes it lacked.
    """
    valued = {each.value: index for index, each in enumerate(known)}
    named = {label_of(each.name): index for index, each in enumerate(known)}
    found = {
        label: named[name]
        for label, own in labelled.items()
        if (name := label_of(own.name) if isinstance(label, int) else label) in named
        and (isinstance(label, str) or not (by_value or name == label))
    }
    if all(known[i].value == label for label, i in found.items() if isinstance(label, int)):
        found |= {label: valued[label] for label in valued if label in labelled}
    free = (value for value in count(1) if value not in valued and value not in labelled)
    indices, classes = [], list(known)
    for label, own in labelled.items():
        indices.append(found.get(label, len(classes)))
        if label not in found:
            value = label if isinstance(label, int) and label not in valued else next(free)
            classes.append(MapClass(value, own.name, ""))
    return indices, tuple(with_colours(classes))


def share_a_name(label: Label, name: str | None, match: MapClass) -> bool:
    """Whether a number has a name, and it is that of the class which it matched."""
    return label_of(name) != label and label_of(name) == label_of(match.name)


def matching_notes(pairs: Iterable[tuple[Label, str, MapClass]], other: str) -> list[str]:
    """Say where numbers and names disagree, for each (label, its name, the class it matched)."""
    moved, renamed = [], []
    for label, name, match in pairs:
        names = {label_of(name), label_of(match.name)}
        if isinstance(label, int) and label != match.value:
            moved.append(f"'{name}' is {label} here and {match.value} in {other}")
        elif isinstance(label, int) and len(names - {label}) > 1:
            renamed.append(f"{label} is '{name}' here and '{match.name}' in {other}")
    notes = [f"classes are matched by name, since the numbers differ: {m}." for m in moved[:1]]
    return notes + [f"{text}. They are matched by their number." for text in renamed]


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
