"""Sentences that account for the features and pixels that were left out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.descriptions import MapClass
from .shapes import Features, Shapes


class Overlaps(NamedTuple):
    """Pixels that several classes claim, and shapes that add no pixel to their own class."""

    n_disputed: int
    n_shapes_hidden: int


def skipped_notes(
    features: Features, shapes: Shapes, unlabelled: np.ndarray, overlaps: Overlaps
) -> list[str]:
    """`unlabelled` is true for each feature whose label is empty."""
    drawn, on_raster = _placed(features, shapes)
    n_small = np.count_nonzero(~unlabelled[shapes.features[shapes.small.owners]])
    counts = [
        (unlabelled.sum(), "feature", "skipped for an empty label"),
        ((~unlabelled & ~drawn).sum(), "feature", "skipped for a missing or empty geometry"),
        (
            (~unlabelled & drawn & ~on_raster).sum(),
            "feature",
            "skipped for lying outside the raster",
        ),
        (n_small, "polygon", "too small to hold a pixel's centre, and given the pixel beneath"),
        (overlaps.n_disputed, "pixel", "left out where features of different classes overlap"),
        (overlaps.n_shapes_hidden, "duplicate", "on pixels already labelled alike, counted once"),
    ]
    return [
        f"{features.layer.role}: {counted(int(number), noun)} {fate}."
        for number, noun, fate in counts
        if number
    ]


def lost_class_notes(
    classes: Sequence[MapClass],
    totals: np.ndarray,
    features: Features,
    shapes: Shapes,
    labels: np.ndarray,
) -> list[str]:
    """Name each class without a pixel, and why. `labels` has each feature's class index."""
    drawn, on_raster = _placed(features, shapes)
    notes = []
    for index in np.flatnonzero(totals == 0).tolist():
        if on_raster[labels == index].any():
            reason = "features of other classes cover all of its pixels"
        elif drawn[labels == index].any():
            reason = "its features lie outside the raster"
        else:
            reason = "its features have no geometry"
        notes.append(
            f"{features.layer.role}: class '{classes[index].name}' has no pixels and is left out, "
            f"because {reason}."
        )
    return notes


def validation_notes(role: str, n_shared: int, untrained: Sequence[MapClass]) -> list[str]:
    shared = f"{role}: {counted(n_shared, 'pixel')} left out for being training pixels too."
    return [shared] * (n_shared > 0) + [
        f"{role}: class '{each.name}' is not a training class, so its pixels count as wrong."
        for each in untrained
    ]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _placed(features: Features, shapes: Shapes) -> tuple[np.ndarray, np.ndarray]:
    """For each feature, whether it has a geometry, and whether that touches the raster."""
    drawn = np.array([not geometry.isEmpty() for geometry in features.geometries])
    on_raster = np.zeros(len(drawn), bool)
    on_raster[shapes.features[np.r_[shapes.runs.owners, shapes.small.owners]]] = True
    return drawn, on_raster
