"""The list from which a class is chosen in a layer's form."""

from __future__ import annotations

from collections.abc import Mapping

from qgis.core import QgsEditorWidgetSetup, QgsValueMapFieldFormatter, QgsVectorLayer


def offer_classes(layer: QgsVectorLayer, field: str, values: Mapping[str, str]) -> None:
    """`values` has what is stored for each name."""
    # Without an empty choice first, the form would show a class for an unlabelled place.
    choices = [{"": QgsValueMapFieldFormatter.NULL_VALUE}, *({n: v} for n, v in values.items())]
    drop_down = QgsEditorWidgetSetup("ValueMap", {"map": choices})
    layer.setEditorWidgetSetup(layer.fields().lookupField(field), drop_down)
