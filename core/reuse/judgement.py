"""Whether an image is like the one that a model was trained on and, if not, what would make it so.

How much of an image is sea or cloud never decides. What does is whether any of its ground is like
the training image's, and whether a change of units would make far more of it so.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .. import lazy_scipy as scipy
from ..grid.survey import Survey
from .appearance import LEVELS, Appearance, Likeness

# An image has like ground if it passes any of these. They were set on a dozen public scenes, each
# against its own parts and against copies under other gains and offsets.
# - Most pixels are known. A part of the training image has over 0.9.
MOST_KNOWN = 0.8
# - Half are near to typical ones, as under a mild shift.
MOST_NEAR = 0.5
# - Some are typical.
SOME_TYPICAL = 0.03
# - A few are typical, and are a fair share of the near ones. Clear ground between clouds has
#   0.4 to 0.8 of them, and shifted ground that only grazes the balls under 0.2.
FEW_TYPICAL, TYPICAL_OF_NEAR = 0.001, 0.3

# A change that is to overrule like ground must give this variety, and this many times the image's.
FULL_VARIETY, VARIETY_GAIN = 0.4, 3
# With less variety than this, a change has only squeezed all pixels into a dark corner.
LEAST_VARIETY = 0.03
# With this much, it explains a small image.
EXPLAINED_VARIETY = 0.1
# Differences in `Likeness.distance`: one that sampling explains, and one that shows a shift.
SAME_DISTANCE, SHIFTED_DISTANCE = 0.02, 0.1
# A change is small up to this share of the values, and then harmless if this share of the pixels
# has the same class without it.
SMALL_CHANGE, SAME_CLASSES = 0.2, 0.9
# The pixels on which each change is tried.
TRIAL_PIXELS = 1500

# With only brightness to go by, an image is in other units if under this share of it is within
# this factor of the samples' range, or if its median is this many times brighter than they are.
SCALE_SHARE, SCALE_FACTOR, MEDIAN_FACTOR = 0.001, 3, 30

# Reflectance is stored as (fraction - offset) / gain.
CODINGS = {
    "fractions of 1": (1.0, 0.0),
    "percent": (1e-2, 0.0),
    "0 to 255": (1 / 255, 0.0),
    "0 to 10,000": (1e-4, 0.0),
    "0 to 10,000 plus 1,000, as Sentinel-2 has been since 2022": (1e-4, -0.1),
    "Landsat Collection 2's stored numbers": (2.75e-5, -0.2),
}
# A coding is plausible for an image if it makes this quantile of its bands this reflective.
BRIGHT_LEVEL, BRIGHT_REFLECTANCE = 0.9, (0.02, 1.5)


class Change(NamedTuple):
    """`values * gain + offset` undoes a difference, whose likely `cause` is a clause.

    is_of_units : whether it is between two of CODINGS, or one gain or one offset for all bands.
    """

    gain: np.ndarray | float
    offset: np.ndarray | float
    cause: str
    is_of_units: bool = False


class Verdict(NamedTuple):
    """What a survey of an image shows.

    is_unlike : whether the model plainly does not fit it.
    known : the share of its pixels that are like some in the training image, if that is known.
    change : what brings it nearest to the training image, if it is unlike or plainly shifted.
    known_after : that share after the change.
    order : the bands' indices in the order that would fit, if they seem to be out of order.
    """

    is_unlike: bool
    known: float | None = None
    change: Change | None = None
    known_after: float = 0.0
    order: tuple[int, ...] = ()


def judge(
    appearance: Appearance,
    seen: Survey,
    brightness: tuple[float, ...],
    predict: Callable[[np.ndarray], np.ndarray],
) -> Verdict:
    """`brightness` is the range of the training samples', and `predict` classifies spectra."""
    trial = seen.spectra[:TRIAL_PIXELS]
    before = appearance.likeness(trial)
    has_like_ground = _has_like_ground(before) or _has_like_ground(
        appearance.likeness(seen.spectra)
    )
    quantiles = np.quantile(seen.spectra, LEVELS, axis=0)
    change, after = _best_change(appearance, quantiles, trial)

    order = np.arange(trial.shape[1])
    if VARIETY_GAIN * before.variety <= 1:  # or no other order could overrule this one
        order = _likeliest_order(appearance.quantiles, quantiles)
    if (np.diff(order) < 0).any():
        reordered = appearance.likeness(trial[:, order])
        if _overrules(reordered, before) and reordered.distance < after.distance + SAME_DISTANCE:
            return Verdict(True, before.known, order=tuple(order.tolist()))

    is_unlike = not has_like_ground
    if is_unlike and seen.n_pixels <= appearance.unseen_pixels:
        # It may be a rare cover that the summary missed, so it takes a cause to refuse it.
        is_explained = after.known >= MOST_KNOWN and after.variety >= EXPLAINED_VARIETY
        (low, high), median = brightness, np.median(brightness_of(trial))
        is_unlike = is_explained or not low / MEDIAN_FACTOR <= median <= high * MEDIAN_FACTOR
    changed = trial * change.gain + change.offset
    if np.abs(changed - trial).mean() > SMALL_CHANGE * np.abs(changed).mean():
        is_unlike = bool(is_unlike or (change.is_of_units and _overrules(after, before)))
    elif is_unlike and after.known >= MOST_KNOWN:
        is_unlike = bool(np.mean(predict(trial) == predict(changed)) < SAME_CLASSES)
    shown = change if is_unlike or _is_shifted(before, after) else None
    return Verdict(is_unlike, before.known, shown, after.known)


