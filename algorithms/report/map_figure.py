"""A map and its class areas, for any report that has a map."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...core.descriptions import MapClass
from ...core.model import UNCLASSIFIED
from ..files.colours import UNCLASSIFIED_COLOUR
from ..files.maps.map_survey import MapSummary
from ..files.raster.grid import Grid
from .accuracy import UNCLASSIFIED_NAME
from .drawing.charts import bars
from .drawing.markup import Markup
from .drawing.page import figure, number, percent
from .drawing.picture import map_picture


def map_figure(summary: MapSummary, classes: Sequence[MapClass], grid: Grid) -> Markup:
    indices = np.where(summary.thumbnail == UNCLASSIFIED, len(classes), summary.thumbnail)
    to_map = grid.to_map
    aspect = np.hypot(to_map.m21(), to_map.m22()) / np.hypot(to_map.m11(), to_map.m12())
    picture = map_picture(indices, *_legend(summary, classes), aspect)
    return figure(picture, "The map. Nodata is left blank.")


def areas_figure(summary: MapSummary, classes: Sequence[MapClass]) -> Markup:
    names, colours = _legend(summary, classes)
    areas = (summary.pixels if summary.hectares is None else summary.hectares)[: len(names)]
    unit, digits = "pixels" if summary.hectares is None else "ha", area_digits(summary)
    shares = areas / (areas.sum() or 1)
    texts = [f"{number(area, digits)} ({percent(share)})" for area, share in zip(areas, shares)]
    return figure(
        bars(names, areas, f"Mapped area ({unit})", colours, texts=texts),
        "Area of each class as mapped, not adjusted for the map's errors.",
    )


def area_digits(summary: MapSummary) -> int:
    """Decimal places that show the largest area to four figures."""
    if summary.hectares is None:
        return 0
    return int(np.clip(4 - np.log10(summary.hectares.max() or 1), 0, 6))


def _legend(summary: MapSummary, classes: Sequence[MapClass]) -> tuple[list[str], list[str]]:
    names, colours = [one.name for one in classes], [one.colour for one in classes]
    if summary.pixels[-1]:
        return [*names, UNCLASSIFIED_NAME], [*colours, UNCLASSIFIED_COLOUR]
    return names, colours
