"""What to do next, as far as the training data and the held-out pixels show."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ....core.accuracy import Confusion
from ....core.pairs import mutual_confusion
from ....core.samples import Samples
from ..results import FinishedRun, MapSummary
from .held_out import KINDS, per_class, ranked
from .markup import Markup, joined, tag
from .page import listed, percent

# Mutual confusion of a pair. Two identical classes score 0.5.
OFTEN_CONFUSED, INSEPARABLE = 0.15, 0.35
MOST_PAIRS = 4
FEW_PIXELS = 10
MOSTLY_MISSED = 0.5
LARGE_DROP = 0.1
MUCH_UNCLASSIFIED = 0.1


def advice(run: FinishedRun) -> list[Markup]:
    """A finding in bold and a remedy for each weakness. Empty if there is none."""
    samples, assessments = run.training.samples, ranked(run)
    names = [one.name for one in run.training.classes]
    found: list[tuple[str, str]] = []
    if assessments:
        confusion, place = assessments[0].confusion, KINDS[assessments[0].kind].place
        found += _confused_pairs(confusion, names, place)
        found += _drop_with_distance({one.kind: one.confusion for one in assessments})
        found += _weak_classes(confusion, names, place)
    found += _thin_classes(samples, names)
    if run.map is not None:
        found += _map_faults(run.map, names)
    return [joined([tag("b", finding), " ", remedy]) for finding, remedy in found]


def _confused_pairs(
    confusion: Confusion, names: Sequence[str], place: str
) -> Iterator[tuple[str, str]]:
    first, second = np.triu_indices(len(names), 1)
    shares = np.nan_to_num(mutual_confusion(confusion)[first, second])
    for rank, pair in enumerate(np.argsort(-shares, kind="stable")[:MOST_PAIRS]):
        if shares[pair] < OFTEN_CONFUSED:
            return
        verdict = "cannot be told apart" if shares[pair] >= INSEPARABLE else "are often confused"
        remedy = f"On average {percent(shares[pair], 0)} of each is taken for the other {place}."
        if rank == 0:
            remedy += (
                " Check the labels of such a pair (Check training samples finds gross errors), "
                "add samples of both, or merge them into one class."
            )
        yield f"{_named(names, [first[pair], second[pair]])} {verdict}.", remedy


def _drop_with_distance(confusions: dict[str, Confusion]) -> Iterator[tuple[str, str]]:
    if {"near", "distant"} <= confusions.keys():
        drop = confusions["near"].overall_accuracy - confusions["distant"].overall_accuracy
        if drop > LARGE_DROP:
            yield (
                f"Accuracy falls by {100 * drop:.0f} points away from the samples.",
                "Classes look different from place to place. Samples in new places will help "
                "more than larger ones where you have some already.",
            )


def _weak_classes(
    confusion: Confusion, names: Sequence[str], place: str
) -> Iterator[tuple[str, str]]:
    found = confusion.producers_accuracy[: len(names)]
    missed = [label for label in np.argsort(found, kind="stable") if found[label] < MOSTLY_MISSED]
    if missed:
        yield (
            f"{_named(names, missed, 'is', 'are')} mostly missed.",
            f"Less than half is found {place}. Add samples that show the class's whole variety.",
        )
    if len(untested := np.flatnonzero(np.isnan(found))):
        yield (
            f"{_named(names, untested, 'was', 'were')} not tested.",
            "No pixel was held out, so the accuracy says nothing here. Add samples.",
        )


def _thin_classes(samples: Samples, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    n_features = per_class(samples.feature_ids, samples.labels)
    alone = per_class(samples.group_ids, samples.labels) == 1
    for chosen, what in (
        (alone & (n_features == 1), "one polygon, line or point"),
        (alone & (n_features > 1), "one group of samples"),
    ):
        if chosen.any():
            yield (
                f"{_named(names, np.flatnonzero(chosen), 'has', 'each have')} only {what}.",
                "Cross-validation can only test one half of it against the other, which "
                "flatters. Add samples somewhere else.",
            )
    if len(few := np.flatnonzero(samples.counts < FEW_PIXELS)):
        yield (
            f"{_named(names, few, 'has', 'each have')} fewer than {FEW_PIXELS} pixels.",
            "That is too few to learn how a class varies. Aim for 30 or more.",
        )


def _map_faults(summary: MapSummary, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    if len(absent := np.flatnonzero(summary.pixels[:-1] == 0)):
        yield (
            f"{_named(names, absent, 'is', 'are')} nowhere in the map.",
            "Other classes won every pixel, or the samples lie outside the mapped area.",
        )
    if (share := summary.pixels[-1] / max(summary.pixels.sum(), 1)) > MUCH_UNCLASSIFIED:
        yield (
            f"{percent(share, 0)} of the map is unclassified.",
            "Look there for a class that you have not sampled, or lower THRESHOLD.",
        )


def _named(
    names: Sequence[str], labels: Sequence[int] | np.ndarray, singular: str = "", plural: str = ""
) -> str:
    """Some classes as the subject of a sentence, with the verb that agrees with them."""
    subject = listed([f"“{names[label]}”" for label in labels])
    return f"{subject} {singular if len(labels) == 1 else plural}".rstrip()
