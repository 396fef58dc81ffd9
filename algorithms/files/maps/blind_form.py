"""The form of reference points, in which the class is chosen without seeing the map's."""

from __future__ import annotations

from collections.abc import Sequence

from qgis.core import QgsEditorWidgetSetup, QgsVectorLayer

from ....core.descriptions import MapClass
from ..samples.class_choice import offer_classes
from ..samples.label_values import label_of
from .references import MAP_CLASS_FIELD, NUMBER_FIELD, REFERENCE_FIELD, STRATUM_FIELD

HIDDEN = (STRATUM_FIELD, MAP_CLASS_FIELD)
OTHER = "Not in the legend"


def blind_form(classes: Sequence[MapClass], layer: QgsVectorLayer) -> None:
    """Hide what the map says in the layer's form and table, and offer `classes` in a list."""
    fields = layer.fields()
    values = {
        each.name: each.name if isinstance(label_of(each.name), str) else str(each.value)
        for each in classes
    }
    offer_classes(layer, REFERENCE_FIELD, values | {OTHER: OTHER})
    for name in HIDDEN:
        layer.setEditorWidgetSetup(fields.lookupField(name), QgsEditorWidgetSetup("Hidden", {}))
    table = layer.attributeTableConfig()
    table.update(fields)
    for index, column in enumerate(table.columns()):
        if column.name in HIDDEN:
            table.setColumnHidden(index, True)
    layer.setAttributeTableConfig(table)
    layer.setDisplayExpression(f'"{NUMBER_FIELD}"')
