"""Keeps a model, and its map of the view, in step with an image and a layer of samples."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from qgis.core import QgsPointXY, QgsProject, QgsRasterLayer, QgsRectangle, QgsVectorLayer
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ...core.monitor import Monitor
from ..files.raster.raster_input import RasterInput
from ..files.samples.label_values import Label
from .background import Background
from .learning import Census, Fitted, Snapshot, class_spectra, fit
from .live_image import LiveImage, Pixel
from .preview_layer import OPACITY, PreviewLayer
from .sample_layer import SampleClass, SampleLayer
from .view_map import ViewMap, ViewMapper

# In seconds. A cursor that sweeps over a compressed image would have all of it decoded.
CURSOR_REST = 0.03
IMAGE_SIGNALS = ("crsChanged", "dataSourceChanged", "repaintRequested")
SAMPLE_SIGNALS = (
    *("layerModified", "afterRollBack", "dataChanged", "subsetStringChanged", "crsChanged"),
    *("dataSourceChanged", "updatedFields", "rendererChanged", "styleChanged"),
)


class Session(QObject):
    """Lives in the main thread, and does nothing slow there.

    changed : any of the attributes may have.
    pointed : gives the spectrum under the cursor, or None.
    problem : why there is no map, if that is not just for want of samples.
    """

    changed = pyqtSignal()
    pointed = pyqtSignal(object)

    def __init__(self) -> None:
        super().__init__()
        self.image_layer: QgsRasterLayer | None = None
        self.image: LiveImage | None = None
        self.samples: SampleLayer | None = None
        self.fitted: Fitted | None = None
        self.spectra: dict[Label, np.ndarray] = {}
        self.problem = ""
        self.shows_map, self.shows_confidence, self.opacity = True, False, OPACITY
        self.needs_calibration = False
        self.preview = PreviewLayer()
        self.preview.switched.connect(self._switched)

        self._settings: RasterInput | None = None
        self._mapper: ViewMapper | None = None
        self._view = QgsRectangle()
        self._cursor: Pixel | None = None
        self._digest: int | None = None
        self._opening, self._reading, self._fitting, self._mapping = (
            Background(self._failed) for _ in range(4)
        )
        # Whatever stops these two stops the model too, which will say so.
        self._plotting, self._pointing = (Background(lambda message: None) for _ in range(2))
        # One edit sends many signals, from inside the layer's own code.
        self._edited = QTimer(self)
        self._edited.setSingleShot(True)
        self._edited.timeout.connect(self._read_samples)
        QgsProject.instance().layersWillBeRemoved.connect(self._note_removed)

    @property
    def classes(self) -> list[SampleClass]:
        return self.samples.classes if self.samples else []

    @property
    def busy(self) -> bool:
        return self._is_reading or self._fitting.busy or self._mapping.busy

    @property
    def current(self) -> Fitted | None:
        """The model, unless the samples may have changed since."""
        return None if self._is_reading else self.fitted

    def set_image(self, layer: QgsRasterLayer | None) -> None:
        if layer is self.image_layer:
            return
        if self.image_layer is not None:
            self._watch_image(self.image_layer, "disconnect")
        self.image_layer, self._settings = layer, None
        if layer is not None:
            self._watch_image(layer, "connect")
        self._open_image()

    def set_samples(self, layer: QgsVectorLayer | None, field: str = "") -> None:
        if self.samples and self.samples.layer is layer and self.samples.field == field:
            return
        if self.samples:
            self._watch_samples(self.samples.layer, "disconnect")
        self.samples = SampleLayer(layer, field) if layer is not None and field else None
        if self.samples:
            self._watch_samples(layer, "connect")
        self._start_over()

    def set_view(self, box: QgsRectangle) -> None:
        """In the image's CRS."""
        self._view = box
        self._mapping.cancel()
        self.advance()

    def display(self, shows_map: bool, shows_confidence: bool, opacity: float) -> None:
        self.shows_map, self.shows_confidence, self.opacity = shows_map, shows_confidence, opacity
        self.preview.set_visible(shows_map)
        self._restyle()
        self.advance()

    def point_at(self, point: QgsPointXY | None) -> None:
        if self.image and point and (pixel := self.image.pixel_at(point)):
            self._cursor = pixel
            self._pointing.start(partial(_spectrum_at, self.image, pixel), self.pointed.emit)
        else:
            self._pointing.cancel()
            self.pointed.emit(None)

    def advance(self) -> None:
        """Start whatever is missing between the samples and the picture."""
        census = self.samples.census if self.samples else None
        if self.image and census and len(census.values) > 1 and not self.problem:
            calibrated = self.needs_calibration or (self.shows_map and self.shows_confidence)
            lacking = self.fitted is None or (calibrated and not self.fitted.calibrated)
            if lacking and not self._fitting.busy:
                self._fitting.start(partial(fit, self.image, census, calibrated), self._learnt)
            self._map_view()
        self.changed.emit()

    def close(self) -> None:
        self.set_samples(None)
        self.set_image(None)
        self._edited.stop()
        QgsProject.instance().layersWillBeRemoved.disconnect(self._note_removed)
        for worker in vars(self).values():
            if isinstance(worker, Background):
                worker.close()
        self.preview.close()

    @property
    def _is_reading(self) -> bool:
        return self._edited.isActive() or self._opening.busy or self._reading.busy

    def _watch_image(self, layer: QgsRasterLayer, how: str) -> None:
        _wire(layer, how, dict.fromkeys(IMAGE_SIGNALS, self._open_image))

    def _watch_samples(self, layer: QgsVectorLayer, how: str) -> None:
        slots = dict.fromkeys(SAMPLE_SIGNALS, self._note_edit)
        _wire(layer, how, slots | {"afterCommitChanges": self._save_classes})

    def _save_classes(self) -> None:
        if self.samples:
            self.samples.save_classes()

    def _note_removed(self, ids: list[str]) -> None:
        if self.image_layer is not None and self.image_layer.id() in ids:
            self.set_image(None)
        if self.samples and self.samples.layer.id() in ids:
            self.set_samples(None)

    def _note_edit(self) -> None:
        if self.samples:
            self.samples.refresh()
        self._edited.start(0)

    def _open_image(self) -> None:
        """Again if the user has changed its CRS, nodata or file."""
        layer = self.image_layer
        settings = RasterInput.of(layer) if layer is not None and layer.isValid() else None
        if settings is not None and settings == self._settings:
            return
        self._settings, self.image, self._mapper = settings, None, None
        self._opening.cancel()
        self._pointing.cancel()
        if settings is not None:
            self._opening.start(lambda _: LiveImage(settings), self._opened)
        elif layer is not None:
            self.problem = f"The file of '{layer.name()}' is missing. Repair its data source."
        self._start_over()

    def _opened(self, image: LiveImage) -> None:
        self.image, self._mapper = image, ViewMapper(image)
        self._start_over()

    def _start_over(self) -> None:
        """Never removes a layer at once: QGIS may be in the middle of removing others."""
        self._reading.cancel()
        self._forget_model()
        self.spectra, self._digest, self.shows_map = {}, None, True
        self._note_edit()
        self.changed.emit()

    def _forget_model(self) -> None:
        for worker in (self._fitting, self._mapping, self._plotting):
            worker.cancel()
        self.fitted = None
        if self.image or self._opening.busy or not self.image_layer:
            self.problem = ""

    def _read_samples(self) -> None:
        if self._digest is None:
            self.preview.clear()
        if self.samples:
            self._reading.start(Snapshot(self.samples.layer, self.samples.field).census, self._read)
        self.changed.emit()

    def _read(self, census: Census) -> None:
        if self.samples:
            self.samples.refresh(census)
        if census.digest != self._digest or self.problem:
            self._digest = census.digest
            self._forget_model()
            if len(census.values) < 2:
                self.preview.clear()
            if self.image and census.values:
                self._plotting.start(partial(class_spectra, self.image, census), self._plotted)
            else:
                self.spectra = {}
        self._restyle()
        self.advance()

    def _plotted(self, spectra: dict[Label, np.ndarray]) -> None:
        self.spectra = spectra
        self.changed.emit()

    def _learnt(self, fitted: Fitted) -> None:
        self.fitted = fitted
        self._mapping.cancel()
        self.advance()

    def _map_view(self) -> None:
        if not (self.fitted and self.image and self._mapper and self.shows_map):
            return
        view, shown = self.image.window_under(self._view), self.preview.map
        if view and not self._mapping.busy and not (shown and shown.serves(self.fitted, view)):
            work = partial(self._mapper, self.fitted, view, shown, self._cursor)
            self._mapping.stream(work, self._mapped, self.advance)

    def _mapped(self, view: ViewMap) -> None:
        if self.samples and self.shows_map:
            self.preview.show(view, self.image_layer, self.samples.layer)
            self._restyle()

    def _restyle(self) -> None:
        self.preview.restyle(self.classes, self.shows_confidence, self.opacity)

    def _switched(self, visible: bool) -> None:
        self.shows_map = visible
        self.advance()

    def _failed(self, message: str) -> None:
        self._forget_model()
        self.problem = message
        self.preview.clear()
        self.changed.emit()


def _spectrum_at(image: LiveImage, pixel: Pixel, monitor: Monitor) -> np.ndarray:
    time.sleep(CURSOR_REST)
    return image.spectra(np.array([pixel]), monitor)[0]


def _wire(sender: Any, how: str, slots: dict[str, Callable[[], None]]) -> None:
    """`how` is "connect" or "disconnect"."""
    for name, slot in slots.items():
        getattr(getattr(sender, name), how)(slot)
