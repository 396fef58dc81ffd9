"""Sentences that account for the samples and pixels that were left out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....core.descriptions import MapClass
from .shapes import Drawn, Shapes


class Overlaps(NamedTuple):
    """Pixels that several classes claim, and shapes that add no pixel to their own class."""

    n_disputed: int
    n_shapes_hidden: int


def skipped_notes(
    drawn: Drawn, shapes: Shapes, unlabelled: np.ndarray, overlaps: Overlaps
) -> list[str]:
    """`unlabelled` is true for each sample whose label is empty."""
    has_shape, on_raster = _placed(drawn, shapes)
    n_small = np.count_nonzero(~unlabelled[shapes.samples[shapes.small.owners]])
    counts = [
        (unlabelled.sum(), "sample", "skipped for an empty label"),
        ((~unlabelled & ~has_shape).sum(), "sample", "skipped for a missing or empty geometry"),
        (
            (~unlabelled & has_shape & ~on_raster).sum(),
            "sample",
            "skipped for lying outside the raster",
        ),
        (n_small, "polygon", "too small to hold a pixel's centre, and given the pixel beneath"),
        (overlaps.n_disputed, "pixel", "left out where samples of different classes overlap"),
        (overlaps.n_shapes_hidden, "duplicate", "on pixels already labelled alike, counted once"),
    ]
    return [
        f"{drawn.layer.role}: {counted(int(number), noun)} {fate}."
        for number, noun, fate in counts
        if number
    ]


def lost_class_notes(
    classes: Sequence[MapClass],
    totals: np.ndarray,
    drawn: Drawn,
    shapes: Shapes,
    labels: np.ndarray,
) -> list[str]:
    """Name each class without a pixel, and why. `labels` has each sample's class index."""
    has_shape, on_raster = _placed(drawn, shapes)
    notes = []
    for index in np.flatnonzero(totals == 0).tolist():
        if on_raster[labels == index].any():
            reason = "samples of other classes cover all of its pixels"
        elif has_shape[labels == index].any():
            reason = "its samples lie outside the raster"
        else:
            reason = "its samples have no geometry"
        notes.append(
            f"{drawn.layer.role}: class '{classes[index].name}' has no pixels and is left out, "
            f"because {reason}."
        )
    return notes


def validation_notes(role: str, n_shared: int, untrained: Sequence[MapClass]) -> list[str]:
    shared = f"{role}: {counted(n_shared, 'pixel')} left out for being training pixels too."
    return ([shared] if n_shared else []) + [
        f"{role}: class '{each.name}' is not a training class, so its pixels count as wrong."
        for each in untrained
    ]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _placed(drawn: Drawn, shapes: Shapes) -> tuple[np.ndarray, np.ndarray]:
    """For each sample, whether it has a geometry, and whether that touches the raster."""
    has_shape = np.array([not geometry.isEmpty() for geometry in drawn.geometries])
    on_raster = np.zeros(len(has_shape), bool)
    on_raster[shapes.samples[np.r_[shapes.runs.owners, shapes.small.owners]]] = True
    return has_shape, on_raster
