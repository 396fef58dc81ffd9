"""One or two sentences on what to do next, so that the panel needs no manual."""

from __future__ import annotations

from html import escape

from ..algorithms.labelling.sample_layer import SampleClass
from ..algorithms.labelling.session import Session
from .drawing import Drawing


def next_step(session: Session, drawing: Drawing, chosen: SampleClass | None) -> str:
    """As HTML."""
    name = f"<b>{escape(chosen.name)}</b>" if chosen else ""
    if pending := drawing.proposals.pending:
        keep = f"<b>Enter</b> keeps it as {name}." if chosen else "Choose its class, or add one."
        if pending.reason:
            how = "Press the <b>number</b> of the ringed pixel's class, or <b>N</b> to skip it."
            if chosen:
                how = f"{keep} Or press its class's <b>number</b>, or <b>N</b> to skip."
            return f"{escape(pending.reason)} {how}"
        size = f"{pending.n_pixels:,} pixel{'s' * (pending.n_pixels != 1)}"
        return f"{size}. {keep} <b>-</b> and <b>+</b> change its size, and <b>Esc</b> drops it."
    if session.image_layer is None:
        return "Add an <b>image</b> to the project, and choose it below. Or try the sample image."
    if session.problem:
        return escape(session.problem)
    if session.samples is None:
        return (
            "Press <b>New</b> to make a layer for your samples, or choose one and its class field."
        )
    if drawing.proposals.searching:
        return "Looking for the places that would teach the most…"
    if not (classes := session.classes):
        return "Type the name of your first <b>class</b>, such as Water, and press Enter."
    if drawing.tool is drawing.erase_tool:
        return "Click a sample to erase it."
    if not chosen:
        return "Choose a class in the list, or press its <b>number</b>."
    if drawing.tool is drawing.polygon_tool:
        return f"Click the corners of some {name}. <b>Right-click</b> to finish."
    click = "Click" if drawing.tool else "Press <b>Patch</b> and click"
    if not chosen.n_samples:
        return f"{click} on some {name} in the image."
    if sum(each.n_samples > 0 for each in classes) < 2:
        return "Now add or choose another class. The map appears once two classes have samples."
    return f"{click} any {name} that the map has wrong, or press <b>Next</b> to be shown a place."


def state(session: Session) -> str:
    """A few plain words on the live map."""
    shown = session.preview.map
    if session.busy and session.image and session.samples:
        return "Updating…"
    if not session.shows_map:
        return "Live map is hidden"
    if not shown:
        return ""
    if shown.step > 1:
        return "Rough: zoom in"
    return "Dark is unsure" if session.shows_confidence else ""
