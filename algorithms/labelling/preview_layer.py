"""The one layer of the project that shows the latest map of the view."""

from __future__ import annotations

import uuid
from collections.abc import Sequence

import numpy as np
from osgeo import gdal
from qgis.core import (
    QgsColorRampShader,
    QgsDataProvider,
    QgsLayerTreeNode,
    QgsMapLayer,
    QgsPalettedRasterRenderer,
    QgsProject,
    QgsRasterLayer,
    QgsRasterRenderer,
    QgsRasterShader,
    QgsSingleBandPseudoColorRenderer,
)
from qgis.PyQt.QtCore import QObject, pyqtSignal
from qgis.PyQt.QtGui import QColor, QTransform
from qgis.PyQt.QtXml import QDomDocument, QDomElement

from ...core.model import NODATA
from ..files.gdal_calls import close, gdal_errors, returned
from ..files.write.styles import RAMP
from .sample_layer import SampleClass
from .view_map import ViewMap

NAME = "Live map (preview)"
OPACITY = 0.8
IN_MEMORY = "/vsimem/hyperpursuit-preview-"


def is_preview(layer: QgsMapLayer) -> bool:
    return layer.source().startswith(IN_MEMORY)


class PreviewLayer(QObject):
    """Its pixels are in memory, so it is kept out of a saved project.

    `switched` says that the user has shown, hidden or removed it among QGIS's layers.
    """

    switched = pyqtSignal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.layer: QgsRasterLayer | None = None
        self.map: ViewMap | None = None
        self._files: list[str] = []
        self._drawn: bool | None = None  # whether the newest file is of confidence; None if stale
        self._project = QgsProject.instance()
        self._project.writeProject.connect(self._unlist)
        self._project.writeMapLayer.connect(self._blank)
        self._project.layersWillBeRemoved.connect(self._note_removed)

    def show(self, view: ViewMap, image: QgsMapLayer, samples: QgsMapLayer) -> None:
        """Call `restyle` next."""
        self.map, self._drawn = view, None
        if self.layer is None:
            options = QgsRasterLayer.LayerOptions(False)
            options.skipCrsValidation = True
            self.layer = QgsRasterLayer(self._new_file(view, False), NAME, "gdal", options)
            self.layer.setCrs(image.crs())
            self._insert(self.layer, image, samples)

    def restyle(self, classes: Sequence[SampleClass], confidence: bool, opacity: float) -> None:
        if self.layer is None or self.map is None:
            return
        confidence = confidence and self.map.fitted.calibrated
        if self._drawn != confidence:
            crs, options = self.layer.crs(), QgsDataProvider.ProviderOptions()
            self.layer.setDataSource(self._new_file(self.map, confidence), NAME, "gdal", options)
            self.layer.setCrs(crs)
        if confidence:
            renderer = _confidence_renderer(self.layer)
        else:
            known = {each.label: each for each in classes}
            entries = [
                QgsPalettedRasterRenderer.Class(index, QColor(each.colour), each.name)
                for index, each in enumerate(map(known.get, self.map.fitted.labels))
                if each
            ]
            renderer = QgsPalettedRasterRenderer(self.layer.dataProvider(), 1, entries)
        renderer.setOpacity(opacity)
        self.layer.setRenderer(renderer)
        self.layer.triggerRepaint()

    def set_visible(self, visible: bool) -> None:
        if self.layer and (node := self._project.layerTreeRoot().findLayer(self.layer)):
            node.setItemVisibilityChecked(visible)

    def clear(self) -> None:
        layer, self.layer, self.map = self.layer, None, None
        if layer is not None:
            self._project.removeMapLayer(layer)
        self._free(keep=0)

    def close(self) -> None:
        self.clear()
        self._project.writeProject.disconnect(self._unlist)
        self._project.writeMapLayer.disconnect(self._blank)
        self._project.layersWillBeRemoved.disconnect(self._note_removed)

    def _insert(self, layer: QgsRasterLayer, image: QgsMapLayer, samples: QgsMapLayer) -> None:
        """Just beneath the samples, unless the image would then cover it."""
        self._project.addMapLayer(layer, False)
        root = self._project.layerTreeRoot()
        nodes = [node for node in root.findLayers() if node.layer() in (image, samples)]
        group, place = root, 0
        if nodes:
            group = nodes[0].parent()
            place = group.children().index(nodes[0]) + (nodes[0].layer() is samples)
        node = group.insertLayer(place, layer)
        node.setExpanded(False)
        node.visibilityChanged.connect(self._toggled)

    def _toggled(self, node: QgsLayerTreeNode) -> None:
        self.switched.emit(node.itemVisibilityChecked())

    def _note_removed(self, ids: list[str]) -> None:
        if self.layer is not None and self.layer.id() in ids:
            self.layer = None
            self.clear()
            self.switched.emit(False)

    def _new_file(self, view: ViewMap, confidence: bool) -> str:
        percent = np.where(view.classes == NODATA, NODATA, (100 * view.confidence).round())
        self._files.append(_write(percent.astype(np.int16) if confidence else view.classes, view))
        self._drawn = confidence
        self._free(keep=2)  # the canvas may still be drawing the one before
        return self._files[-1]

    def _free(self, keep: int) -> None:
        while len(self._files) > keep:
            gdal.Unlink(self._files.pop(0))

    def _unlist(self, document: QDomDocument) -> None:
        """Take it out of the layer tree of a project that is being saved."""
        if self.layer is None:
            return
        for tag in ("layer-tree-layer", "item", "legendlayer"):
            found = document.elementsByTagName(tag)
            for element in [found.at(index).toElement() for index in range(found.count())]:
                listed = element.firstChildElement("filegroup").firstChildElement()
                names = element.attribute("id"), element.text(), listed.attribute("layerid")
                if self.layer.id() in names:
                    element.parentNode().removeChild(element)

    def _blank(self, layer: QgsMapLayer, element: QDomElement) -> None:
        """QGIS adds this element to the project whatever we do, but reads it only by its name."""
        if layer is self.layer:
            element.setTagName("unsaved-layer")
            while element.hasChildNodes():
                element.removeChild(element.firstChild())


def _write(values: np.ndarray, view: ViewMap) -> str:
    """A GeoTIFF in memory."""
    place = QTransform(view.step, 0, 0, view.step, view.window.column, view.window.row)
    place *= view.fitted.training.scene.grid.to_map
    path = f"{IN_MEMORY}{uuid.uuid4().hex}.tif"
    with gdal_errors("Cannot draw the preview", "Zoom in, or close other programs."):
        driver, (height, width) = gdal.GetDriverByName("GTiff"), values.shape
        dataset = returned(driver.Create(path, width, height, 1, gdal.GDT_Int16))
        dataset.SetGeoTransform(
            (place.dx(), place.m11(), place.m21(), place.dy(), place.m12(), place.m22())
        )
        band = dataset.GetRasterBand(1)
        band.SetNoDataValue(NODATA)
        band.WriteArray(values)
        # Any will do. Without them QGIS would work them out, and leave a side file behind.
        band.SetStatistics(0, 100, 50, 25)
        close(dataset)
    return path


def _confidence_renderer(layer: QgsRasterLayer) -> QgsRasterRenderer:
    ramp, shader = QgsColorRampShader(0, 100), QgsRasterShader(0, 100)
    ramp.setColorRampItemList([
        QgsColorRampShader.ColorRampItem(percent, QColor(colour), f"{percent:.0f}%")
        for percent, colour in zip(np.linspace(0, 100, len(RAMP)).tolist(), RAMP)
    ])  # fmt: skip
    shader.setRasterShaderFunction(ramp)
    return QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1, shader)
