"""Advice on classes that are taken for others: which way, and whether one sample is the cause."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...core.assess.suspects import check_samples
from ..files.results import Assessment, FinishedRun, as_drawn
from .drawing.page import listed, percent

# The share of a class that is mapped as another: to be mentioned, and, if it runs both ways, for
# the two to be as good as one. Identical classes score 0.5.
OFTEN, INSEPARABLE = 0.2, 0.35
# Fewer confused pixels than this may be chance.
FEWEST_ERRORS = 5
# One sample is the cause if it holds this share of the errors.
MOST_OF_THEM = 0.75
MOST_TOLD, MOST_LISTED = 2, 4

# A finding and its remedy.
Advice = tuple[str, str]


class Culprit(NamedTuple):
    """A sample, by the layer's feature id, that has one class and looks like another."""

    fid: int
    label: int
    looks_like: int


class Wording(NamedTuple):
    """How to tell of one kind of culprit."""

    of_one: str
    of_several: str
    verb: str
    remedy: str


SUSPECT = Wording(
    "One sample is unlike the rest of its class.",
    "samples are unlike the rest of their class.",
    "looks like",
    "Look at the image there, and correct or delete what is wrong. If a sample is right, add "
    "others like it. Held-out errors shows them on the map.",
)
# Weaker evidence than a suspect's: with few samples, a right one is often missed.
MISSED = Wording(
    "One sample is missed when held out.",
    "samples are missed when held out.",
    "was taken for",
    "Such a sample is often right, but the only one of its kind. Check its class, and add others "
    "like it.",
)


def confusion_advice(
    run: FinishedRun, test: Assessment, place: str
) -> tuple[list[Advice], set[int]]:
    """The advice, and the classes whose errors it puts down to single samples."""
    names = [f"“{one.name}”" for one in test.classes]
    confusion = test.confusion
    errors = np.where(np.eye(len(names), dtype=bool), 0, confusion.counts[:-1].T)
    shares = errors / np.maximum(confusion.reference_totals, 1)[:, None]
    pairs = np.argwhere((shares >= OFTEN) & (errors >= FEWEST_ERRORS)).tolist()
    pairs.sort(key=lambda pair: -shares[pair[0], pair[1]])

    suspects = _suspects(run)
    culprits = list(suspects)
    for label, other in pairs:
        found = _one_sample_behind(run, test, label, other)
        if found and found.fid not in [each.fid for each in culprits]:
            culprits.append(found)
    # A wrong sample also teaches the model to take the other class for its own.
    blamed = [{each.label, each.looks_like} for each in culprits]
    pairs = [pair for pair in pairs if set(pair) not in blamed]

    advice = [_about_samples(suspects, names, SUSPECT)] if suspects else []
    if missed := culprits[len(suspects) :]:
        advice.append(_about_samples(missed, names, MISSED))
    told: list[set[int]] = []
    for label, other in pairs[:MOST_TOLD]:
        if {label, other} not in told:
            told.append({label, other})
            there, back = shares[label, other], shares[other, label]
            advice.append(_about_pair(names[label], names[other], there, back, place))
    also = [
        f"{names[label]} as {names[other]} ({percent(shares[label, other], 0)})"
        for label, other in pairs
        if {label, other} not in told
    ]
    if also:
        advice.append(("Also often mapped:", f"{listed(also, MOST_LISTED)}."))
    return advice, {each.label for each in culprits}


def _suspects(run: FinishedRun) -> list[Culprit]:
    """The samples that Check training samples would flag, the clearest first."""
    samples = as_drawn(run.training)
    verdicts = check_samples(samples, run.asked.seed)
    labels = samples.labels[np.unique(samples.sample_ids, return_index=True)[1]]
    flagged = sorted(np.flatnonzero(verdicts.suspect), key=lambda at: -verdicts.evidence[at])
    return [
        Culprit(*map(int, (verdicts.sample_ids[at], labels[at], verdicts.looks_like[at])))
        for at in flagged
    ]


def _one_sample_behind(
    run: FinishedRun, test: Assessment, label: int, other: int
) -> Culprit | None:
    """It must be mostly wrong, while its class has at least two others to go by."""
    if test.indices is None:
        return None
    own = test.truth == label
    source_ids = run.training.source_ids[test.indices[own]]
    ids, owners, sizes = np.unique(source_ids, return_inverse=True, return_counts=True)
    errors = np.bincount(owners, test.predicted[own] == other)
    worst = errors.argmax()
    alone = len(ids) > 2 and errors[worst] >= max(MOST_OF_THEM * errors.sum(), sizes[worst] / 2)
    return Culprit(int(ids[worst]), label, other) if alone else None


def _about_samples(culprits: list[Culprit], names: list[str], words: Wording) -> Advice:
    told = [
        f"FID {fid} is {names[label]} but {words.verb} {names[other]}"
        for fid, label, other in culprits
    ]
    finding = words.of_one if len(told) == 1 else f"{len(told):,} {words.of_several}"
    return finding, f"{listed(told, MOST_LISTED)}. {words.remedy}"


def _about_pair(name: str, other: str, there: float, back: float, place: str) -> Advice:
    figures = (
        f"{percent(there, 0)} of {name} is taken for {other} {place}, and {percent(back, 0)} the "
        "other way."
    )
    if back >= OFTEN and (there + back) / 2 >= INSEPARABLE:
        return (
            f"{name} and {other} cannot be told apart.",
            f"{figures} Add samples of both, or merge the two.",
        )
    return (
        f"{name} is often mapped as {other}.",
        f"{figures} Add samples of {name} where it looks most like {other}.",
    )
