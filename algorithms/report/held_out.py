"""A run's accuracy: which kind it is, and what it cannot tell."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..files.results import Assessment, FinishedRun
from .accuracy import class_accuracy_table, confusion_figure
from .drawing.markup import Markup, tag
from .drawing.page import (
    Figure,
    bullets,
    headline,
    note,
    number,
    paragraph,
    percent,
    section,
    swatch,
    table,
)
from .estimate import estimate_headline, estimate_section


class Kind(NamedTuple):
    """A way of holding pixels out, in words."""

    place: str
    method: str
    limit: str


# The most telling comes first.
KINDS = {
    "validation": Kind(
        "on the validation samples",
        "The model was tested on the validation layer, less any pixels that also trained it.",
        "It holds for the whole map only if those samples were drawn at random over it; samples "
        "that adjoin the training samples score too high.",
    ),
    "matched": Kind(
        "in held-out samples",
        "Whole samples were left out in turn, in blocks large enough to lie about as far from the "
        "others as the map's pixels do, and the whole model was fitted again without them.",
        "Samples are drawn inside objects, so they are purer than the ground, and they know "
        "nothing of classes, soils or seasons that you did not sample.",
    ),
    "distant": Kind(
        "on new ground",
        "Whole regions of the image were left out in turn, and the whole model was fitted again "
        "without their samples.",
        "It is the better guide to places far from your samples, but it knows nothing of "
        "classes, soils or seasons that you did not sample. Each of its models learns from fewer "
        "samples than the final one, so with few samples a class it can also be too low.",
    ),
    "near": Kind(
        "near the samples",
        "Whole polygons, lines or points (or groups of them) were left out in turn, and the "
        "whole model was fitted again without them.",
        "Their neighbours stayed in training and often share their field, so this figure holds "
        "only close to your samples.",
    ),
}


def ranked(run: FinishedRun) -> list[Assessment]:
    """The run's assessments, with the most telling first."""
    return sorted(run.assessments, key=lambda one: list(KINDS).index(one.kind))


def accuracy_headline(run: FinishedRun) -> Markup | None:
    if run.estimate:
        return estimate_headline(run.estimate)
    if not (assessments := ranked(run)):
        return None
    figures = [
        Figure(
            percent(one.confusion.overall_accuracy),
            f"accuracy {KINDS[one.kind].place}",
            f"{one.confusion.total:,} held-out pixels",
        )
        for one in assessments
    ]
    first = assessments[0]
    return headline(
        [*figures, Figure(number(first.confusion.kappa, 2), "kappa", KINDS[first.kind].place)]
    )


def explanation(kind: str) -> Markup:
    place, method, limit = KINDS[kind]
    return paragraph(tag("b", f"Accuracy {place}. "), f"{method} {limit}")


def accuracy_section(run: FinishedRun) -> Markup | None:
    if run.estimate:
        return estimate_section(run.estimate, run.training.classes, explanation("matched"))
    if not (assessments := ranked(run)):
        return None
    first = assessments[0]
    notes = [note for one in assessments for note in one.notes]
    return section(
        "Accuracy",
        *(explanation(one.kind) for one in assessments),
        paragraph(
            "No figure here comes from pixels that trained the model which judged them. Classes "
            "count by their share of the tested pixels, not of the map."
        ),
        bullets(notes) if notes else None,
        tag("h3", f"By class, {KINDS[first.kind].place}"),
        confusion_figure(first.confusion, first.classes),
        class_accuracy_table(first.confusion, first.classes),
    )


def samples_section(run: FinishedRun) -> Markup:
    """What each class was learnt from, beside how much of it each test found."""
    samples, assessments = run.training.samples, ranked(run)
    header = ["Class", "Value", "Samples", "Pixels used"]
    header += [f"Found {KINDS[one.kind].place}" for one in assessments]
    columns = (
        (swatch(one.name, one.colour) for one in run.training.classes),
        (one.value for one in run.training.classes),
        map(number, per_class(samples.sample_ids, samples.labels)),
        map(number, samples.counts),
        *(map(percent, one.confusion.producers_accuracy) for one in assessments),
    )
    return section(
        "Training data",
        table(header, zip(*columns)),
        note("A sample is one polygon, line or point. “Found” is the producer's accuracy."),
    )


def per_class(ids: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """How many different ids each class has."""
    return np.bincount(np.unique(np.column_stack([labels, ids]), axis=0)[:, 0])
