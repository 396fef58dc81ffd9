"""A confusion matrix and the accuracy of each class, for any report that has them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...core.assess.accuracy import Confusion
from ...core.descriptions import MapClass
from .drawing.heat_map import confusion_heat_map
from .drawing.markup import Markup, joined
from .drawing.page import figure, note, number, percent, swatch, table

UNCLASSIFIED_NAME = "Unclassified"


def row_names(names: list[str], counts: np.ndarray) -> list[str]:
    """Those of a confusion matrix, whose last row is shown only if it has pixels."""
    return [*names, UNCLASSIFIED_NAME] if counts[-1].any() else names


def confusion_figure(confusion: Confusion, classes: Sequence[MapClass]) -> Markup:
    names = [one.name for one in classes]
    rows = row_names(names, confusion.counts)
    return figure(
        confusion_heat_map(confusion.counts[: len(rows)], rows, names),
        "Confusion matrix, in pixels. Blue cells are right and red ones wrong. The darker a cell, "
        "the larger its share of the reference class in that column.",
    )


def class_accuracy_table(confusion: Confusion, classes: Sequence[MapClass]) -> Markup:
    header = ["Class", "Reference pixels", "Producer's accuracy", "User's accuracy", "F1"]
    columns = (
        (swatch(one.name, one.colour) for one in classes),
        map(number, confusion.reference_totals),
        map(percent, confusion.producers_accuracy),
        map(percent, confusion.users_accuracy),
        (number(score, 2) for score in confusion.f1),
    )
    meaning = note(
        "Producer's accuracy is the share of a class's reference pixels that were found. User's "
        "accuracy is the share of the pixels given that class that really belong to it. F1 is "
        "their harmonic mean."
    )
    return joined([table(header, zip(*columns)), meaning])
