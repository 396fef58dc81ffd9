"""Which classes of a map become one, as users write it: "Forest = Pine + Oak; 5 + 6".

A tidied map keeps a record of them, so that a reference with the earlier classes still fits it.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace

from ....core.descriptions import MapClass
from ....core.errors import HyperpursuitError
from ..samples.label_values import Label, label_of, text_of
from .class_map import ClassMap
from .references import Checked

EXAMPLE = "Forest = Pine + Oak; 5 + 6"
# In the band's metadata, as JSON: each earlier class's value and name, and its value now.
RECORD_KEY = "MERGED_CLASSES"


def parse_merges(text: str, classes: Sequence[MapClass]) -> dict[int, MapClass]:
    """What each class becomes, by its value. A group has its first class's value and colour.

    >>> classes = [MapClass(1, "Oak", "#008000"), MapClass(2, "Pine", "#004000")]
    >>> parse_merges("Forest = pine + 1", classes)[1]
    MapClass(value=2, name='Forest', colour='#004000')
    """
    becomes: dict[int, MapClass] = {}
    for group in filter(str.strip, text.replace("\n", ";").split(";")):
        name, _, listed = group.rpartition("=")
        members = [_find(word, classes) for word in listed.split("+" if "+" in listed else ",")]
        if len(members) == 1 and not text_of(name):
            raise _refusal(f"'{group.strip()}' is only one class")
        for member in members:
            if member.value in becomes:
                raise _refusal(f"the class {member.name} is given twice")
            becomes[member.value] = replace(members[0], name=text_of(name) or members[0].name)
    becomes = {each.value: each for each in classes} | becomes
    names = [label_of(each.name) for each in set(becomes.values())]
    if repeated := [each.name for each in becomes.values() if names.count(label_of(each.name)) > 1]:
        raise _refusal(f"two classes would be called {repeated[0]}")
    return becomes


def record_of(class_map: ClassMap, becomes: Mapping[int, MapClass]) -> dict[str, str]:
    """The metadata of the map that `class_map` becomes, with what was merged before."""
    present = [(each.value, each.name, each.value) for each in class_map.classes(becomes)]
    earlier = _earlier_classes(class_map)
    changed = {becomes[v].value for v, name, _ in present if (v, name) != astuple(becomes[v])[:2]}
    record = [(value, name, becomes[now].value) for value, name, now in earlier if now in becomes]
    record += [(v, name, becomes[v].value) for v, name, _ in present if becomes[v].value in changed]
    return {RECORD_KEY: json.dumps(record)} if record else {}


def with_merges(class_map: ClassMap, checked: Checked, by_value: bool) -> Checked:
    """Merge the reference's classes as the map's were. A name counts before a number."""
    if not (earlier := _earlier_classes(class_map)):
        return checked
    merged = {each.value: each for each in class_map.classes({now for *_, now in earlier})}
    named: dict[Label | None, int] = {label_of(name): now for _, name, now in earlier}
    named |= {label_of(name): value for value, name in class_map.names.items()}
    numbered: dict[Label, int] = {value: now for value, _, now in earlier}
    legend: dict[Label, MapClass] = {}
    value_of, moves = {}, []
    for label, own in checked.legend.items():
        name = None if by_value and isinstance(label, int) else label_of(own.name)
        if into := merged.get(named.get(name, numbered.get(label))):  # type: ignore[arg-type]
            own_name, label = own.name, label_of(into.name) or into.value
            moves += [f"{own_name} as {into.name}"] if label_of(own_name) != label else []
            legend.setdefault(label, replace(own, name=into.name))
        value_of[own.value] = legend.setdefault(label, own).value
    pairs: Counter = Counter()
    for (mapped, reference), count in checked.pairs.items():
        pairs[mapped, value_of[reference]] += count
    note = f"The map's classes were merged, so the reference counts {', '.join(moves)}."
    notes = [*checked.notes, note] if moves else checked.notes
    return checked._replace(pairs=pairs, legend=legend, notes=notes)


def _earlier_classes(class_map: ClassMap) -> list[tuple[int, str, int]]:
    text = class_map.file.dataset.GetRasterBand(1).GetMetadataItem(RECORD_KEY) or "[]"
    try:
        return [(int(value), str(name), int(now)) for value, name, now in json.loads(text)]
    except (TypeError, ValueError) as error:
        raise HyperpursuitError(
            f"{class_map.name} has a damaged record of its merged classes. Tidy the map again."
        ) from error


def _find(word: str, classes: Sequence[MapClass]) -> MapClass:
    """A number is a class's value, and anything else its name."""
    label = label_of(word)
    for each in classes:
        if label == (each.value if isinstance(label, int) else label_of(each.name)):
            return each
    known = ", ".join(dict.fromkeys(_shown(each) for each in classes))
    raise _refusal(f"the map has no class '{word.strip()}'. Its classes are {known}")


def _shown(each: MapClass) -> str:
    return each.name if each.name == str(each.value) else f"{each.name} ({each.value})"


def _refusal(reason: str) -> HyperpursuitError:
    return HyperpursuitError(f"MERGE: {reason}. Write it in the form {EXAMPLE}")
