"""The report of `compare`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ...core.assess.comparison import Chain, Score, pixels_per_class
from ...core.fit.challenge import Challenge
from ...core.methods import METHODS
from ..files.samples.label_notes import counted
from ..files.samples.sample_sets import Training
from .drawing.charts import Series, line_chart
from .drawing.markup import Markup, joined, tag
from .drawing.page import code, figure, number, page, paragraph, percent, section, table
from .held_out import KINDS, explanation
from .model_reports import describe_training, input_notes


def method_name(method: Chain) -> str:
    steps = METHODS["preprocess"][method.preprocess], METHODS["extract"][method.extract]
    name = " + ".join(step.short for step in steps if step.short)
    return name[0].upper() + name[1:] + (" of all bands" if method.preprocess == "none" else "")


def best(scores: Sequence[Score]) -> Score:
    """The most accurate, and of equals the one with the fewest features."""
    return max(scores, key=lambda score: (score.confusion.overall_accuracy, -score.n_features))


def comparison_report(
    training: Training,
    curves: Mapping[str, Sequence[Score]],
    result: Challenge | None,
    notes: tuple[str, ...],
    command: str,
) -> str:
    """`curves` has the scores of each kind of test, the most telling first.

    `result` is that of the best of those against the default.
    """
    kind, scores = next(iter(curves.items()))
    winner = best(scores)
    summary = section(
        "Summary",
        _recommendation(winner, result),
        paragraph(
            tag(
                "b", f"{method_name(winner.method)}, with {counted(winner.n_features, 'feature')},"
            ),
            f" made the best curve {KINDS[kind].place}, at "
            f"{percent(winner.confusion.overall_accuracy)}. That is the best of {len(scores)} "
            "tries on the same test pixels, so it is too high to quote. Where a curve falls, "
            "further features add more noise than information.",
        ),
        input_notes(notes),
    )
    method = section(
        "Method",
        paragraph(
            "Every curve uses the same classifier: Gaussian maximum likelihood with shrunk class "
            "covariances and equal priors, pixel by pixel, on up to "
            f"{pixels_per_class(training.samples)} training pixels a class. Classify an image may "
            "do better, since it can also use texture and smooth the map."
        ),
        paragraph(
            "PPP is parametric projection pursuit, PCA principal components and DA discriminant "
            "analysis, which gives at most one feature fewer than there are classes. DBFE and "
            "NWFE are decision-boundary and nonparametric weighted feature extraction."
        ),
        tag("h3", "To repeat this run"),
        code(command),
    )
    results = (_curves_section(kind, scores) for kind, scores in curves.items())
    title = f"Comparison of methods on {training.scene.file.title}"
    return page(title, describe_training(training, "Compare methods"), summary, *results, method)


def _recommendation(winner: Score, result: Challenge | None) -> Markup:
    keep = tag("b", "Keep the default settings of Classify an image. ")
    if result is None:
        return paragraph(keep, "There are too few samples to test another method against them.")
    figures = (
        f"Run as a whole classifier on the same test pixels, {method_name(winner.method)} scores "
        f"{percent(result.rival)} and the default {percent(result.default)}. A lead of up to "
        f"{100 * result.chance:.1f} points could be chance."
    )
    if not result.won:
        return paragraph(keep, figures)
    settings = " ".join(f"{name.upper()}={value}" for name, value in winner.settings.items())
    change = tag("b", f"Use {method_name(winner.method)}. ")
    return joined([paragraph(change, figures, " To map with it, set:"), code(settings)])


def _curves_section(kind: str, scores: Sequence[Score]) -> Markup:
    methods = dict.fromkeys(score.method for score in scores)
    curves = [[score for score in scores if score.method == method] for method in methods]
    series = [
        Series(
            method_name(method),
            [score.n_features for score in curve],
            [100 * score.confusion.overall_accuracy for score in curve],
        )
        for method, curve in zip(methods, curves)
    ]
    peaks = sorted(map(best, curves), key=lambda score: -score.confusion.overall_accuracy)
    rows = [
        (method_name(method), count, percent(found.overall_accuracy), number(found.kappa, 2))
        for method, count, found in peaks
    ]
    chart = line_chart(series, "Number of features", "Accuracy (%)", markers=True, height=380)
    return section(
        f"Accuracy {KINDS[kind].place}",
        figure(chart, f"Overall accuracy on {scores[0].confusion.total:,} held-out pixels."),
        table(["Method, at its best", "Features", "Accuracy", "Kappa"], rows),
        explanation(kind),
    )
