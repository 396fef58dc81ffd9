"""Pixels that are lost because only some of the bands lack them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .bands import band_list, name_bands

# Losing this share of the pixels is worth a warning.
COSTLY = 0.05


@dataclass(frozen=True)
class Gaps:
    """Counts of pixels with data in every band, in only some, and, of those, not in each band."""

    complete: int = 0
    partial: int = 0
    by_band: np.ndarray | int = 0

    @classmethod
    def of(cls, missing: np.ndarray, complete: int) -> Gaps:
        """From the (pixels, bands) missing values of the pixels that are not complete."""
        partial = missing[~missing.all(axis=1)]
        return cls(complete, len(partial), partial.sum(axis=0, dtype=np.int64))

    def __add__(self, other: Gaps) -> Gaps:
        return Gaps(
            self.complete + other.complete,
            self.partial + other.partial,
            self.by_band + other.by_band,
        )

    @property
    def share(self) -> float:
        """Of the pixels with any data, the share that are lost."""
        return self.partial / max(self.complete + self.partial, 1)

    def explain(self, numbers: Sequence[int], what: str) -> str:
        """Name the bands that cost `what`, and the BANDS value that does without a few."""
        counts = np.broadcast_to(self.by_band, len(numbers))
        guilty = counts >= counts.max() / 10
        blamed, others = np.array(numbers)[guilty], np.array(numbers)[~guilty]
        if not len(others):
            return f"Gaps spread over all the bands cost {what}. Fill the gaps to keep them."
        gap = f"A gap in {name_bands(blamed)} costs {what}."
        if len(others) < len(blamed):  # without them, too little would be left to classify
            wider = name_bands(others)
            return f"{gap} That is most of the image, which covers less ground than {wider}."
        return f"{gap} To avoid that, train with Bands to use (BANDS) set to {band_list(others)}"
