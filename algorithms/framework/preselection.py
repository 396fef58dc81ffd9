"""Which layer the dialog offers as the image."""

from __future__ import annotations

import threading

import qgis.utils
from qgis.core import QgsApplication, QgsPalettedRasterRenderer, QgsProject, QgsRasterLayer


def likeliest_image() -> str | None:
    """The id of the active layer if it has several bands, else of the topmost that has.

    Left alone, QGIS offers the active layer, and after a run that is the class map. Failing
    a layer of several bands, any that is not drawn as classes will do.
    """
    if threading.current_thread() is not threading.main_thread():  # the Modeler, as it runs
        return None
    if not QgsApplication.instance():  # a project made without one leaves a style file behind
        return None
    active = qgis.utils.iface.activeLayer() if qgis.utils.iface else None
    images = [
        layer
        for layer in (active, *QgsProject.instance().layerTreeRoot().layerOrder())
        if isinstance(layer, QgsRasterLayer)
        and layer.providerType() == "gdal"
        and not isinstance(layer.renderer(), QgsPalettedRasterRenderer)
    ]
    return min(images, key=lambda layer: layer.bandCount() == 1).id() if images else None
