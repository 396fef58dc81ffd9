"""From a layer that is being edited to its classes, their spectra, and the default model."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from qgis.core import (
    QgsFeature,
    QgsProject,
    QgsVectorLayer,
    QgsVectorLayerFeatureSource,
)

from ...core.descriptions import MapClass
from ...core.fit.training import train
from ...core.model import Model
from ...core.monitor import Monitor
from ...core.options import Options
from ..files.samples.label_values import Label, check_class_field, label_of
from ..files.samples.labels import PIXELS_PER_CLASS, read_labels, read_training
from ..files.samples.legend import define_classes, read_style
from ..files.samples.sample_sets import Training, read_training_samples
from ..files.samples.vector_input import VectorInput
from .live_image import LiveImage

# Enough for a steady median and spread.
PLOTTED_PIXELS = 100
PLOTTED_PERCENTILES = (10, 50, 90)


class Census(NamedTuple):
    """A layer's samples at one moment.

    values : every spelling of each label, with its number of samples.
    digest : the same for any two moments that would train the same model.
    """

    layer: VectorInput
    field: str
    legend: dict[Label, MapClass]
    values: dict[Label, Counter[object]]
    digest: int


class Fitted(NamedTuple):
    """`labels` has the layer's label for each of the model's classes."""

    training: Training
    model: Model
    labels: list[Label]
    calibrated: bool


class Snapshot:
    """A layer with its unsaved edits, which later ones leave alone. Make it in the main thread."""

    def __init__(self, layer: QgsVectorLayer, field: str) -> None:
        self._source, self._field = QgsVectorLayerFeatureSource(layer), field
        self._fields, self._kind, self._crs = layer.fields(), layer.wkbType(), layer.crs()
        self._features: list[QgsFeature] = []
        self._renderer = layer.renderer() and layer.renderer().clone()
        self._context = QgsProject.instance().transformContext()

    def census(self, monitor: Monitor) -> Census:
        """Read the features, once and for all."""
        for feature in self._source.getFeatures():
            monitor.check()
            self._features.append(feature)
        del self._source  # which holds the file open
        layer = VectorInput(self, "sample", self._context, self._crs, self._renderer, None)
        style = read_style(layer)
        indices = {
            n: layer.field_index(n) for n in (self._field, style.field if style else "") if n
        }
        columns = {name: [each[i] for each in self._features] for name, i in indices.items()}
        labels = list(map(label_of, columns[self._field]))
        values: dict[Label, Counter[object]] = {}
        digest = hash(self._crs.toWkt())
        for feature, label, value in zip(self._features, labels, columns[self._field]):
            if label is not None:
                values.setdefault(label, Counter())[value] += 1
                digest += hash((label, bytes(feature.geometry().asWkb())))
        if values:
            check_class_field(labels, self._field)
        return Census(
            layer, self._field, define_classes(columns, self._field, "", style), values, digest
        )

    # What `VectorInput` asks of its source.

    def fields(self) -> object:
        return self._fields

    def wkbType(self) -> int:
        return self._kind

    def getFeatures(self, *_: object) -> Iterator[QgsFeature]:
        return iter(self._features)


def fit(image: LiveImage, census: Census, calibrated: bool, monitor: Monitor) -> Fitted:
    """The model of `classify` with no option set. Calibration changes no class, and is slow."""
    options = Options()
    labels = read_training(census.layer, image.grid, census.field, monitor=monitor)
    training = read_training_samples(
        image.file, "", labels, PIXELS_PER_CLASS, options.seed, monitor
    )
    model = train(training.samples, options, training.scene, monitor, calibrated).model
    label_of_class = {each: label for label, each in labels.legend.items()}
    return Fitted(training, model, [label_of_class[each] for each in training.classes], calibrated)


def class_spectra(image: LiveImage, census: Census, monitor: Monitor) -> dict[Label, np.ndarray]:
    """Each class's (PLOTTED_PERCENTILES, bands) values, NaN in bands that it has no data in."""
    labels = read_labels(census.layer, image.grid, census.field, monitor=monitor)
    pixels = labels.pixels(PLOTTED_PIXELS)
    spectra, found = image.spectra(pixels.positions, monitor), {}
    for index, label in enumerate(labels.legend):
        # NaN sorts last. `np.nanpercentile` would loop over the bands, and warn of empty ones.
        ordered = np.sort(spectra[pixels.labels == index], axis=0)
        last = np.maximum(np.isfinite(ordered).sum(axis=0) - 1, 0)
        ranks = np.outer(PLOTTED_PERCENTILES, last / 100).round().astype(int)
        found[label] = np.take_along_axis(ordered, ranks, axis=0)
    return found
