"""Dividing labelled samples between training and validation."""

from __future__ import annotations

import numpy as np


def hold_out(labels: np.ndarray, groups: np.ndarray, share: float, seed: int) -> np.ndarray:
    """(samples,) which go to validation: about `share` of each class's groups, taken whole.

    Every class keeps a group for training, and gives one to validation where it can.

    labels, groups : (samples,) indices that run from 0 without gaps.
    """
    holds = np.zeros((groups.max() + 1, labels.max() + 1), bool)
    holds[groups, labels] = True
    order = np.random.default_rng(seed).permutation(len(holds))
    # A group of several classes is drawn along with the one that has fewest groups.
    by_rarity = np.argsort(holds.sum(axis=0), kind="stable")
    drawn_with = holds[:, by_rarity].argmax(axis=1)
    held = np.zeros(len(holds), bool)
    for label in np.unique(drawn_with):
        own = order[drawn_with[order] == label]
        wanted = max(round(share * len(own)), 1)
        held[own[: min(wanted, len(own) - 1)]] = True
    for label in by_rarity:
        _put_on_both_sides(held, holds, order[holds[order, label]])
    return held[groups]


def _put_on_both_sides(held: np.ndarray, holds: np.ndarray, own: np.ndarray) -> None:
    """If a class's `own` groups are all on one side, move one that the others can spare.

    held : (groups,) which are in validation. It is changed in place.
    holds : (groups, classes) whether the group has a sample of the class.
    """
    in_validation = held[own[0]]
    if (held[own] != in_validation).any():
        return
    down_to_one = holds[held == in_validation].sum(axis=0) == 1
    # For each group, the classes that its move would leave with none on this side.
    losses = holds[own][:, down_to_one].sum(axis=1)
    # Training comes first: a group leaves validation even at another class's cost.
    if in_validation or losses.min() == 0:
        held[own[losses.argmin()]] = not in_validation
