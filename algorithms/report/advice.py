"""What to do next, as far as the training data and the held-out pixels show."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ...core.assess.accuracy import Confusion
from ...core.samples import Samples
from ..files.maps.map_survey import MapSummary
from ..files.results import FinishedRun
from ..files.samples.label_notes import counted
from .confusions import Advice, confusion_advice
from .drawing.markup import Markup, joined, tag
from .drawing.page import listed, percent
from .held_out import KINDS, per_class, ranked

MOST_NAMES = 10
# Our own rules of thumb, for when a weakness is worth the reader's time.
FEW_PIXELS, FEW_SAMPLES = 10, 30
MOSTLY_MISSED = 0.5
LARGE_DROP = 0.1
MUCH_OF_THE_MAP = 0.1


def advice(run: FinishedRun) -> list[Markup]:
    """A finding in bold and a remedy for each weakness. Empty if there is none."""
    samples, assessments = run.training.samples, ranked(run)
    names = [one.name for one in run.training.classes]
    found: list[Advice] = []
    if assessments:
        confusion, place = assessments[0].confusion, KINDS[assessments[0].kind].place
        confusions, explained = confusion_advice(run, assessments[0], place)
        found += [*confusions, *_far_and_unlike(run)]
        found += _weak_classes(confusion, names, place, explained)
        found += _few_samples(samples) if assessments[0].kind != "validation" else []
    found += _thin_classes(samples, names)
    if run.map is not None:
        found += _map_faults(run.map, names)
    return [joined([tag("b", finding), " ", remedy]) for finding, remedy in found]


def _far_and_unlike(run: FinishedRun) -> Iterator[Advice]:
    accuracies = {one.kind: one.confusion.overall_accuracy for one in run.assessments}
    drop = accuracies.get("near", 0) - accuracies.get("distant", 1)
    if run.estimate and (falloff := run.estimate.falloff):
        drop = falloff.nearer - falloff.farther
    if drop > LARGE_DROP:
        yield (
            f"Accuracy falls by {100 * drop:.0f} points away from the samples.",
            "Classes look different from place to place. Samples in new places will help "
            "more than larger ones where you have some already.",
        )
    if run.estimate and run.estimate.unlike > MUCH_OF_THE_MAP:
        yield (
            f"{percent(run.estimate.unlike, 0)} of the map is like none of your classes.",
            "Ask for Confidence, and look where it is lowest for a class that you lack.",
        )


def _weak_classes(
    confusion: Confusion, names: Sequence[str], place: str, explained: set[int]
) -> Iterator[Advice]:
    found = confusion.producers_accuracy[: len(names)]
    found[list(explained)] = 1  # one sample is to blame, and has been named
    remedy = f"Less than half is found {place}. Add samples that show a class's whole variety."
    yield from _about(names, np.flatnonzero(found < MOSTLY_MISSED), "is", "mostly missed", remedy)
    remedy = "With no test pixels, the accuracy says nothing about such a class. Add samples."
    yield from _about(names, np.flatnonzero(np.isnan(found)), "is", "untested", remedy)


def _few_samples(samples: Samples) -> Iterator[Advice]:
    if (count := len(np.unique(samples.group_ids))) < FEW_SAMPLES:
        yield (
            f"The accuracy rests on only {counted(count, 'separate sample')}.",
            "Pixels of one sample are much alike, so other samples could give a very different "
            "figure. Many small samples say more than a few large ones.",
        )


def _thin_classes(samples: Samples, names: Sequence[str]) -> Iterator[Advice]:
    single = per_class(samples.sample_ids, samples.labels) == 1
    grouped = ~single & (per_class(samples.group_ids, samples.labels) == 1)
    remedy = (
        "Cross-validation can at best test one half against the other, which flatters. Add "
        "samples somewhere else."
    )
    for chosen, what in ((single, "one polygon, line or point"), (grouped, "one group of samples")):
        yield from _about(names, np.flatnonzero(chosen), "has", f"only {what}", remedy)
    few = np.flatnonzero(samples.counts < FEW_PIXELS)
    remedy = "That is too few to learn how a class varies. Aim for 30 or more."
    yield from _about(names, few, "has", f"fewer than {FEW_PIXELS} pixels", remedy)


def _map_faults(summary: MapSummary, names: Sequence[str]) -> Iterator[Advice]:
    absent = np.flatnonzero(summary.pixels[:-1] == 0)
    cause = "Other classes won every pixel, or the samples lie outside the mapped area."
    yield from _about(names, absent, "is", "nowhere in the map", cause)
    if (share := summary.pixels[-1] / max(summary.pixels.sum(), 1)) > MUCH_OF_THE_MAP:
        yield (
            f"{percent(share, 0)} of the map is unclassified.",
            "Look there for a class that you have not sampled, or lower Leave unclassified.",
        )


def _about(
    names: Sequence[str], labels: np.ndarray, verb: str, finding: str, remedy: str
) -> Iterator[Advice]:
    """Advice on some classes, if there are any. `verb` is "is" or "has"."""
    if len(labels) == 1:
        yield f"{_quoted(names, labels)} {verb} {finding}.", remedy
    elif len(labels):
        plural = {"is": "are", "has": "have"}[verb]
        yield f"{len(labels)} classes {plural} {finding}:", f"{_quoted(names, labels)}. {remedy}"


def _quoted(names: Sequence[str], labels: Sequence[int] | np.ndarray) -> str:
    return listed([f"“{names[label]}”" for label in labels], MOST_NAMES)
