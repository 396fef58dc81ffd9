"""Seeded splits of Indian Pines, and the papers' way of fitting them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from osgeo import gdal

from ...core import Classifier, ProjectionPursuit
from .pages import ROOT

SEEDS = range(5)
AS_PUBLISHED: dict[str, Any] = {
    "preprocess": "none",
    "extract": "none",
    "covariance": "sample",
    "priors": "equal",
    "spatial": "none",
}


@cache
def indian_pines() -> tuple[np.ndarray, np.ndarray]:
    """The (rows, columns, bands) image, and its labels with 0 for none."""
    gdal.UseExceptions()
    image, truth = (gdal.Open(str(ROOT / "sample" / f)) for f in ("scene.tif", "truth.tif"))
    return np.moveaxis(image.ReadAsArray(), 0, 2).astype(np.float64), truth.ReadAsArray()


@dataclass(frozen=True)
class Split:
    """An image with two label images that share no pixel."""

    image: np.ndarray
    train: np.ndarray
    test: np.ndarray

    @classmethod
    def draw(cls, counts: dict[int, int], seed: int) -> Split:
        """Train on so many random pixels of each class, and test on all its others."""
        image, truth = indian_pines()
        rng, train = np.random.default_rng(seed), np.zeros_like(truth)
        for label, count in counts.items():
            train.flat[rng.choice(np.flatnonzero(truth == label), count, replace=False)] = label
        return cls(image, train, truth * (np.isin(truth, list(counts)) & (train == 0)))

    def with_bands(self, count: int) -> Split:
        """Only so many bands, spread evenly over the spectrum."""
        middles = (np.arange(count) + 0.5) * self.image.shape[2] / count
        return replace(self, image=self.image[..., middles.astype(int)])

    def pursued(self, n_groups: int, covariance: str) -> Split:
        """The split in the features that projection pursuit finds."""
        pursuit = ProjectionPursuit(n_groups=n_groups, covariance=covariance)
        return self._through(pursuit.fit(self.image[self.train > 0], self.train[self.train > 0]))

    def reduced(self, **options: Any) -> Split:
        """The split in the features that a fit with these options classifies."""
        return self._through(self._fit(options))

    def accuracy(self, **options: Any) -> float:
        """The percentage of test pixels that the map has right. Rejected pixels are wrong."""
        mapped = self._fit(options).predict_image(self.image)
        return 100 * np.mean((mapped == self.test)[self.test > 0])

    def _fit(self, options: dict[str, Any]) -> Classifier:
        return Classifier(**AS_PUBLISHED | options).fit_image(self.image, self.train)

    def _through(self, step: Classifier | ProjectionPursuit) -> Split:
        features = step.transform(self.image.reshape(-1, self.image.shape[2]))
        return replace(self, image=features.reshape(*self.train.shape, -1))
