"""Random pixels from each class of a map."""

from __future__ import annotations

from functools import partial

import numpy as np

from ....core.assess.stratified import lots, winners
from ....core.grid.windows import Window
from ....core.monitor import Monitor, Progress
from .class_map import ClassMap


def draw_pixels(
    class_map: ClassMap,
    values: np.ndarray,
    counts: np.ndarray,
    limits: np.ndarray,
    seed: int,
    monitor: Monitor,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows, columns and strata of `counts[s]` pixels with `values[s]`, in random order.

    A pixel's chance goes with its area on the ground. `limits` are from `shortlist_limits`.
    """
    work = partial(_shortlist, class_map, values, limits, seed)
    with class_map.scan(work, monitor, progress) as parts:
        pixels, strata, keys = map(np.concatenate, zip(*parts))
    chosen = np.random.default_rng(seed).permutation(winners(strata, keys, counts))
    rows, columns = np.divmod(pixels[chosen], class_map.grid.shape[1])
    return rows, columns, strata[chosen]


def _shortlist(
    class_map: ClassMap, values: np.ndarray, limits: np.ndarray, seed: int, window: Window
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The numbers, strata and keys of a window's pixels that may be among the winners."""
    mapped = class_map.read(window)
    strata = np.searchsorted(values, mapped.values)
    pixels = window.pixel_numbers(class_map.grid.shape[1])
    keys = lots(pixels, seed) / class_map.areas.over(window)
    listed = keys < np.append(limits[strata], -1).take(mapped.codes)
    return pixels[listed], strata[mapped.codes[listed]], keys[listed]