def judge_by_brightness(seen: Survey, brightness: tuple[float, ...]) -> Verdict:
    """For a model that keeps nothing of its training image. It catches only other units."""
    (low, high), found = brightness, brightness_of(seen.spectra)
    share = np.mean((found >= low / SCALE_FACTOR) & (found <= high * SCALE_FACTOR))
    return Verdict(bool(share < SCALE_SHARE or np.median(found) > high * MEDIAN_FACTOR))


def brightness_of(spectra: np.ndarray) -> np.ndarray:
    return np.abs(spectra).mean(axis=1)


def _has_like_ground(likeness: Likeness) -> bool:
    enough = max(FEW_TYPICAL, min(TYPICAL_OF_NEAR * likeness.near, SOME_TYPICAL))
    return likeness.known >= MOST_KNOWN or likeness.near >= MOST_NEAR or likeness.typical >= enough


def _is_shifted(before: Likeness, after: Likeness) -> bool:
    """Whether a change plainly helps. It would spoil any clear ground between clouds."""
    is_partly_clear = before.known < MOST_NEAR and before.typical > before.near / 2
    return (
        not is_partly_clear
        and after.known >= max(MOST_KNOWN, before.known - SAME_DISTANCE)
        and after.variety >= max(FULL_VARIETY, before.variety)
        and after.distance < before.distance - SHIFTED_DISTANCE
    )


def _overrules(after: Likeness, before: Likeness) -> bool:
    """Whether a change shows that any likeness was chance, as of water in percent to land."""
    variety = max(FULL_VARIETY, VARIETY_GAIN * before.variety)
    return after.known >= MOST_KNOWN and after.variety >= variety


def _best_change(
    appearance: Appearance, quantiles: np.ndarray, trial: np.ndarray
) -> tuple[Change, Likeness]:
    """The change, and the likeness that it gives.

    One between two of CODINGS wins a tie: it is exact, whereas quantiles move with the cover.
    """

    def tried(change: Change) -> tuple[Change, Likeness]:
        return change, appearance.likeness(trial * change.gain + change.offset)

    matched, likeness = tried(_matching(appearance.quantiles, quantiles))
    recodings = [tried(change) for change in _recodings(appearance.quantiles, quantiles)]
    if recodings:
        recoding, after = max(recodings, key=lambda pair: pair[1].typical * pair[1].variety)
        is_as_near = after.distance <= likeness.distance + SAME_DISTANCE
        # Cloud stays far under the right change, so like ground counts as well as distance.
        is_as_like = after.typical > likeness.typical and after.variety >= likeness.variety
        if after.variety >= LEAST_VARIETY and (is_as_near or is_as_like):
            return recoding, after
    return matched, likeness


def _recodings(wanted: np.ndarray, found: np.ndarray) -> list[Change]:
    """From each coding that is plausible for the `found` quantiles to each for the `wanted`."""

    def plausible(quantiles: np.ndarray) -> list[str]:
        low, high = BRIGHT_REFLECTANCE
        bright = np.median(quantiles[LEVELS.searchsorted(BRIGHT_LEVEL)])
        return [name for name, (g, o) in CODINGS.items() if low <= bright * g + o <= high]

    changes = []
    for source in plausible(found):
        for target in (name for name in plausible(wanted) if name != source):
            (gain, offset), (wanted_gain, wanted_offset) = CODINGS[source], CODINGS[target]
            cause = f"its values are in {source}, and the training image's in {target}"
            shift = (offset - wanted_offset) / wanted_gain
            changes.append(Change(gain / wanted_gain, shift, cause, True))
    return changes


def _matching(wanted: np.ndarray, found: np.ndarray) -> Change:
    """Gives each band's (levels, bands) `found` quantiles the mean and spread of the `wanted`."""
    spreads, wanted_spreads = found.std(axis=0), wanted.std(axis=0)
    is_level = (np.ptp(found, axis=0) == 0) | (np.ptp(wanted, axis=0) == 0)
    gain = np.where(is_level, 1, wanted_spreads / np.where(is_level, 1, spreads))
    offset = wanted.mean(axis=0) - gain * found.mean(axis=0)

    # The words are for the usual band, as values = training * factor + added.
    factor, added = np.median(1 / gain), np.median(-offset / gain)
    misfit = np.abs(wanted * factor + added - found).mean(axis=0)
    if np.quantile(misfit / (spreads + 1e-30), 0.9) > 0.1:
        cause = "it is of another date, place or sensor, or was corrected in another way"
        return Change(gain, offset, cause)
    parts = [f"{factor:.3g} times"] if abs(factor - 1) > 0.01 else []
    if abs(added) > 0.05 * np.median(spreads):
        parts.append(f"{abs(added):.4g} {'above' if added > 0 else 'below'}")
    how = " and then ".join(parts) or "shifted from"
    cause = f"its values are about {how} those of the training image"
    return Change(gain, offset, cause, len(parts) == 1)


def _likeliest_order(wanted: np.ndarray, found: np.ndarray) -> np.ndarray:
    """For each wanted band, the index of the found one whose quantiles are most like its own."""
    costs = sum(np.square(mine[:, None] - theirs) for mine, theirs in zip(wanted, found))
    return scipy.optimize.linear_sum_assignment(costs)[1]
