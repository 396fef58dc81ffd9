"""The confusion matrix as a picture."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .markup import Markup, joined, tag
from .svg import FAINT, FONT_SIZE, GRID, INK, WIDTH, box, canvas, channels, label, rule, text_width

RIGHT_COLOUR, WRONG_COLOUR = "#08519c", "#c2410c"
NAME_ROOM = 190
MANY_COLUMNS = 24
SMALLEST_PRINT = 6
TOTAL = "Total"


def confusion_heat_map(
    counts: np.ndarray, row_names: Sequence[str], column_names: Sequence[str]
) -> Markup:
    """Counts of (mapped, reference) classes, shaded by their share of the reference class.

    A last row and column hold the totals.
    """
    row_names, column_names = [*row_names, TOTAL], [*column_names, TOTAL]
    n_rows, n_columns = len(row_names), len(column_names)
    size, slant = (float(FONT_SIZE), 50) if n_columns <= MANY_COLUMNS else (9.0, 90)
    left = 30 + min(max(text_width(name, size) for name in row_names), NAME_ROOM)
    longest = min(max(text_width(name, size) for name in column_names), NAME_ROOM)
    upright = longest + 10 <= min((WIDTH - left) / n_columns, 130)
    overhang = 2 if upright else 2 + np.cos(np.radians(slant)) * longest
    width = min((WIDTH - left - overhang) / n_columns, max(longest + 10, 80) if upright else 60)
    height, size = min(width, 36), min(size, width)
    top = 44 if upright else 36 + np.sin(np.radians(slant)) * longest
    xs, ys = left + width * np.arange(n_columns + 1), top + height * np.arange(n_rows + 1)

    parts = [
        label("Reference class", xs.mean(), 10, "middle", size=13, fill=FAINT),
        label("Mapped as", 9, ys.mean(), "middle", size=13, turn=-90, fill=FAINT),
        *(rule(x, top, x, ys[-1]) for x in xs),
        *(rule(left, y, xs[-1], y) for y in ys.tolist()),
    ]
    for name, y in zip(row_names, ys + height / 2):
        parts.append(label(name, left - 6, y, "end", room=NAME_ROOM, size=size))
    anchor, turn = ("middle", 0) if upright else ("start", -slant)
    for name, x in zip(column_names, xs + width / 2):
        parts.append(label(name, x, top - 9, anchor, room=NAME_ROOM, size=size, turn=turn))
    for row, column in zip(*np.nonzero(counts)):
        count, share = counts[row, column], counts[row, column] / counts[:, column].sum()
        hint = f"{column_names[column]} mapped as {row_names[row]}: {count:,} ({share:.1%})"
        area = (xs[column], ys[row], width, height)
        parts.append(tag("g", tag("title", hint), _cell(area, count, share, row == column)))
    totals = [
        *((row, -1, f"Mapped as {row_names[row]}", n) for row, n in enumerate(counts.sum(axis=1))),
        *((-1, at, f"Reference {column_names[at]}", n) for at, n in enumerate(counts.sum(axis=0))),
        (-1, -1, TOTAL, counts.sum()),
    ]
    for row, column, name, count in totals:
        area = (xs[:-1][column], ys[:-1][row], width, height)
        parts.append(tag("g", tag("title", f"{name}: {count:,}"), _box(area, count, GRID, INK)))
    return canvas("Confusion matrix", ys[-1] + 4, *parts)


def _cell(area: tuple[float, float, float, float], count: int, share: float, right: bool) -> Markup:
    depth = 0.06 + 0.94 * share**0.7  # rare errors still show
    full = channels(RIGHT_COLOUR if right else WRONG_COLOUR)
    shade = "#" + bytes(round(255 - depth * (255 - part)) for part in full).hex()
    return _box(area, count, shade, "#fff" if depth > 0.62 else INK)


def _box(area: tuple[float, float, float, float], count: int, shade: str, ink: str) -> Markup:
    """A shaded cell, with its count where that can be read."""
    x, y, width, height = area
    size = min((width - 3) / text_width(str(count), 1), 0.75 * height, FONT_SIZE)
    text = label(str(count), x + width / 2, y + height / 2, "middle", size=size, fill=ink)
    return joined([box(*area, fill=shade, stroke="#fff"), text if size >= SMALLEST_PRINT else None])
