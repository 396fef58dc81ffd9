"""The report of `assess`. Plain counts and area-adjusted estimates are kept apart throughout."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...core.assess.areas import WithInterval
from ..files.maps.map_accuracy import MapAccuracy, Match
from ..files.samples.label_notes import counted
from .accuracy import class_accuracy_table, confusion_figure
from .drawing.charts import bars
from .drawing.markup import Markup, joined, tag
from .drawing.page import (
    Figure,
    bullets,
    code,
    figure,
    headline,
    note,
    number,
    page,
    paragraph,
    percent,
    section,
    swatch,
    table,
)
from .map_figure import area_digits, map_figure

DESIGN_MEANINGS = {
    "stratified": (
        "The reference is taken to be a stratified random sample, with the map's classes as "
        "strata. Quote the area-adjusted figures: the plain counts give rare classes too much "
        "weight."
    ),
    "random": (
        "The reference is taken to be a simple random or systematic sample of the whole map. "
        "Both kinds of figure are then fair, and the area-adjusted ones are the more precise."
    ),
    "picked": (
        "The reference is not known to be a random sample. The plain counts hold for these pixels "
        "alone, and the area-adjusted figures are only indicative, so they have no intervals. For "
        "figures that hold for the whole map, label the points from Draw reference points; or, if "
        "this reference was drawn at random, set DESIGN."
    ),
}
CITATION = (
    "Estimators: Olofsson, Foody, Herold, Stehman, Woodcock and Wulder (2014), Good practices for "
    "estimating area and assessing accuracy of land change, Remote Sensing of Environment 148, "
    "42-57. They take the reference labels to be right, and independent of the map's training."
)


def assessment_report(
    accuracy: MapAccuracy, notes: Sequence[str], subject: str, command: str
) -> str:
    return page(
        "Accuracy assessment",
        subject,
        headline(_figures(accuracy)),
        paragraph(DESIGN_MEANINGS[accuracy.design]),
        joined([tag("h3", "Take note"), bullets(notes)]) if notes else None,
        _counts_section(accuracy),
        _estimates_section(accuracy),
        section("Map", map_figure(accuracy.map, accuracy.classes, accuracy.grid)),
        _matching_section(accuracy),
        section("To repeat this run", code(command)),
    )


def in_brief(accuracy: MapAccuracy) -> str:
    """The headline figures as a line for the log."""
    return " ".join(f"{label}: {value} ({remark})." for value, label, remark in _figures(accuracy))


def _figures(accuracy: MapAccuracy) -> list[Figure]:
    confusion, (value, ci95) = accuracy.confusion, map(float, accuracy.adjusted.overall)
    pixels = counted(confusion.total, "pixel")
    plain = [
        Figure(percent(confusion.overall_accuracy), "Overall accuracy", f"plain count, {pixels}"),
        Figure(number(confusion.kappa, 3), "Kappa", "plain count"),
    ]
    if accuracy.is_indicative:
        return [*plain, Figure(percent(value), "Area-adjusted accuracy", "indicative only")]
    interval = f"± {100 * ci95:.1f} points, 95% interval"
    return [Figure(percent(value), "Area-adjusted accuracy", interval), *plain]


def _counts_section(accuracy: MapAccuracy) -> Markup:
    confusion, classes = accuracy.confusion, accuracy.classes
    rejected = int(confusion.unclassified.sum())
    unclassified = f"The map leaves {rejected:,} of them unclassified, and those count as wrong."
    return section(
        "Plain counts",
        paragraph(
            f"Each reference pixel counts once, and {confusion.correct.sum():,} of "
            f"{confusion.total:,} agree with the map. ",
            unclassified if rejected else None,
        ),
        confusion_figure(confusion, classes),
        class_accuracy_table(confusion, classes),
    )


def _estimates_section(accuracy: MapAccuracy) -> Markup:
    adjusted, classes, strata = accuracy.adjusted, accuracy.classes, accuracy.strata
    unit = "pixels" if accuracy.map.hectares is None else "ha"
    digits = area_digits(accuracy.map)
    areas = _with_intervals(adjusted.areas, digits)
    header = ["Class", f"Mapped area ({unit})", f"Estimated area ({unit})"]
    header += ["Producer's accuracy (%)", "User's accuracy (%)"]
    columns = (
        [swatch(each.name, each.colour) for each in classes],
        [number(area, digits) for area in strata],
        areas,
        _with_intervals(adjusted.producers, 1, scale=100),
        _with_intervals(adjusted.users, 1, scale=100),
    )
    rows: list[Sequence[str]] = list(zip(*columns))
    if strata[-1]:
        rows.append(("Unclassified", number(strata[-1], digits), "", "", ""))
    names, colours = [each.name for each in classes], [each.colour for each in classes]
    chart = bars(
        names, adjusted.areas.value, f"Estimated area ({unit})", colours, adjusted.areas.ci95, areas
    )
    claim = "indicative only" if accuracy.is_indicative else "with 95% intervals"
    return section(
        f"Area-adjusted estimates, {claim}",
        paragraph(
            "Each mapped class counts by its area, however many reference pixels it has, and its "
            "area is shared out among the classes found in it."
        ),
        table(header, rows),
        figure(chart, f"Area of each class, corrected for the map's errors, {claim}."),
        note(_area_basis(accuracy), " Nodata is no part of any area."),
        note(CITATION),
    )


def _with_intervals(estimate: WithInterval, digits: int, scale: float = 1) -> list[str]:
    return [
        number(scale * value, digits) + ("" if np.isnan(ci) else f" ± {number(scale * ci, digits)}")
        for value, ci in zip(*estimate)
    ]


def _area_basis(accuracy: MapAccuracy) -> str:
    if accuracy.map.hectares is None:
        return "The map has no CRS with a unit of length, so areas are in pixels."
    where = "on the ellipsoid" if accuracy.on_ellipsoid else "in the plane of the map's projection"
    return f"Areas are measured {where}."


def _matching_section(accuracy: MapAccuracy) -> Markup:
    rows = [
        (swatch(each.name, each.colour), *_described(match))
        for each, match in zip(accuracy.classes, accuracy.matches)
    ]
    header = ["Class", "Value in the map", "Label in the reference", "Matched"]
    return section("How the classes were matched", table(header, rows, text_columns=4))


def _described(match: Match) -> tuple[str, str, str]:
    value, label, name = match
    if label is None:
        return str(value), "n/a", "only in the map"
    shown = f"{label} ({name})" if isinstance(label, int) and name != str(label) else str(name)
    if value is None:
        return "n/a", shown, "only in the reference"
    return str(value), shown, "by value" if label == value else "by name"
