"""Warnings about an accuracy assessment: what its figures leave out, or rest on."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..files.maps.map_accuracy import MapAccuracy
from ..files.samples.label_notes import counted
from ..files.samples.legend import matching_notes
from .drawing.page import listed, percent

FEW_UNITS = 20


def accuracy_notes(accuracy: MapAccuracy) -> list[str]:
    return [*_matching_notes(accuracy), *_sampling_notes(accuracy)]


def _matching_notes(accuracy: MapAccuracy) -> Iterator[str]:
    classes = list(zip(accuracy.classes, accuracy.matches, accuracy.map.pixels))
    if accuracy.n_on_nodata:
        yield f"{counted(accuracy.n_on_nodata, 'reference pixel')} on the map's nodata: left out."
    if absent := [f"'{each.name}'" for each, _, pixels in classes if not pixels]:
        yield f"The map has no pixel of {listed(absent)}, so those reference pixels count as wrong."
    matched = [
        (match.label, match.reference_name or "", each)
        for each, match, _ in classes
        if match.label is not None and match.value is not None
    ]
    yield from (f"Reference: {note}" for note in matching_notes(matched, "the map"))


def _sampling_notes(accuracy: MapAccuracy) -> Iterator[str]:
    names = np.array([*(f"'{each.name}'" for each in accuracy.classes), "unclassified"])
    units, pixels = accuracy.confusion.counts.sum(axis=1), accuracy.map.pixels
    if unsampled := names[(units == 0) & (pixels > 0)].tolist():
        yield (
            f"No reference pixel lies in what is mapped as {listed(unsampled)} "
            f"({percent(1 - accuracy.adjusted.covered)} of the map). The estimates of accuracy "
            "and area cannot speak for that ground: add samples there."
        )
    few = names[(units > 0) & (units < np.minimum(pixels, FEW_UNITS))].tolist()
    if few and not accuracy.is_indicative:
        yield (
            f"Fewer than {FEW_UNITS} reference pixels lie in what is mapped as {listed(few)}. "
            "Intervals that rest on so few are rough."
        )
