"""The classes as the model sees them: a scatter plot, and the separability of each pair."""

from __future__ import annotations

import numpy as np

from ...core.assess.pairs import Pairs
from ...core.samples import thinned_members
from ..files.results import FinishedRun
from .drawing.charts import Series, line_chart, scatter
from .drawing.markup import Markup
from .drawing.page import figure, note, number, paragraph, percent, section, swatch, table
from .held_out import KINDS, ranked
from .spectra import selected_bands

MOST_POINTS = 2000
N_BINS = 40
SHRUNK = " Each class's covariance is shrunk towards the common one, as far as its size needs."


def features_section(run: FinishedRun) -> Markup:
    samples, classes, count = run.training.samples, run.training.classes, run.model.n_features
    limit = MOST_POINTS // len(classes)
    members = thinned_members(samples.labels, limit)
    features = [run.model.transform(samples.spectra[own]) for own in members]
    bands = [run.training.scene.bands[index] for index in selected_bands(run.model)]
    names = [f"Band {band.number}" for band in bands] or ["Feature 1", "Feature 2"]
    if count > 1:
        series = [Series(c.name, f[:, 0], f[:, 1], c.colour) for c, f in zip(classes, features)]
        chart = scatter(series, names[0], names[1])
        caption = f"Training pixels (up to {limit:,} a class) in features 1 and 2 of {count}."
    else:
        edges = np.histogram_bin_edges(np.vstack(features), N_BINS)
        shares = [100 * np.histogram(own, edges)[0] / len(own) for own in features]
        series = [
            Series(one.name, edges.repeat(2), np.pad(share.repeat(2), 1), one.colour)
            for one, share in zip(classes, shares)
        ]
        chart = line_chart(series, names[0], "Share of the class (%)", height=260)
        caption = "Histogram of the training pixels in the model's only feature."
    caution = " The features were fitted to these pixels, so new ones will overlap more."
    return section("Features", figure(chart, caption + caution))


def separability_section(run: FinishedRun, pairs: Pairs, most: int) -> Markup:
    """The table of the `most` hardest pairs."""
    distances, shown = pairs.distances, pairs.hardest_first[:most]
    names = [swatch(one.name, one.colour) for one in run.training.classes]
    terms = (distances.bhattacharyya, distances.mean_term, distances.covariance_term)
    columns = {
        "Class": [names[label] for label in distances.first[shown]],
        "Other class": [names[label] for label in distances.second[shown]],
        "Held-out confusion": [percent(share) for share in pairs.confusion[shown]],
        "JM": [number(value, 3) for value in distances.jeffries_matusita[shown]],
        **{
            title: [number(value, 2) for value in values[shown]]
            for title, values in zip(("B", "Mean term", "Covariance term"), terms)
        },
    }
    place = "".join(f" {KINDS[one.kind].place}" for one in ranked(run)[:1])
    total = len(pairs.confusion)
    return section(
        "Separability",
        paragraph(
            f"The {most} hardest of {total:,} pairs. " if total > most else None,
            f"Trust the held-out confusion: it is the share of each class that was taken for the "
            f"other{place}, averaged over the two. The distances come from training pixels, "
            "and with few pixels they flatter.",
        ),
        table(list(columns), zip(*columns.values()), text_columns=2),
        note(
            "B is the Bhattacharyya distance, the sum of a term for the classes' means and one "
            "for their covariances. JM, the Jeffries-Matusita distance, is the same on a scale "
            "from 0 (identical) to 2 (no overlap).",
            SHRUNK if run.asked.covariance == "auto" else None,
        ),
    )
