"""The reports of the algorithms that fit a model."""

from __future__ import annotations

import numpy as np

from ...core.assess.pairs import Pairs, class_pairs
from ..files.results import FinishedRun
from ..files.samples.label_notes import counted
from ..files.samples.sample_sets import Training
from .advice import advice
from .drawing.markup import Markup, joined, tag
from .drawing.page import bullets, listed, note, page, paragraph, percent, section
from .estimate import estimate_in_words
from .features import features_section, separability_section
from .held_out import (
    KINDS,
    accuracy_headline,
    accuracy_section,
    explanation,
    ranked,
    samples_section,
)
from .map_figure import areas_figure, map_figure
from .settings import method_in_words, settings_section
from .spectra import selected_bands, selected_section, spectra_section

FEW_PAIRS, MANY_PAIRS = 10, 300


def training_report(run: FinishedRun, title: str, command: str) -> str:
    """The whole report of a classifier, with its map if there is one."""
    return page(
        f"{'Model' if run.map is None else 'Classification'} of {run.training.scene.file.title}",
        describe_training(run.training, title),
        accuracy_headline(run),
        _summary(run, method_in_words(run, classifies=True), _accuracy_in_words(run)),
        _map_section(run),
        accuracy_section(run),
        samples_section(run),
        spectra_section(run),
        features_section(run),
        separability_section(run, pairs_of(run), FEW_PAIRS),
        settings_section(run, command, classifies=True),
    )


def extraction_report(
    run: FinishedRun, title: str, command: str, most_pairs: int = FEW_PAIRS
) -> str:
    """The report of a run whose product is features or bands, not a map."""
    name = run.training.scene.file.title
    scores = [
        f"{percent(one.confusion.overall_accuracy)} {KINDS[one.kind].place}" for one in ranked(run)
    ]
    test = paragraph(f"Tested on held-out pixels, they give an accuracy of {listed(scores)}.")
    how = section("How it was tested", *(explanation(one.kind) for one in ranked(run)))
    return page(
        f"{'Bands' if selected_bands(run.model) else 'Features'} and classes of {name}",
        describe_training(run.training, title),
        _summary(run, method_in_words(run, classifies=False), test if scores else None),
        selected_section(run),
        separability_section(run, pairs_of(run), most_pairs),
        spectra_section(run),
        features_section(run),
        samples_section(run),
        how if scores else None,
        settings_section(run, command, classifies=False),
    )


def pairs_of(run: FinishedRun) -> Pairs:
    held_out = next((one.confusion for one in ranked(run)), None)
    return class_pairs(run.model, run.training.samples, run.asked, held_out)


def describe_training(training: Training, algorithm: str) -> str:
    samples, (rows, columns) = training.samples, training.scene.shape
    return (
        f"Hyperpursuit, {algorithm}. {columns:,} \u00d7 {rows:,} pixels; {samples.n_classes} "
        f"classes, learnt from {len(samples):,} pixels in "
        f"{counted(len(np.unique(samples.sample_ids)), 'sample')}."
    )


def input_notes(notes: tuple[str, ...]) -> Markup | None:
    return joined([tag("h3", "About the input"), bullets(notes)]) if notes else None


def _summary(run: FinishedRun, method: str, accuracy: Markup | None) -> Markup:
    steps = advice(run)
    if run.map is not None:
        remedy = " label the points from Draw reference points, and assess the map with them."
        steps.append(
            joined([tag("b", "For an accuracy to quote, and areas with error bars,"), remedy])
        )
    return section(
        "Summary",
        paragraph(method),
        accuracy,
        joined([tag("h3", "What to do next"), bullets(steps)]) if steps else None,
        input_notes(run.training.notes),
    )


def _accuracy_in_words(run: FinishedRun) -> Markup:
    if not run.assessments:
        return paragraph(
            "No accuracy can be given: there are too few samples to hold any out, or too little "
            "of the area has data. Add samples, or give Validation samples."
        )
    if run.estimate:
        return estimate_in_words(run.estimate)
    first = ranked(run)[0]
    return paragraph(
        "The accuracy to quote is ",
        tag("b", f"{percent(first.confusion.overall_accuracy)} {KINDS[first.kind].place}"),
        ". It describes ground like that of your samples, which need not be typical of the "
        "whole image.",
    )


def _map_section(run: FinishedRun) -> Markup | None:
    if (summary := run.map) is None:
        return None
    classes, grid = run.training.classes, run.training.scene.grid
    forced = note(
        "Every pixel gets one of these classes, even where the ground is something else. To leave "
        "unlikely pixels unclassified, set Leave unclassified."
    )
    return section(
        "Map",
        map_figure(summary, classes, grid),
        areas_figure(summary, classes),
        None if run.model.options.threshold else forced,
    )
