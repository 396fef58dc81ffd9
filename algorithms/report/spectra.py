"""Figures along the spectrum: the classes, the band groups and the selected bands."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...core.model import Model
from ...core.reduce.grouping import gap_edges
from ...core.reduce.preprocessing import FEW_BANDS
from ..files.raster.bands import Band, band_list, wavelengths_of
from ..files.results import FinishedRun
from ..files.samples.label_notes import counted
from .drawing.charts import Series, line_chart
from .drawing.markup import Markup, joined, tag
from .drawing.page import figure, note, number, paragraph, section, table
from .drawing.svg import FAINT, PALETTE


class Spectrum:
    """The horizontal axis: wavelengths where the raster has them, else band numbers."""

    def __init__(self, bands: Sequence[Band]) -> None:
        wavelengths = wavelengths_of(bands)
        self.title = "Band number" if wavelengths is None else "Wavelength (nm)"
        self.x = np.array([band.number for band in bands]) if wavelengths is None else wavelengths
        self.is_curve = len(bands) > FEW_BANDS

    def series(self, name: str, values: np.ndarray, colour: str) -> Series:
        """A value for each band, as a line that bridges no gap and never runs backwards."""
        if not self.is_curve:
            order = np.argsort(self.x)
            return Series(name, self.x[order], values[order], colour)
        backwards = np.flatnonzero(np.diff(self.x) < 0) + 1
        breaks = sorted({*backwards, *gap_edges(len(self.x), self.x)[1:-1]})
        x, y = (np.insert(line.astype(float), breaks, np.nan) for line in (self.x, values))
        return Series(name, x, y, colour)


def spectra_section(run: FinishedRun) -> Markup:
    samples, bands = run.training.samples, run.training.scene.bands
    axis = Spectrum(bands)
    series = [
        axis.series(one.name, samples.spectra[samples.labels == label].mean(axis=0), one.colour)
        for label, one in enumerate(run.training.classes)
    ]
    if chosen := selected_bands(run.model):
        heights = np.hstack([one.y for one in series])
        upright = np.tile([np.nanmin(heights), np.nanmax(heights), np.nan], len(chosen))
        series.append(Series("Selected band", axis.x[chosen].repeat(3), upright, FAINT, True))
    chart = line_chart(series, axis.title, "Pixel value", markers=not axis.is_curve)
    caption = "Mean spectrum of each class's training pixels."
    return section("Spectra", figure(chart, caption), _groups(run.model, bands, axis))


def selected_bands(model: Model) -> list[int]:
    """Indices of the original bands that subset selection kept, if it worked on those."""
    return list(model.selected) if model.options.preprocess == "none" else []


def selected_section(run: FinishedRun) -> Markup | None:
    bands = [run.training.scene.bands[index] for index in sorted(selected_bands(run.model))]
    if not bands:
        return None
    rows = [(band.name, band.number, number(band.wavelength or np.nan, 1)) for band in bands]
    return section(
        "Selected bands",
        paragraph(
            "The search found this set best by average Bhattacharyya distance between classes. "
            "Neighbouring bands are much alike, so other sets may do nearly as well. To use "
            "these elsewhere, set ",
            tag("code", "BANDS=", ",".join(str(band.number) for band in bands)),
            ".",
        ),
        table(["Name", "Band number", "Wavelength (nm)"], rows),
    )


def _groups(model: Model, bands: Sequence[Band], axis: Spectrum) -> Markup | None:
    if not (edges := model.group_edges):
        return None
    groups = [slice(start, stop) for start, stop in zip(edges, edges[1:])]
    ranges = "; ".join(band_list(band.number for band in bands[group]) for group in groups)
    weights = _weights(model, groups, axis) if model.options.preprocess == "ppp" else None
    return joined([weights, note(f"Bands of the {counted(len(groups), 'group')}: {ranges}.")])


def _weights(model: Model, groups: Sequence[slice], axis: Spectrum) -> Markup:
    series = []
    for place, group in enumerate(groups):
        weights = np.full(model.n_bands, np.nan)
        weights[group] = model.preprocessing.matrix[group, place]
        # A feature's sign and size mean nothing to the later steps.
        weights /= np.nanmax(np.abs(weights)) * (1 if np.nansum(weights) >= 0 else -1)
        series.append(axis.series("", weights, PALETTE[place % 2]))
    limits = (min(np.nanmin([one.y for one in series]), 0) - 0.1, 1.1)
    margin = np.ptp(axis.x) / len(axis.x) / 2.5
    spans = [(axis.x[group].min() - margin, axis.x[group].max() + margin) for group in groups[::2]]
    return figure(
        line_chart(
            series, axis.title, "Weight", limits, not axis.is_curve, height=240, shaded=spans
        ),
        "The weights by which parametric projection pursuit (Jimenez and Landgrebe 1998) makes "
        "one feature of each group of adjacent bands. Every other group is shaded, and each "
        "group's largest weight is drawn as 1. A flat line is a plain average.",
    )
