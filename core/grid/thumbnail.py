"""Every n-th pixel of a raster, gathered a window at a time."""

from __future__ import annotations

from .windows import Window

LONGEST_SIDE = 560


class Thumbnail:
    """Which pixels of `extent` make up its thumbnail, an array of `shape`."""

    def __init__(self, extent: Window) -> None:
        self._extent = extent
        self._step = -(-max(extent.height, extent.width) // LONGEST_SIDE)
        self.shape = (self._thinned(extent.height), self._thinned(extent.width))

    def source(self, window: Window) -> tuple[slice, ...]:
        """The slices of a window's pixels that are in the thumbnail."""
        corner = window.within(self._extent)[:2]
        return tuple(slice(-first % self._step, None, self._step) for first in corner)

    def target(self, window: Window) -> tuple[slice, ...]:
        """The slices of the thumbnail where they go."""
        spans = window.within(self._extent).slices
        return tuple(slice(self._thinned(span.start), self._thinned(span.stop)) for span in spans)

    def _thinned(self, length: int) -> int:
        return -(-length // self._step)
