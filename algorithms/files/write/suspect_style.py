"""The styles of judged training samples, in which the worst stand out."""

from __future__ import annotations

from collections.abc import Sequence

from qgis.core import (
    QgsFillSymbol,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsRuleBasedRenderer,
    QgsSymbol,
    QgsWkbTypes,
)

# Label, filter, colour and line width in millimetres, which shows a tiny plot at any scale.
RULES = (
    ("Suspect", '"suspect"', "227,26,28", 1.4),
    ("Confused with a similar class", 'NOT "suspect" AND "agreement" < 0.5', "255,191,0", 0.4),
    ("Agrees", '"agreement" >= 0.5', "31,120,180", 0.25),
    ("Not judged", '"agreement" IS NULL', "140,140,140", 0.25),
)
ERROR_RULES = (
    ("Mostly wrong", '"agreement" < 0.5', "227,26,28", 1.4),
    ("Partly wrong", '"agreement" >= 0.5 AND "agreement" < 0.9', "255,191,0", 0.4),
    ("Right", '"agreement" >= 0.9', "31,120,180", 0.25),
    ("Not tested", '"agreement" IS NULL', "140,140,140", 0.25),
)


def suspect_renderer(
    wkb_type: int, rules: Sequence[tuple[str, str, str, float]] = RULES
) -> QgsRuleBasedRenderer:
    root = QgsRuleBasedRenderer.Rule(None)
    for place, (label, condition, colour, width) in enumerate(rules):
        symbol = _symbol(wkb_type, colour, width)
        if place == 0:  # on top, and edged in white since false-colour vegetation is red too
            halo = _symbol(wkb_type, "255,255,255", width + 0.9)
            symbol.insertSymbolLayer(0, halo.symbolLayer(0).clone())
            for order, part in enumerate(symbol.symbolLayers(), 1):
                part.setRenderingPass(order)
        root.appendChild(QgsRuleBasedRenderer.Rule(symbol, filterExp=condition, label=label))
    return QgsRuleBasedRenderer(root)


def _symbol(wkb_type: int, colour: str, width: float) -> QgsSymbol:
    kind = QgsWkbTypes.geometryType(wkb_type)
    if kind == QgsWkbTypes.GeometryType.PointGeometry:
        size = str(1.5 + 2 * width)
        return QgsMarkerSymbol.createSimple(
            {"color": colour, "size": size, "outline_color": "white"}
        )
    if kind == QgsWkbTypes.GeometryType.LineGeometry:
        return QgsLineSymbol.createSimple({"color": colour, "width": str(width + 0.2)})
    # The image shows through, since that is what decides.
    return QgsFillSymbol.createSimple(
        {"color": f"{colour},40", "outline_color": colour, "outline_width": str(width)}
    )
