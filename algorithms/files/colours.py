"""Colours for classes that come without any."""

from __future__ import annotations

import colorsys
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count

from ...core.descriptions import MapClass
from ...core.samples import GOLDEN_RATIO

UNCLASSIFIED_COLOUR = "#000000"
# Far apart in hue or lightness. No black or white: they stand for unclassified and nodata.
FIRST_COLOURS = (
    "#e6b422", "#2f7fc1", "#3d9a45", "#d6453d", "#8a5cb8", "#35c0c9", "#f0832b", "#e377c2",
    "#8c5a3c", "#a6d854", "#1f3f7a", "#8d8d8d", "#14614a", "#f7c6a3", "#8e1b4d", "#a9cdf0",
    "#7c7a1c", "#f5ee8c", "#cdb4e6", "#a8e6c8",
)  # fmt: skip
# What a reader expects of a map, as words in a class's name.
USUAL_COLOURS = {
    "#2f7fc1": "water|lake|river|sea",
    "#14614a": "forest|wood|woodland",
    "#3d9a45": "tree",
    "#a6d854": "grass|grassland|herbaceous|pasture|meadow|vegetation",
    "#7c7a1c": "shrub|shrubland|scrub",
    "#e6b422": "crop|cropland|agriculture",
    "#8c5a3c": "soil|bare|sediment",
    "#d6453d": "urban|built|building|developed|impervious|roof|village|town|city|settlement",
    "#8d8d8d": "road|pavement|rock",
}


def with_colours(classes: Sequence[MapClass]) -> list[MapClass]:
    """Give default colours to the classes whose colour is empty."""
    names = [each.name for each in classes if not each.colour]
    colours = iter(_default_colours(names, {each.colour for each in classes}))
    return [replace(each, colour=each.colour or next(colours)) for each in classes]


def _default_colours(names: Sequence[str], taken: Collection[str]) -> list[str]:
    """A different colour for each name, none of them `taken`. Water is blue, and so on."""
    usual: dict[int, str] = {}
    for colour, words in USUAL_COLOURS.items():
        pattern = re.compile(f"(?<![a-z])({words})s?(?![a-z])", re.IGNORECASE)
        fitting = [i for i, name in enumerate(names) if i not in usual and pattern.search(name)]
        if fitting and colour not in taken:
            usual[min(fitting, key=lambda index: len(names[index]))] = colour
    used = {*taken, *usual.values()}
    others = (colour for colour in map(_nth_colour, count()) if colour not in used)
    return [usual.get(index) or next(others) for index in range(len(names))]


def _nth_colour(index: int) -> str:
    """After the first colours, they step round the hues by the golden angle."""
    if index < len(FIRST_COLOURS):
        return FIRST_COLOURS[index]
    saturation, brightness = ((0.9, 0.95), (0.8, 0.5), (0.45, 0.8))[index % 3]
    channels = colorsys.hsv_to_rgb(index * GOLDEN_RATIO % 1, saturation, brightness)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()
