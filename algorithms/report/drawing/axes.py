"""Scales with round ticks, and the frame of a plot."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .markup import Markup, joined
from .svg import FAINT, label, rule


@dataclass(frozen=True)
class Axis:
    """Puts the values from `low` to `high` between two places on the canvas."""

    low: float
    high: float
    start: float
    end: float
    log: bool = False
    whole: bool = False

    @classmethod
    def around(cls, values: np.ndarray, start: float, end: float, log: bool = False) -> Axis:
        """The axis that holds the values with a little room to spare, but none beyond zero."""
        values = values[np.isfinite(values) & ((values > 0) | (not log))]
        low, high = (values.min(), values.max()) if len(values) else (1.0, 1.0)
        if log:
            return cls(
                10 ** np.floor(np.log10(low)), 10 ** (np.log10(high) // 1 + 1), start, end, log
            )
        spare = 0.03 * (high - low) or 0.1 * abs(high) or 1.0
        whole = bool((values % 1 == 0).all())
        return cls(low - spare * (low != 0), high + spare, start, end, log, whole)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """Places on the canvas; not finite for values that have none."""
        with np.errstate(all="ignore"):
            at, low, high = (np.log(v) if self.log else v for v in (values, self.low, self.high))
            return np.asarray(self.start + (at - low) / (high - low) * (self.end - self.start))

    def ticks(self) -> list[tuple[float, str]]:
        """The place and text of each tick."""
        most = abs(self.end - self.start) / 45
        if self.log:
            powers = _round_steps(np.log10(self.low), np.log10(self.high), most, whole=True)
            values = 10.0**powers
        else:
            values = _round_steps(self.low, self.high, min(most, 11), self.whole)
        return [(place, f"{value + 0:,.7g}") for place, value in zip(self(values), values)]


def _round_steps(low: float, high: float, most: float, whole: bool) -> np.ndarray:
    """The multiples, between two ends, of the least of 1, 2, 5, 10... that gives few enough."""
    least = max((high - low) / most, whole)
    steps = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10])
    step = steps[steps >= least * (1 - 1e-9)][0]
    return np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) * step


def horizontal_scale(x: Axis, top: float, bottom: float, title: str) -> Markup:
    """Upright grid lines from `top` to `bottom`, with their values and a title below."""
    parts = [rule(x.start, bottom, x.end, bottom, FAINT)]
    for place, text in x.ticks():
        parts += [rule(place, top, place, bottom), label(text, place, bottom + 12, "middle")]
    return joined([*parts, label(title, (x.start + x.end) / 2, bottom + 32, "middle", size=13)])


def frame(x: Axis, y: Axis, x_title: str, y_title: str) -> Markup:
    parts = [label(y_title, 9, (y.start + y.end) / 2, "middle", size=13, turn=-90)]
    for place, text in y.ticks():
        parts += [rule(x.start, place, x.end, place), label(text, x.start - 6, place, "end")]
    side = rule(x.start, y.start, x.start, y.end, FAINT)
    return joined([*parts, horizontal_scale(x, y.end, y.start, x_title), side])
