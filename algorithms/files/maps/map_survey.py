"""A class map in brief: surveyed in one pass over its file, or tallied while it is written."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Optional

import numpy as np

from ....core.errors import HyperpursuitError
from ....core.grid.thumbnail import Thumbnail
from ....core.grid.windows import Window
from ....core.model import NODATA, UNCLASSIFIED
from ....core.monitor import Monitor, Progress
from ..raster.ground_area import PixelAreas
from .class_map import ClassMap, Coded

# What a reference says of each pixel in a window of the map.
Reference = Callable[[Window], Coded]
# Pixels by (map value, or None on nodata; reference value).
Pairs = Counter[tuple[Optional[int], int]]


@dataclass(frozen=True)
class MapSummary:
    """A map in brief.

    thumbnail : (rows, columns) class indices, NODATA or UNCLASSIFIED, for every n-th pixel.
    pixels, hectares : (classes + 1,), with Unclassified last. No hectares without a CRS.
    """

    thumbnail: np.ndarray
    pixels: np.ndarray
    hectares: np.ndarray | None


@dataclass
class MapSurvey:
    """Pixels and areas by map value, values of every n-th pixel (NaN on nodata), and `Pairs`."""

    pixels: Counter[int]
    areas: Counter[int]  # of floats
    thumbnail: np.ndarray
    pairs: list[Pairs]

    def summary(self, index_of: Mapping[int, int], n_classes: int, has_areas: bool) -> MapSummary:
        """The figures by class. Values that are not in `index_of` are unclassified."""
        pixels, areas = np.zeros(n_classes + 1, np.int64), np.zeros(n_classes + 1)
        thumbnail = np.full(self.thumbnail.shape, NODATA, np.int16)
        for value, count in self.pixels.items():
            pixels[index_of.get(value, n_classes)] += count
            areas[index_of.get(value, n_classes)] += self.areas[value]
            thumbnail[self.thumbnail == value] = index_of.get(value, UNCLASSIFIED)
        return MapSummary(thumbnail, pixels, areas if has_areas else None)


def survey(
    class_map: ClassMap, references: Sequence[Reference], monitor: Monitor, progress: Progress
) -> MapSurvey:
    """Read the whole map, in memory that does not grow with it."""
    thumbnail = Thumbnail(Window(0, 0, *class_map.grid.shape))
    whole = MapSurvey(
        Counter(), Counter(), np.empty(thumbnail.shape), [Counter() for _ in references]
    )
    work = partial(_survey_window, class_map, references, thumbnail)
    with class_map.scan(work, monitor, progress) as parts:
        for window, part in parts:
            whole.pixels.update(part.pixels)
            whole.areas.update(part.areas)
            whole.thumbnail[thumbnail.target(window)] = part.thumbnail
            for pairs, more in zip(whole.pairs, part.pairs):
                pairs.update(more)
            class_map.check_count(len(whole.pixels))
    if not whole.pixels:
        raise HyperpursuitError(
            f"{class_map.name} is nodata everywhere. Check the file, and the layer's nodata values."
        )
    return whole


def _survey_window(
    class_map: ClassMap, references: Sequence[Reference], thumbnail: Thumbnail, window: Window
) -> tuple[Window, MapSurvey]:
    mapped = class_map.read(window)
    values, codes = mapped.values.tolist(), mapped.codes.ravel()
    pixels, areas = np.bincount(codes), class_map.areas.over(window)
    areas = np.bincount(codes, areas.ravel()) if isinstance(areas, np.ndarray) else pixels * areas
    return window, MapSurvey(
        Counter(dict(zip(values, pixels.tolist()))),
        Counter(dict(zip(values, areas.tolist()))),
        np.append(mapped.values, np.nan)[mapped.codes[thumbnail.source(window)]],
        [_pairs(mapped, reference(window)) for reference in references],
    )


def _pairs(mapped: Coded, reference: Coded) -> Pairs:
    columns = reference.values.tolist()
    labelled = reference.codes < len(columns)
    counts = np.bincount(mapped.codes[labelled] * len(columns) + reference.codes[labelled])
    rows = [*mapped.values.tolist(), None]
    return Counter(
        {
            (rows[cell // len(columns)], columns[cell % len(columns)]): int(counts[cell])
            for cell in np.flatnonzero(counts).tolist()
        }
    )


class MapTally:
    """Takes the class indices of windows within `extent`. Without `areas`, it only counts."""

    def __init__(self, areas: PixelAreas | None, extent: Window, n_classes: int) -> None:
        self._areas, self._thinning = areas, Thumbnail(extent)
        self._thumbnail = np.full(self._thinning.shape, NODATA, np.int16)
        # Indexed as the classes are, so NODATA and UNCLASSIFIED count from the end.
        self._pixels, self._hectares = np.zeros(n_classes + 2, np.int64), np.zeros(n_classes + 2)

    def add(self, window: Window, indices: np.ndarray) -> None:
        slots = (indices - UNCLASSIFIED).ravel()
        areas = self._areas.over(window) if self._areas else 0.0
        pixels = np.bincount(slots, minlength=len(self._pixels))
        varied = isinstance(areas, np.ndarray)
        hectares = np.bincount(slots, np.ravel(areas), len(pixels)) if varied else pixels * areas
        self._pixels += np.roll(pixels, UNCLASSIFIED)
        self._hectares += np.roll(hectares, UNCLASSIFIED)
        self._thumbnail[self._thinning.target(window)] = indices[self._thinning.source(window)]

    @property
    def summary(self) -> MapSummary:
        order = [*range(len(self._pixels) - 2), UNCLASSIFIED]
        hectares = self._hectares[order] if self._areas and self._areas.known else None
        return MapSummary(self._thumbnail, self._pixels[order], hectares)
