"""The classes of a map, and colours for those that come without any."""

from __future__ import annotations

import colorsys
from dataclasses import dataclass

MAX_CLASSES = 256

# Far apart in hue or lightness. No black or white: they stand for unclassified and nodata.
FIRST_COLOURS = (
    "#e6b422", "#2f7fc1", "#3d9a45", "#d6453d", "#8a5cb8", "#35c0c9", "#f0832b", "#e377c2",
    "#8c5a3c", "#a6d854", "#1f3f7a", "#8d8d8d", "#14614a", "#f7c6a3", "#8e1b4d", "#a9cdf0",
    "#7c7a1c", "#f5ee8c", "#cdb4e6", "#a8e6c8",
)  # fmt: skip
GOLDEN_RATIO = (1 + 5**0.5) / 2


@dataclass(frozen=True)
class MapClass:
    """A class's pixel value in the map, its name, and its colour as "#rrggbb"."""

    value: int
    name: str
    colour: str


def default_colour(index: int) -> str:
    """The colour of the class at `index`. Later ones step round the hues by the golden angle."""
    if index < len(FIRST_COLOURS):
        return FIRST_COLOURS[index]
    saturation, brightness = ((0.9, 0.95), (0.8, 0.5), (0.45, 0.8))[index % 3]
    channels = colorsys.hsv_to_rgb(index * GOLDEN_RATIO % 1, saturation, brightness)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()
