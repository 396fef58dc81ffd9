"""The default style that we keep beside a layer in its database."""

from __future__ import annotations

from qgis.core import QgsVectorLayer

STYLE_NAME = "hyperpursuit"


def own_styles(layer: QgsVectorLayer) -> list[str]:
    """The ids of the styles that we have saved for this layer."""
    n_own, ids, names, *_ = layer.listStylesInDatabase()
    return [each for each, name in zip(ids[: max(n_own, 0)], names) if name == STYLE_NAME]


def save_style(layer: QgsVectorLayer) -> str:
    """Make the layer's present style its default. Gives the error, if any."""
    # Saving over a style of the same name would open a dialog, even with no one to answer.
    for style_id in own_styles(layer):
        layer.deleteStyleFromDatabase(style_id)
    # Where there is a V2, the first version warns on the console.
    if hasattr(layer, "saveStyleToDatabaseV2"):
        return layer.saveStyleToDatabaseV2(STYLE_NAME, "", True, "")[1]
    return layer.saveStyleToDatabase(STYLE_NAME, "", True, "")
