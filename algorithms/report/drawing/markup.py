"""HTML and SVG in which text cannot turn into markup."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable

# XML has no way to write these, so a stand-alone figure that held one would not open.
CONTROL_CHARACTERS = "[\x00-\x08\x0b\x0c\x0e-\x1f]"


class Markup(str):
    """Finished markup. Anything else that enters an element is escaped."""


def escaped(content: object) -> Markup:
    if isinstance(content, Markup):
        return content
    return Markup(html.escape(re.sub(CONTROL_CHARACTERS, " ", str(content))))


def joined(children: Iterable[object]) -> Markup:
    """The children one after another, without those that are None."""
    return Markup("".join(escaped(child) for child in children if child is not None))


def tag(name: str, /, *children: object, **attributes: object) -> Markup:
    """An element. Write `class_` for class and `font_size` for font-size; None is left out."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_attribute(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    end = "" if name == "meta" else f"</{name}>"
    return Markup(f"<{name}{written}>{joined(children)}{end}")


def _attribute(value: object) -> str:
    return escaped(f"{round(value, 2):g}" if isinstance(value, float) else str(value))
