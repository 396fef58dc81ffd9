"""The estimated accuracy of a map that has no reference data."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...core.assess.estimate import Estimate
from ...core.descriptions import MapClass
from ..files.samples.label_notes import counted
from .accuracy import row_names
from .drawing.heat_map import confusion_heat_map
from .drawing.markup import Markup, joined, tag
from .drawing.page import (
    Figure,
    figure,
    headline,
    note,
    number,
    paragraph,
    percent,
    section,
    swatch,
    table,
)

# The matrix is drawn for a map of this many pixels.
PIXELS = 10_000
# Smaller shares of the map, and smaller falls of accuracy, are not worth a sentence.
NOTABLE = 0.03


def estimate_headline(estimate: Estimate) -> Markup:
    """The range comes first, since the single figure looks surer than it is."""
    low, high, accuracy = estimate.low, estimate.high, estimate.confusion.overall_accuracy
    sentence = paragraph(
        tag("b", f"Probably {percent(low, 0)} to {percent(high, 0)} of this map is right."),
        " That is an estimate from your samples and the image, not a measurement.",
    )
    tiles = [
        Figure(
            f"{100 * low:.0f}\u2013{percent(high, 0)}", "probable accuracy", "holds 4 times in 5"
        ),
        Figure(percent(accuracy, 0), "best estimate", "for ground like your classes"),
        Figure(number(estimate.confusion.kappa, 2), "kappa", "of that estimate"),
    ]
    return joined([sentence, headline(tiles)])


def estimate_in_words(estimate: Estimate) -> Markup:
    text = []
    if falloff := estimate.falloff:
        near = f"{percent(falloff.nearer, 0)} within {counted(round(falloff.gap), 'pixel')} of one"
        far = f"{percent(falloff.farther, 0)} beyond"
        if falloff.nearer - falloff.farther > NOTABLE:
            trend = f"falls from {near} to {far}"
        else:
            trend = f"does not fall: it is {near}, and {far}"
        text.append(
            f"With distance from the samples, held-out accuracy {trend}. Half of the map lies "
            f"within {counted(round(estimate.map_gap), 'pixel')} of a sample."
        )
    if estimate.unlike > NOTABLE:
        text.append(f"{percent(estimate.unlike, 0)} of the map is like none of your classes.")
    return paragraph(" ".join(text))


def estimate_section(estimate: Estimate, classes: Sequence[MapClass], folds: Markup) -> Markup:
    confusion, names = estimate.confusion, [one.name for one in classes]
    counts = _rounded(confusion.counts * PIXELS)
    rows = row_names(names, counts)
    columns = {
        "Class": [swatch(one.name, one.colour) for one in classes],
        "Share of the ground": map(percent, confusion.reference_totals),
        "Producer's accuracy": (percent(share, 0) for share in confusion.producers_accuracy),
        "User's accuracy": (percent(share, 0) for share in confusion.users_accuracy),
        "F1": (number(score, 2) for score in confusion.f1),
    }
    return section(
        "Accuracy",
        folds,
        paragraph(
            tag("b", "From there to the map. "),
            f"{percent(estimate.held_out, 0)} of the held-out pixels were right, in "
            f"{counted(estimate.n_groups, 'separate sample')}. They show how often the model is "
            "right when it is so sure. The estimate applies that to pixels from all over the map, "
            "edges and mixtures included. Its range allows for the number of samples, and for "
            "ground that is like none of them.",
        ),
        tag("h3", "By class, as estimated"),
        figure(
            confusion_heat_map(counts[: len(rows)], rows, names),
            f"The expected confusion in {PIXELS:,} pixels of the map. Blue cells are right and "
            "red ones wrong. The darker a cell, the larger its share of the class in that column.",
        ),
        table(list(columns), zip(*columns.values())),
        note(
            "Producer's accuracy is the share of a class that the map found. User's accuracy is "
            "the share of the pixels given that class that really belong to it. F1 is their "
            "harmonic mean. These are rougher than the overall figure, above all for rare classes."
        ),
    )


def _rounded(values: np.ndarray) -> np.ndarray:
    """Whole numbers with the same total."""
    return np.diff(np.round(values.cumsum()), prepend=0).astype(int).reshape(values.shape)
