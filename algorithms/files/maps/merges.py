"""Which classes of a map become one, as users write it: "Forest = Pine + Oak; 5 + 6"."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ....core.descriptions import MapClass
from ....core.errors import HyperpursuitError
from ..samples.label_values import label_of, text_of

EXAMPLE = "Forest = Pine + Oak; 5 + 6"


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
