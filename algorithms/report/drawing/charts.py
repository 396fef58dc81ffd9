"""Line, scatter and bar charts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .axes import Axis, frame, horizontal_scale
from .markup import Markup, joined, tag
from .svg import INK, PALETTE, WIDTH, Key, box, canvas, label, legend, on_white, rule, text_width

LEFT, RIGHT, TOP, BELOW = 70, WIDTH - 20, 10, 46
BAR_LINE = 21
SHADE = "#eef1f4"
# Outlines about a point: disc, square, triangle, diamond, inverted triangle. They tell series
# apart in grey print, and where a map has more classes than the eye has colours.
SHAPES = (
    "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
    "m-2.6-2.6h5.2v5.2h-5.2z",
    "m0-3.8 3.5 6.3h-7z",
    "m0-3.8 3.6 3.8-3.6 3.8-3.6-3.8z",
    "m0 3.8 3.5-6.3h-7z",
)


class Series(NamedTuple):
    """Points of one colour. NaN breaks a line; a series with no name is not in the legend."""

    name: str
    x: np.ndarray | Sequence[float]
    y: np.ndarray | Sequence[float]
    colour: str = ""
    dashed: bool = False


def line_chart(
    series: Sequence[Series],
    x_label: str,
    y_label: str,
    y_range: tuple[float, float] | None = None,
    markers: bool = False,
    log_y: bool = False,
    height: int = 340,
    shaded: Sequence[tuple[float, float]] = (),
) -> Markup:
    """`shaded` gives ranges of x to set on a grey ground."""
    y_axis = Axis.around(np.hstack([one.y for one in series]), height - BELOW, TOP, log_y)
    if y_range:
        y_axis = Axis(*y_range, height - BELOW, TOP, log_y)
    return _plot(series, y_axis, x_label, y_label, lines=True, markers=markers, shaded=shaded)


def scatter(series: Sequence[Series], x_label: str, y_label: str, height: int = 440) -> Markup:
    y_axis = Axis.around(np.hstack([one.y for one in series]), height - BELOW, TOP)
    return _plot(series, y_axis, x_label, y_label, lines=False, markers=True)


def bars(
    names: Sequence[str],
    values: np.ndarray | Sequence[float],
    x_label: str,
    colours: Sequence[str] | None = None,
    errors: np.ndarray | Sequence[float] | None = None,
    texts: Sequence[str] | None = None,
) -> Markup:
    """A bar for each value of at least 0, with whiskers of half-width `errors` and a text."""
    texts = texts or [f"{value:,.4g}" for value in values]
    lengths = np.nan_to_num(np.asarray(values, float))
    spreads = np.nan_to_num(np.zeros(len(names)) if errors is None else np.asarray(errors, float))
    left = min(max(map(text_width, names)), 280) + 10
    right = RIGHT - max(map(text_width, texts))
    axis = Axis.around(np.append(lengths + spreads, 0), left, right)
    lows, ends, highs = axis(np.maximum([lengths - spreads, lengths, lengths + spreads], 0))
    bottom = TOP + BAR_LINE * len(names)
    parts = [horizontal_scale(axis, TOP, bottom, x_label)]
    for row, colour in enumerate(colours or [PALETTE[0]] * len(names)):
        y = TOP + BAR_LINE * (row + 0.5)
        parts += [
            label(names[row], left - 6, y, "end", room=left - 9),
            box(left, y - 7, ends[row] - left, 14, fill=colour, stroke=on_white(colour)),
            label(texts[row], highs[row] + 6, y),
        ]
        if spreads[row]:
            parts += [rule(x, y - 4, x, y + 4, INK) for x in (lows[row], highs[row])]
            parts.append(rule(lows[row], y, highs[row], y, INK))
    return canvas(x_label, bottom + BELOW, *parts)


def _plot(
    series: Sequence[Series],
    y: Axis,
    x_label: str,
    y_label: str,
    lines: bool,
    markers: bool,
    shaded: Sequence[tuple[float, float]] = (),
) -> Markup:
    x = Axis.around(np.hstack([one.x for one in series]), LEFT, RIGHT)
    spans = x(np.reshape(shaded, (-1, 2)))
    parts = [box(left, y.end, right - left, y.start - y.end, fill=SHADE) for left, right in spans]
    parts.append(frame(x, y, x_label, y_label))
    keys = []
    for place, one in enumerate(series):
        colour = on_white(one.colour or PALETTE[place % len(PALETTE)])
        points = np.column_stack([x(np.asarray(one.x, float)), y(np.asarray(one.y, float))])
        drawn, sample = [], []
        if lines:
            drawn.append(_line(points, colour, one.dashed))
            sample.append(_line(np.array([[1, 0], [19, 0]]), colour, one.dashed))
        if markers:
            drawn.append(_marks(points, colour, place))
            sample.append(_marks(np.array([[10, 0]]), colour, place))
        parts.append(tag("g", tag("title", one.name), *drawn, opacity=None if lines else 0.8))
        keys.append(Key(one.name, joined(sample)))
    key, key_height = legend([key for key in keys if key.name], LEFT, y.start + BELOW + 2)
    return canvas(f"{y_label} against {x_label}", y.start + BELOW + key_height + 4, *parts, key)


def _line(points: np.ndarray, colour: str, dashed: bool) -> Markup:
    shown = np.isfinite(points).all(axis=1)
    continues = np.append(False, shown[:-1])
    # "h0" with a round cap makes a dot of a point that has no neighbour.
    steps = (
        f"L{x:.1f} {y:.1f}" if joins else f"M{x:.1f} {y:.1f}h0"
        for (x, y), joins in zip(points[shown], continues[shown])
    )
    return tag(
        "path",
        d="".join(steps),
        fill="none",
        stroke=colour,
        stroke_width=1.6,
        stroke_linecap="round",
        stroke_linejoin="round",
        stroke_dasharray="5 4" if dashed else None,
    )


def _marks(points: np.ndarray, colour: str, place: int) -> Markup:
    shape = SHAPES[place % len(SHAPES)]
    outlines = (f"M{x:.1f} {y:.1f}{shape}" for x, y in points[np.isfinite(points).all(axis=1)])
    return tag("path", d="".join(outlines), fill=colour)
