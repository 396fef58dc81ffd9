"""The style and form of suggested places, which must be easy to find and quick to label."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from qgis.core import (
    QgsCentroidFillSymbolLayer,
    QgsExpression,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsMarkerLineSymbolLayer,
    QgsMarkerSymbol,
    QgsRuleBasedRenderer,
    QgsSymbol,
    QgsVectorLayer,
)

from ....core.descriptions import MapClass
from ..samples.class_choice import offer_classes
from ..samples.label_values import Label
from ..samples.outlines import LINE, POINT

RULES = (("To label", "IS NULL", "#ffe600"), ("Labelled", "IS NOT NULL", "#ffffff"))


def style_suggestions(
    class_field: str, legend: Mapping[Label, MapClass], others: Sequence[str], layer: QgsVectorLayer
) -> None:
    """Offer the classes in a list. `others` name the fields of rank, likely class and reason."""
    values = {
        each.name: each.name if isinstance(label, str) else str(label)
        for label, each in legend.items()
    }
    offer_classes(layer, class_field, values)
    rank, _, reason = map(QgsExpression.quotedColumnRef, others)
    layer.setDisplayExpression(f"lpad({rank}, 3, ' ') || '. ' || {reason}")
    layer.setRenderer(_renderer(layer.geometryType(), class_field))


def _renderer(kind: int, class_field: str) -> QgsRuleBasedRenderer:
    root, field = QgsRuleBasedRenderer.Rule(None), QgsExpression.quotedColumnRef(class_field)
    for label, test, colour in RULES:
        symbol = _ringed(kind, colour)
        root.appendChild(
            QgsRuleBasedRenderer.Rule(symbol, filterExp=f"{field} {test}", label=label)
        )
    return QgsRuleBasedRenderer(root)


def _ringed(kind: int, colour: str) -> QgsSymbol:
    """A ring edged in black, which shows one pixel at any scale, on any ground, and hides none."""
    hollow = {"color": "0,0,0,0", "size": "6"}
    ring = QgsMarkerSymbol.createSimple(hollow | {"outline_color": "black", "outline_width": "1"})
    inner = QgsMarkerSymbol.createSimple(hollow | {"outline_color": colour, "outline_width": "0.5"})
    ring.appendSymbolLayer(inner.symbolLayer(0).clone())
    if kind == POINT:
        return ring
    if kind == LINE:
        symbol = QgsLineSymbol.createSimple({"color": colour})
        holder = QgsMarkerLineSymbolLayer.create({"placement": "centralpoint"})
    else:
        symbol = QgsFillSymbol.createSimple({"style": "no", "outline_color": colour})
        holder = QgsCentroidFillSymbolLayer()
    holder.setSubSymbol(ring)
    symbol.appendSymbolLayer(holder)
    return symbol
