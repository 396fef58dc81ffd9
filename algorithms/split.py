"""Split labelled samples into a training and a validation layer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
from qgis.core import QgsFeature

from ..core.assess.splitting import hold_out
from .files.samples.label_doubts import doubts
from .files.samples.label_values import check_class_field, label_of, require_decoded, text_of
from .files.samples.vector_input import VectorInput
from .framework import declare, parameters
from .framework.base import Algorithm, Group
from .framework.job import Job


class Split(Algorithm):
    ID = "split"
    TITLE = "Split samples into training and validation"
    GROUP = Group.TRAINING
    TAGS = ("holdout", "test", "random", "stratified", "divide", "partition")
    HELP = """Sets aside a random share of each class's samples for measuring accuracy.

    Samples are kept whole, because pixels of one polygon are too alike to test each other. Every
    class is on both sides where possible; a class with a single sample stays in training."""

    def declare(self) -> list[declare.Definition]:
        return [
            declare.vector("INPUT", "Samples", "Labelled polygons, points or lines."),
            parameters.class_field("INPUT"),
            declare.number(
                "PERCENT",
                "Share for validation (%)",
                "The percentage of each class's samples, or groups, to set aside.",
                default=30,
                low=1,
                high=99,
            ),
            parameters.group_field("INPUT"),
            declare.advanced(parameters.option("seed")),
            declare.vector_output("TRAINING", "Training samples", "The samples to train on."),
            declare.vector_output("VALIDATION", "Validation samples", "The samples set aside."),
        ]

    def execute(self, job: Job) -> None:
        layer = job.vector("INPUT")
        column = layer.field_index(job.text("CLASS_FIELD"))
        features = _labelled_samples(job, layer, column)
        labels = _numbered([repr(label_of(feature[column])) for feature in features])
        groups = _groups(features, layer, job.text("GROUP_FIELD"))
        held = hold_out(labels, groups, job.number("PERCENT") / 100, job.integer("SEED"))
        _log_sides(job, [text_of(feature[column]) for feature in features], labels, held)
        source = layer.source
        for name, side in (("TRAINING", ~held), ("VALIDATION", held)):
            chosen = compress(features, side)
            job.write_vector(
                name, source.fields(), chosen, source.wkbType(), layer.crs, layer.renderer
            )


def _labelled_samples(job: Job, layer: VectorInput, column: int) -> list[QgsFeature]:
    features = list(job.cancellable(layer.features()))
    labels = [label_of(feature[column]) for feature in features]
    # Every field, since the copies would keep the damage and not the letters.
    for index, name in enumerate(layer.source.fields().names()):
        require_decoded((feature[index] for feature in features), name)
    check_class_field(labels, job.text("CLASS_FIELD"))
    for doubt in doubts(layer.role, [feature[column] for feature in features]):
        job.monitor.warn(doubt)
    if unlabelled := labels.count(None):
        job.monitor.warn(f"Samples left out because they have no class: {unlabelled:,}.")
    return [feature for feature, label in zip(features, labels) if label is not None]


def _groups(features: list[QgsFeature], layer: VectorInput, field: str) -> np.ndarray:
    """Samples stay together if they share a group or, having none, their geometry."""
    column = layer.field_index(field) if field else None

    def key(feature: QgsFeature) -> tuple[int, Any]:
        if column is not None and (group := label_of(feature[column])) is not None:
            return 0, repr(group)
        if feature.hasGeometry():
            return 1, bytes(feature.geometry().asWkb())
        return 2, feature.id()

    return _numbered([key(feature) for feature in features])


def _numbered(keys: Sequence[Any]) -> np.ndarray:
    """Indices in sorted order, so that the order of the samples does not matter."""
    index = {key: number for number, key in enumerate(sorted(set(keys)))}
    return np.array([index[key] for key in keys])


def _log_sides(job: Job, names: list[str], labels: np.ndarray, held: np.ndarray) -> None:
    counts = Counter(zip(labels, held))
    for label, name in sorted(dict(zip(labels, names)).items()):
        sides = f"{counts[label, False]:,} for training, {counts[label, True]:,} for validation"
        if counts[label, True]:
            job.monitor.log(f"Class {name}: {sides}.")
        else:
            job.monitor.warn(f"Class {name}: {sides}. Add samples of it to measure its accuracy.")
