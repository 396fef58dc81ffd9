"""The choices left to `auto`, made on held-out pixels.

Held-out scores of a few polygons are noisy, and simply taking the best does worse than never
choosing. So each choice has a safe default, which a rival must beat by more than chance.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..options import Options
from ..samples import Samples
from ..spatial.smoothing import LIGHT, STRONG
from .recipe import Candidate, recipes
from .trials import DISTANT, NEAR, Trials

# Losses are compared as ratios, and new ground counts for more: a gain near the samples is
# taken only where it costs little there.
VIEW_WEIGHTS = {NEAR: 0.4, DISTANT: 0.6}
# Losses below this are all as good as none.
NEGLIGIBLE = 0.01
# Within this ratio of losses, the simpler candidate wins.
TIE = 0.01
# The standard errors by which a rival must lead. The more seldom its kind is truly better,
# the more it takes.
OFTEN, SOMETIMES, SELDOM = 0.5, 1.0, 3.0
# Samples of up to this many pixels are as good as points.
POINT_LIKE = 30


class Rival(NamedTuple):
    name: str
    candidate: Candidate
    lead: float = 0.0
    simpler: bool = False


class Choice(NamedTuple):
    candidate: Candidate
    reasons: tuple[str, ...] = ()


def choose(trials: Trials, options: Options) -> Choice:
    """The candidate that obeys the options and that held-out pixels support."""
    open_priors = options.leaves_priors_open and not trials.samples.is_balanced
    priors = "training" if open_priors or options.priors == "training" else "equal"
    best, reasons = Candidate(recipes(options)[0], priors), []
    for rivals_of in (_recipes, *([_priors] if open_priors else []), _smoothings):
        rivals = rivals_of(best, options, trials.samples)
        if len(rivals) < 2:
            continue
        if trials.folds(NEAR) and trials.folds(DISTANT):
            winner = _contest(trials, rivals)
            reasons.append(_reason(trials, winner, rivals))
        else:
            winner = rivals[0]
            reasons.append(f"Kept the default, {winner.name}: too few samples to hold any out.")
        best = winner.candidate
    return Choice(best, tuple(reasons))


def _recipes(best: Candidate, options: Options, samples: Samples) -> list[Rival]:
    return [
        Rival(
            recipe.name,
            best._replace(recipe=recipe),
            SOMETIMES if recipe.options.extract == best.recipe.options.extract else SELDOM,
            simpler=recipe.options.extract != "kernel",
        )
        for recipe in recipes(options)
    ]


def _priors(best: Candidate, options: Options, samples: Samples) -> list[Rival]:
    return [
        Rival("priors from the training pixels", best),
        Rival("equal priors", best._replace(priors="equal"), SELDOM, simpler=True),
    ]


def _smoothings(best: Candidate, options: Options, samples: Samples) -> list[Rival]:
    if options.spatial in ("none", "echo"):
        return []
    both = Candidate(best.recipe.for_smoothed_features(), best.priors, STRONG, LIGHT)
    kernel = f" for {both.recipe.name}" if both.recipe.options.extract == "kernel" else ""
    light = Rival("light smoothing of the scores", best._replace(scores=LIGHT))
    strong = Rival("strong smoothing of the scores", best._replace(scores=STRONG), OFTEN)
    others = [Rival(f"smoothing of the features too{kernel}", both, OFTEN)]
    if options.spatial == "auto":
        others.append(Rival("no smoothing", best, SOMETIMES, simpler=True))
    if samples.pixels_per_sample <= POINT_LIKE:
        return [light, strong, *others]
    # Large polygons show that the classes come in large patches. Smoothed features would leave
    # each of them about one spectrum to learn from.
    return [rival._replace(lead=SELDOM) for rival in (strong, light, *others)]


def _contest(trials: Trials, rivals: list[Rival]) -> Rival:
    """The first, unless another leads it by enough."""
    margins = [0.0]
    for rival in rivals[1:]:
        gain, error = _gain(trials, rivals[0].candidate.stand_in(), rival.candidate.stand_in())
        margins.append(gain - rival.lead * error + (TIE if rival.simpler else -TIE))
    return rivals[int(np.argmax(margins))]


def _gain(trials: Trials, default: Candidate, rival: Candidate) -> tuple[float, float]:
    """The log of the default's loss over the rival's, and its standard error.

    Pixels of one group err together, so the groups are the independent observations.
    """
    groups = np.unique(trials.samples.group_ids, return_inverse=True)[1]
    gain, deviations = 0.0, np.zeros(groups.max() + 1)
    for view, weight in VIEW_WEIGHTS.items():
        first, second = trials.outcome(default, view), trials.outcome(rival, view)
        totals = [each.weights @ each.losses + NEGLIGIBLE for each in (first, second)]
        gain += weight * np.log(totals[0] / totals[1])
        gaps = first.losses / totals[0] - second.losses / totals[1]
        gaps = first.weights * (gaps - first.weights @ gaps)
        deviations += weight * np.bincount(groups[trials.tested(view)], gaps, len(deviations))
    return gain, float(np.linalg.norm(deviations))


def _reason(trials: Trials, winner: Rival, rivals: list[Rival]) -> str:
    def figures(rival: Rival) -> str:
        near, distant = (trials.outcome(rival.candidate.stand_in(), v) for v in (NEAR, DISTANT))
        return f"{rival.name} {near.accuracy:.0%} / {distant.accuracy:.0%}"

    why = "which did better than the default"
    if winner is rivals[0]:
        why = "the default, which nothing beat by more than chance"
    elif winner.simpler:
        why = "which is simpler than the default, and did at least as well"
    return (
        f"Chose {winner.name}, {why}. Trial scores near the samples / on new ground: "
        f"{'; '.join(map(figures, rivals))}."
    )
