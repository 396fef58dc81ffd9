"""The tools that make and erase samples, and the sample that waits to be kept."""

from __future__ import annotations

from functools import partial

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsGeometry,
    QgsPointXY,
    QgsProject,
    QgsRectangle,
)
from qgis.gui import QgisInterface, QgsMapTool
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QLabel, QToolButton, QVBoxLayout, QWidget

from ..algorithms.files.samples.outlines import POINT
from ..algorithms.framework.resources import load_icon
from ..algorithms.labelling.proposals import TOLERANCE, Proposal, Proposals
from ..algorithms.labelling.sample_layer import SampleClass, SampleLayer
from ..algorithms.labelling.session import Session
from ..core.errors import HyperpursuitError
from .class_list import ClassList
from .controls import Attempt, button, row, slider
from .map_tools import ClickTool, PolygonTool, Sketch

# The slider's middle is the usual tolerance, and this many of its steps double it.
STEPS_TO_DOUBLE, MOST_STEPS = 4, 12
# A suggested place is shown with at most this many pixels of the image across the view. The view
# stays still if it is that close, unless the place lies within this share of its edge.
CLOSE_VIEW, EDGE = 200, 0.05


class Drawing(QWidget):
    changed = pyqtSignal()

    def __init__(
        self, iface: QgisInterface, session: Session, classes: ClassList, attempt: Attempt
    ) -> None:
        super().__init__()
        self._iface, self._canvas = iface, iface.mapCanvas()
        self._session, self._classes, self._attempt = session, classes, attempt
        self.proposals, self._sketch = Proposals(session), Sketch(self._canvas)
        self.proposals.changed.connect(self.changed)
        self.proposals.offered.connect(lambda place: attempt(partial(self._go_to, place)))

        canvas = self._canvas
        self.patch_tool = ClickTool(
            canvas, lambda point: attempt(partial(self._grow, point)), lambda: attempt(self.keep)
        )
        self.polygon_tool = PolygonTool(canvas, lambda shape: attempt(partial(self._add, shape)))
        self.erase_tool = ClickTool(canvas, lambda point: attempt(partial(self._erase, point)))
        self.patch = button("Patch", "Click to grow a patch of like pixels", load_icon("patch"))
        self.polygon = button("Polygon", "Draw a polygon", "/mActionCapturePolygon.svg")
        self.erase = button("Erase", "Click a sample to delete it", "/mActionDeleteSelected.svg")
        self._tools: dict[QToolButton, QgsMapTool] = {
            self.patch: self.patch_tool,
            self.polygon: self.polygon_tool,
            self.erase: self.erase_tool,
        }
        for each, tool in self._tools.items():
            each.setCheckable(True)
            each.clicked.connect(lambda _, tool=tool: self.use(tool))
            each.clicked.connect(canvas.setFocus)
        canvas.mapToolSet.connect(self.changed)

        tip = "How unlike the clicked pixel a patch's pixels may be (keys - and +)"
        self.tolerance = slider(-MOST_STEPS, MOST_STEPS, 0, tip)
        self.tolerance.setPageStep(1)
        self.tolerance.valueChanged.connect(
            lambda steps: self.proposals.set_tolerance(TOLERANCE * 2 ** (steps / STEPS_TO_DOUBLE))
        )
        self.undo = button("Undo", "Undo the last change (Ctrl+Z)", "/mActionUndo.svg", True)
        self.save = button("Save", "Save the samples to their file", "/mActionSaveEdits.svg", True)
        self.undo.clicked.connect(lambda: attempt(self._undo))
        self.save.clicked.connect(lambda: attempt(lambda: self._samples().save()))

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(row(self.patch, self.polygon, self.erase, None))
        layout.addLayout(row(QLabel("Tolerance"), self.tolerance, self.undo, self.save))

    @property
    def tool(self) -> QgsMapTool | None:
        """Ours, if one is in use."""
        return next((t for t in self._tools.values() if t is self._canvas.mapTool()), None)

    def use(self, tool: QgsMapTool) -> None:
        if tool is not self.patch_tool:
            self.proposals.drop()
        if tool is not self.tool:
            self._canvas.setMapTool(tool)
        self.changed.emit()

    def keep(self) -> None:
        if self.polygon_tool.corners:
            self.polygon_tool.finish()
        elif self.proposals.pending:
            self.proposals.keep(self._chosen())
            self._activate()

    def drop(self) -> None:
        self.polygon_tool.cancel()
        self.proposals.drop()

    def refresh(self) -> None:
        samples, image, pending = self._session.samples, self._session.image, self.proposals.pending
        has_points = bool(samples and samples.kind == POINT)
        self.setEnabled(bool(samples and image))
        self.patch.setText("Point" if has_points else "Patch")
        for each in (self.polygon, self.tolerance):
            each.setEnabled(not has_points)
        for each, tool in self._tools.items():
            each.setChecked(tool is self.tool)
        self.undo.setEnabled(bool(samples and samples.layer.undoStack().canUndo()))
        self.save.setEnabled(bool(samples and samples.layer.isModified()))

        colour = self._classes.chosen.colour if self._classes.chosen else None
        self.polygon_tool.sketch.paint(colour)
        # A suggested pixel is left bare, since the user has yet to judge it.
        self._sketch.paint(None if pending and pending.reason else colour)
        if pending and image:
            self._sketch.show(pending.geometry, image.grid.crs, ringed=bool(pending.reason))
        else:
            self._sketch.show(None)

    def put_down(self) -> None:
        self.drop()
        if self.tool:
            self._iface.actionPan().trigger()

    def release(self) -> None:
        self._canvas.mapToolSet.disconnect(self.changed)
        self.proposals.close()
        for sketch in (self._sketch, self.polygon_tool.sketch):
            sketch.close()
        for tool in self._tools.values():
            tool.deleteLater()

    def from_map(self, crs: QgsCoordinateReferenceSystem) -> QgsCoordinateTransform:
        own = self._canvas.mapSettings().destinationCrs()
        return QgsCoordinateTransform(own, crs, QgsProject.instance())

    def _samples(self) -> SampleLayer:
        if self._session.samples is None:
            raise HyperpursuitError("First choose a layer of samples, or make one with New.")
        return self._session.samples

    def _chosen(self) -> SampleClass:
        if self._classes.chosen is None:
            raise HyperpursuitError("First choose a class, or add one.")
        return self._classes.chosen

    def _activate(self) -> None:
        """QGIS's Undo and Save Layer Edits act on the active layer."""
        self._iface.setActiveLayer(self._samples().layer)

    def _grow(self, point: QgsPointXY) -> None:
        """A second click on a patch keeps it."""
        self._samples()
        if self._session.image is None:
            raise HyperpursuitError("First choose an image.")
        point = self.from_map(self._session.image.grid.crs).transform(point)
        pending = self.proposals.pending
        is_inside = pending and (
            pending.geometry.contains(point) or pending.pixel == self._session.image.pixel_at(point)
        )
        if pending and is_inside and not pending.reason:
            self.keep()
        else:
            self.proposals.grow_from(point)

    def _add(self, polygon: QgsGeometry) -> None:
        samples = self._samples()
        polygon.transform(self.from_map(samples.layer.crs()))
        samples.add_sample(polygon, self._chosen())
        self._activate()

    def _erase(self, point: QgsPointXY) -> None:
        samples, side = self._samples(), 2 * QgsMapTool.searchRadiusMU(self._canvas)
        box = QgsRectangle.fromCenterAndSize(point, side, side)
        samples.erase_at(self.from_map(samples.layer.crs()).transformBoundingBox(box))
        self._activate()

    def _undo(self) -> None:
        self._samples().layer.undoStack().undo()
        self._samples().layer.triggerRepaint()

    def _go_to(self, place: Proposal) -> None:
        self._classes.choose(place.likely)
        if image := self._session.image:
            back = QgsCoordinateTransform(
                image.grid.crs, self._canvas.mapSettings().destinationCrs(), QgsProject.instance()
            )
            pixel = back.transformBoundingBox(image.outline_of(place.pixel).boundingBox())
            view, widest = self._canvas.extent(), CLOSE_VIEW * pixel.height()
            factor = min(widest / (side := min(view.width(), view.height())), 1)
            if factor < 0.99 or not view.buffered(-EDGE * side).contains(pixel):
                view.scale(factor, pixel.center())
                self._canvas.setExtent(view)
                self._canvas.refresh()
            self._session.point_at(place.geometry.centroid().asPoint())
