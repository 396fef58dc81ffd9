"""Choosing the image, the samples and their class field."""

from __future__ import annotations

from pathlib import Path

from qgis.core import (
    QgsFieldProxyModel,
    QgsMapLayerProxyModel,
    QgsProject,
    QgsProviderRegistry,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.gui import QgsFieldComboBox, QgsMapLayerComboBox
from qgis.PyQt.QtCore import QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QComboBox, QFileDialog, QFormLayout, QSizePolicy, QWidget

from ..algorithms.framework.preselection import likeliest_image
from ..algorithms.labelling.preview_layer import is_preview
from ..algorithms.labelling.sample_layer import likely_class_field, new_sample_layer
from .controls import Attempt, button, row


class LayerChoice(QWidget):
    """It makes a first guess at each, but never moves from one layer to another by itself."""

    changed = pyqtSignal()

    def __init__(self, attempt: Attempt) -> None:
        super().__init__()
        kinds = QgsMapLayerProxyModel.Filter
        self.images, self.samples = QgsMapLayerComboBox(), QgsMapLayerComboBox()
        self.images.setFilters(kinds.RasterLayer)
        others = set(QgsProviderRegistry.instance().providerList()) - {"gdal"}
        self.images.setExcludedProviders(sorted(others))
        self.samples.setFilters(kinds.PolygonLayer | kinds.PointLayer)
        self.fields = QgsFieldComboBox()
        self.fields.setFilters(QgsFieldProxyModel.Filter.String | QgsFieldProxyModel.Filter.Numeric)
        self.fields.setAllowEmptyFieldName(True)
        for each in (self.images, self.samples):
            each.setAllowEmptyLayer(True)
            each.setLayer(None)
        for each in (self.images, self.samples, self.fields):
            each.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            each.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.new = button(
            "New…", "Make a GeoPackage for the samples", "/mActionNewGeoPackageLayer.svg"
        )
        self.new.clicked.connect(lambda: attempt(self._make_layer))

        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Image", self.images)
        form.addRow("Samples", row(self.samples, self.new))
        form.addRow("Class field", self.fields)

        self.images.layerChanged.connect(self._image_changed)
        self.samples.layerChanged.connect(self._samples_changed)
        self.fields.fieldChanged.connect(self.changed)
        # The layers are in the project before they are in its tree, and before they are styled.
        self._added = QTimer(self)
        self._added.setSingleShot(True)
        self._added.timeout.connect(self.guess)
        QgsProject.instance().layersAdded.connect(self._note_added)
        QgsProject.instance().layersWillBeRemoved.connect(self._note_removed)
        self._image_changed()

    @property
    def image(self) -> QgsRasterLayer | None:
        return self.images.currentLayer()

    @property
    def sample_layer(self) -> QgsVectorLayer | None:
        return self.samples.currentLayer()

    def guess(self) -> None:
        project = QgsProject.instance()
        layers = project.layerTreeRoot().layerOrder()
        self.images.setExceptedLayerList(list(filter(is_preview, layers)))
        if self.image is None:
            self.images.setLayer(project.mapLayer(likeliest_image() or ""))
        for layer in layers:
            if (
                self.sample_layer is None
                and isinstance(layer, QgsVectorLayer)
                and likely_class_field(layer)
            ):
                self.samples.setLayer(layer)

    def release(self) -> None:
        self._added.stop()
        QgsProject.instance().layersAdded.disconnect(self._note_added)
        QgsProject.instance().layersWillBeRemoved.disconnect(self._note_removed)

    def _note_added(self) -> None:
        self._added.start(0)

    def _note_removed(self, ids: list[str]) -> None:
        """Or the box would fall to its next layer, and the next click would edit that."""
        for box in (self.images, self.samples):
            if box.currentLayer() is not None and box.currentLayer().id() in ids:
                box.setLayer(None)

    def _image_changed(self) -> None:
        self.new.setEnabled(self.image is not None)
        self.changed.emit()

    def _samples_changed(self) -> None:
        layer = self.sample_layer
        self.fields.blockSignals(True)
        self.fields.setLayer(layer)
        self.fields.setField("" if layer is None else likely_class_field(layer))
        self.fields.blockSignals(False)
        self.changed.emit()

    def _make_layer(self) -> None:
        folder = Path(QgsProject.instance().homePath() or Path.home())
        name, _ = QFileDialog.getSaveFileName(
            self, "New layer of samples", str(folder / "samples.gpkg"), "GeoPackage (*.gpkg)",
            options=QFileDialog.Option.DontConfirmOverwrite,
        )  # fmt: skip
        if name and self.image is not None:
            path = Path(name if name.lower().endswith(".gpkg") else f"{name}.gpkg")
            self.samples.setLayer(new_sample_layer(path, self.image.crs()))
