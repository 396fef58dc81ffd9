"""The choices left to `auto`, made on held-out pixels."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .options import Options
from .recipe import Recipe, recipes
from .smoothing import LIGHT, OFF, STRONG
from .trials import DISTANT, NEAR, Candidate, Trials

# Losses are compared as ratios, and one on new ground counts twice: a gain near the samples is
# taken only where it costs little there.
VIEW_WEIGHTS = {NEAR: 1 / 3, DISTANT: 2 / 3}
# Losses below this are all as good as none.
NEGLIGIBLE = 0.01
# A later, more complex candidate must lower the loss by this share.
TIE = 0.02
SMOOTHINGS = {
    (OFF, OFF): "no smoothing",
    (OFF, LIGHT): "light smoothing of the scores",
    (OFF, STRONG): "strong smoothing of the scores",
    (STRONG, LIGHT): "smoothing of the features and the scores",
}


class Choice(NamedTuple):
    candidate: Candidate
    reasons: tuple[str, ...] = ()


def choose(trials: Trials, options: Options) -> Choice:
    """The candidate that obeys the options and does best on held-out pixels."""
    plain = _per_pixel(trials, options, smoothed=False)
    if options.spatial == "smooth":
        plain = [candidate._replace(scores=LIGHT) for candidate in plain]
    if len(plain) == 1 and options.spatial in ("none", "echo"):
        return Choice(plain[0])
    if not (trials.folds(NEAR) and trials.folds(DISTANT)):
        reason = f"Too few samples to hold any out, so the model is {plain[0].recipe.name}."
        return Choice(plain[0], (reason,))

    tried = _with_stand_ins([candidate._replace(scores=OFF) for candidate in plain])
    best = _best(trials, list(tried))
    reasons = [_classifier_reason(trials, best, tried)] if len(tried) > 1 else []
    if options.spatial in ("auto", "smooth"):
        smoothed = _per_pixel(trials, options, smoothed=True)
        rivals = _with_stand_ins([each for each in smoothed if each.priors == best.priors])
        tried |= rivals
        ways = [
            *([best] if options.spatial == "auto" else []),
            best._replace(scores=LIGHT),
            best._replace(scores=STRONG),
            _best(trials, list(rivals))._replace(scores=LIGHT),
        ]
        best = _best(trials, ways)
        if best.features != OFF:
            reasons = [_classifier_reason(trials, best._replace(scores=OFF), rivals)]
        reasons.append(_smoothing_reason(trials, best, ways))
    return Choice(best._replace(recipe=tried[best._replace(scores=OFF)]), tuple(reasons))


def stand_in(recipe: Recipe) -> Recipe:
    """A recipe that is quick to fit many times and cannot fail, to be tried in its place."""
    options = recipe.options
    extract = "da" if options.extract in ("dbfe", "nwfe", "select") else options.extract
    covariance = "auto" if options.covariance in ("sample", "looc") else options.covariance
    quick = replace(options, extract=extract, covariance=covariance, subclasses=False)
    return replace(recipe, options=quick)


def _per_pixel(trials: Trials, options: Options, smoothed: bool) -> list[Candidate]:
    if options.priors != "auto":
        priors: tuple[str, ...] = (options.priors,)
    elif not options.leaves_priors_open or trials.samples.is_balanced:
        priors = ("equal",)
    else:
        priors = ("equal", "training")
    return [
        Candidate(recipe, each, STRONG if smoothed else OFF)
        for recipe in recipes(options, smoothed)
        for each in priors
    ]


def _with_stand_ins(candidates: list[Candidate]) -> dict[Candidate, Recipe]:
    """Each candidate as it is tried, with the recipe that it stands for."""
    return {each._replace(recipe=stand_in(each.recipe)): each.recipe for each in candidates}


def _best(trials: Trials, candidates: list[Candidate]) -> Candidate:
    def cost(candidate: Candidate) -> float:
        return sum(
            weight * np.log(trials.outcome(candidate, view).loss + NEGLIGIBLE)
            for view, weight in VIEW_WEIGHTS.items()
        )

    best = candidates[0]
    for rival in candidates[1:]:
        if cost(rival) < cost(best) - TIE:
            best = rival
    return best


def _classifier_reason(trials: Trials, best: Candidate, tried: dict[Candidate, Recipe]) -> str:
    rivals = {each.recipe.name: each for each in tried if each.priors == best.priors}
    return _reason(trials, f"{best.recipe.name} and {best.priors} priors", rivals)


def _smoothing_reason(trials: Trials, best: Candidate, ways: list[Candidate]) -> str:
    rivals = {SMOOTHINGS[each.features, each.scores]: each for each in ways}
    return _reason(trials, SMOOTHINGS[best.features, best.scores], rivals)


def _reason(trials: Trials, chosen: str, rivals: dict[str, Candidate]) -> str:
    scores = "; ".join(
        f"{name} {trials.outcome(each, NEAR).accuracy:.0%} and "
        f"{trials.outcome(each, DISTANT).accuracy:.0%}"
        for name, each in rivals.items()
    )
    return f"Chose {chosen}. In trials, near the samples and on new ground: {scores}."
