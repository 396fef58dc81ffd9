"""The .qml files that make outputs open styled."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement  # nosec B405: only written

from ....core.descriptions import MapClass

# Evenly spaced stops of the viridis colour map (van der Walt and Smith, CC0).
RAMP = ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")


def style_classes(raster: Path, classes: Iterable[MapClass]) -> None:
    renderer = _element(None, "rasterrenderer", type="paletted", band=1, opacity=1)
    palette = _element(renderer, "colorPalette")
    for entry in classes:
        _element(
            palette, "paletteEntry", value=entry.value, label=entry.name, color=entry.colour,
            alpha=255,
        )  # fmt: skip
    _save(raster, renderer)


def style_probability(raster: Path) -> None:
    """The first band, on a ramp from 0 to 1."""
    renderer = _element(
        None, "rasterrenderer", type="singlebandpseudocolor", band=1, opacity=1,
        classificationMin=0, classificationMax=1,
    )  # fmt: skip
    shader = _element(
        _element(renderer, "rastershader"), "colorrampshader", colorRampType="INTERPOLATED",
        minimumValue=0, maximumValue=1,
    )  # fmt: skip
    for index, colour in enumerate(RAMP):
        value = index / (len(RAMP) - 1)
        _element(shader, "item", value=value, label=value, color=colour, alpha=255)
    _save(raster, renderer)


def style_composite(raster: Path, stretches: Sequence[tuple[int, float, float]]) -> None:
    """Show one band as grey, or three as red, green and blue: (number, darkest, brightest)."""
    grey = len(stretches) == 1
    kind = "singlebandgray" if grey else "multibandcolor"
    renderer = _element(None, "rasterrenderer", type=kind, opacity=1)
    for channel, (number, low, high) in zip(
        ["gray"] if grey else ["red", "green", "blue"], stretches
    ):
        renderer.set(f"{channel}Band", str(number))
        contrast = _element(
            renderer, "contrastEnhancement" if grey else f"{channel}ContrastEnhancement"
        )
        _element(contrast, "minValue").text = str(low)
        _element(contrast, "maxValue").text = str(high)
        _element(contrast, "algorithm").text = "StretchToMinimumMaximum"
    _save(raster, renderer)


def _element(parent: Element | None, tag: str, **attributes: object) -> Element:
    texts = {name: _printable(str(value)) for name, value in attributes.items()}
    return Element(tag, texts) if parent is None else SubElement(parent, tag, texts)


def _printable(text: str) -> str:
    """XML has no way to write control characters."""
    return "".join(" " if letter < " " else letter for letter in text)


def _save(raster: Path, renderer: Element) -> None:
    root = _element(None, "qgis", version="3.22.0", styleCategories="Symbology")
    _element(root, "pipe").append(renderer)
    ElementTree(root).write(raster.with_suffix(".qml"), encoding="utf-8", xml_declaration=True)
