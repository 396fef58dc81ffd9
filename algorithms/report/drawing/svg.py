"""What all figures share: the canvas, labels that fit, and the legend."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from .markup import Markup, joined, tag

WIDTH = 800
FONT_SIZE = 12
INK, FAINT, GRID = "#1d2329", "#56616b", "#e4e8eb"
# The first seven stay apart under colour blindness (Okabe and Ito).
PALETTE = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"),
    *("#7f7f7f", "#7b3294", "#8c510a"),
)
LEGEND_LINE = 19


class Key(NamedTuple):
    """An entry of a legend. `mark` is drawn in a box 20 wide, about the line y = 0."""

    name: str
    mark: Markup


def canvas(title: str, height: float, *children: Markup | None) -> Markup:
    """A complete figure, valid inside a page and as a file of its own."""
    return tag(
        "svg",
        tag("rect", width="100%", height="100%", fill="#fff"),
        *children,
        xmlns="http://www.w3.org/2000/svg",
        width=WIDTH,
        height=round(height),
        viewBox=f"0 0 {WIDTH} {round(height)}",
        role="img",
        aria_label=title,
        font_family="Helvetica, Arial, sans-serif",
        font_size=FONT_SIZE,
        fill=INK,
    )


def text_width(text: str, size: float = FONT_SIZE) -> float:
    """A generous estimate, since the reader's fonts are unknown."""
    return size * sum(map(_character_width, text))


def _character_width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF" or character in "MWmw<>&@%+=…":
        return 1.0
    if character in " .,:;-()fijlrt":
        return 0.38
    return 0.64 if character.isascii() and not character.isupper() else 0.74


def shortened(text: str, room: float, size: float = FONT_SIZE) -> str:
    """The text, less its middle if need be: long class names often differ only at the end."""
    if text_width(text, size) <= room:
        return text
    cuts = (
        f"{text[: kept - kept // 3]}…{text[len(text) - kept // 3 :]}"
        for kept in range(min(len(text), int(3 * room / size)), 0, -1)
    )
    return next((cut for cut in cuts if text_width(cut, size) <= room), "…")


def label(
    text: str,
    x: float,
    y: float,
    anchor: str = "start",
    *,
    room: float = WIDTH,
    size: float = FONT_SIZE,
    turn: int = 0,
    **style: object,
) -> Markup:
    """Text centred on height `y`. If it is cut to fit `room`, hovering shows all of it."""
    shown = shortened(text, room, size)
    return tag(
        "text",
        shown,
        None if shown == text else tag("title", text),
        x=float(x),
        y=float(y + 0.35 * size),
        text_anchor=None if anchor == "start" else anchor,
        font_size=None if size == FONT_SIZE else float(size),
        transform=f"rotate({turn} {x:.1f} {y:.1f})" if turn else None,
        **style,
    )


def rule(x1: float, y1: float, x2: float, y2: float, colour: str = GRID) -> Markup:
    return tag("path", d=f"M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}", stroke=colour)


def box(
    x: float, y: float, width: float, height: float, *content: object, **style: object
) -> Markup:
    x, y, width, height = map(float, (x, y, width, height))
    return tag("rect", *content, x=x, y=y, width=width, height=height, **style)


def legend(keys: Sequence[Key], left: float, top: float) -> tuple[Markup, float]:
    """Keys in as many columns as fit to the right of `left`, and the height that they take."""
    if not keys:
        return Markup(), 0
    space = WIDTH - left
    widest = max(text_width(key.name) for key in keys) + 44
    column_width = min(widest, space / 2 if space > WIDTH / 2 else space)
    n_rows = -(-len(keys) // int(space // column_width))
    entries = []
    for place, (name, mark) in enumerate(keys):
        column, row = divmod(place, n_rows)
        corner = f"translate({left + column * column_width:.1f} {top + (row + 0.5) * LEGEND_LINE})"
        entries.append(tag("g", mark, label(name, 25, 0, room=column_width - 30), transform=corner))
    return joined(entries), n_rows * LEGEND_LINE


def channels(colour: str) -> tuple[int, ...]:
    """Red, green and blue of "#rrggbb"."""
    return tuple(bytes.fromhex(colour[1:7]))


def on_white(colour: str) -> str:
    """The colour, darkened if a thin line of it would be lost on paper."""
    red, green, blue = channels(colour)
    darkening = min(185 / max(0.3 * red + 0.59 * green + 0.11 * blue, 1), 1)
    return "#" + bytes(round(part * darkening) for part in (red, green, blue)).hex()
