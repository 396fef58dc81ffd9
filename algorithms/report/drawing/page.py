"""The page and the blocks of text that it is made of."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .markup import Markup, tag

STYLE = Markup("""
body { font: 15px/1.5 system-ui, "Segoe UI", Helvetica, Arial, sans-serif; color: #1d2329;
  background: #fff; max-width: 800px; margin: 32px auto; padding: 0 16px; counter-reset: figure;
  overflow-wrap: break-word; -webkit-print-color-adjust: exact; print-color-adjust: exact }
h1 { font-size: 1.75em; line-height: 1.2; margin: 0 0 4px }
h2 { font-size: 1.25em; margin: 1.8em 0 .6em; border-bottom: 1px solid #c9d0d6 }
h3 { font-size: 1em; margin: 1.3em 0 .3em }
h2, h3 { break-after: avoid }
p, ul { margin: .6em 0 }
li { margin: .3em 0 }
.note, figcaption { color: #56616b; font-size: .88em }
.headline { display: flex; flex-wrap: wrap; gap: 12px; margin: 16px 0 }
.headline div { flex: 1 1 150px; padding: 10px 14px; background: #f2f5f7; border-radius: 6px }
.headline div:first-child { background: #e1edf7 }
.headline b { display: block; font-size: 1.9em; line-height: 1.2 }
.headline span { display: block }
figure { margin: 16px 0; break-inside: avoid; counter-increment: figure }
figcaption::before { content: "Figure " counter(figure) ". "; font-weight: bold }
svg { display: block; max-width: 100%; height: auto; margin-bottom: 4px }
.table { overflow-x: auto; margin: 12px 0 }
table { border-collapse: collapse; min-width: 70%; font-size: .9em }
th, td { padding: 3px 8px; text-align: left; border-bottom: 1px solid #e4e8eb }
th { vertical-align: bottom; border-bottom-color: #56616b; line-height: 1.25 }
td { overflow-wrap: anywhere; min-width: 5em }
th.number, td.number { text-align: right; min-width: 0 }
th.number { max-width: 7.5em }
td.number { white-space: nowrap }
tr, pre, .headline { break-inside: avoid }
.class { display: flex }
.swatch { flex: none; width: .8em; height: .8em; margin: .35em .45em 0 0;
  box-shadow: inset 0 0 0 1px #0004; border-radius: 2px }
pre { font-size: .85em; padding: 10px 12px; background: #f2f5f7; border-radius: 6px;
  white-space: pre-wrap; overflow-wrap: anywhere }
@page { margin: 18mm }
@media print {
  body { font-size: 10pt; margin: 0; padding: 0; max-width: none }
  .table { overflow: visible }
  svg { max-height: 215mm }
}
""")


class Figure(NamedTuple):
    """A number for the head of a page, with what it measures."""

    value: str
    label: str
    remark: str = ""


def page(title: str, subtitle: str, *sections: Markup | None) -> str:
    """A whole document, to be written as UTF-8. It has no script and loads nothing."""
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("style", STYLE),
    )
    body = tag("body", tag("h1", title), note(subtitle), *sections)
    return f"<!DOCTYPE html>\n{tag('html', head, body, lang='en')}\n"


def section(title: str, *content: Markup | None) -> Markup:
    return tag("section", tag("h2", title), *content)


def paragraph(*text: object) -> Markup:
    return tag("p", *text)


def note(*text: object) -> Markup:
    """Small print."""
    return tag("p", *text, class_="note")


def bullets(items: Iterable[object]) -> Markup:
    return tag("ul", *(tag("li", item) for item in items))


def code(text: str) -> Markup:
    return tag("pre", text)


def figure(picture: Markup, caption: str) -> Markup:
    return tag("figure", picture, tag("figcaption", caption))


def headline(figures: Iterable[Figure]) -> Markup:
    """Large numbers side by side. The first is marked as the one to quote."""
    tiles = (
        tag("div", tag("b", value), tag("span", label), tag("span", remark, class_="note"))
        for value, label, remark in figures
    )
    return tag("div", *tiles, class_="headline")


def table(
    header: Sequence[object], rows: Iterable[Sequence[object]], text_columns: int = 1
) -> Markup:
    """A table whose columns after the first `text_columns` are aligned as numbers."""

    def line(name: str, cells: Sequence[object]) -> Markup:
        kinds = [None] * text_columns + ["number"] * (len(cells) - text_columns)
        return tag("tr", *(tag(name, cell, class_=kind) for cell, kind in zip(cells, kinds)))

    body = tag("tbody", *(line("td", row) for row in rows))
    return tag("div", tag("table", tag("thead", line("th", header)), body), class_="table")


def swatch(name: str, colour: str) -> Markup:
    """A class's name after a square of its colour."""
    square = tag("span", class_="swatch", style=f"background:{colour}")
    return tag("span", square, tag("bdi", name), class_="class")


def number(value: float, digits: int = 0) -> str:
    return "n/a" if math.isnan(value) else f"{value:,.{digits}f}"


def percent(share: float, digits: int = 1) -> str:
    return "n/a" if math.isnan(share) else f"{share:.{digits}%}"


def listed(names: Sequence[str], most: int = 6) -> str:
    """Names as a sentence has them: "a, b and c", or "a, b and 7 more"."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)
