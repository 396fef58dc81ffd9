"""Clicking and drawing on the map, and what is shown there before a sample is kept."""

from __future__ import annotations

from collections.abc import Callable

from qgis.core import QgsCoordinateReferenceSystem, QgsGeometry, QgsPointXY
from qgis.gui import QgsMapCanvas, QgsMapMouseEvent, QgsMapTool, QgsRubberBand
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor

from ..algorithms.files.samples.outlines import POINT, POLYGON

FILL_ALPHA = 130
RING_SIZE = 44


class ClickTool(QgsMapTool):
    """`clicked` gets the place of a left click, in the map's CRS."""

    def __init__(
        self,
        canvas: QgsMapCanvas,
        clicked: Callable[[QgsPointXY], None],
        right_clicked: Callable[[], None] = lambda: None,
    ) -> None:
        super().__init__(canvas)
        self._clicked, self._right_clicked = clicked, right_clicked
        self.setCursor(Qt.CursorShape.CrossCursor)

    def canvasReleaseEvent(self, event: QgsMapMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._clicked(event.mapPoint())
        elif event.button() == Qt.MouseButton.RightButton:
            self._right_clicked()


class PolygonTool(ClickTool):
    """Left clicks add corners, and a right click finishes, as in QGIS's own digitising."""

    def __init__(self, canvas: QgsMapCanvas, drawn: Callable[[QgsGeometry], None]) -> None:
        super().__init__(canvas, self._add_corner, self.finish)
        self._drawn, self.sketch = drawn, Sketch(canvas)
        self.corners: list[QgsPointXY] = []

    def finish(self) -> None:
        if len(self.corners) >= 3:
            # A polygon that crosses itself becomes its parts.
            polygon = QgsGeometry.fromPolygonXY([self.corners]).makeValid()
            polygon.convertGeometryCollectionToSubclass(POLYGON)
            if polygon.area() > 0:
                self._drawn(polygon)
        self.cancel()

    def cancel(self) -> None:
        self.corners = []
        self.sketch.show(None)

    def take_back(self) -> None:
        self.corners = self.corners[:-1]
        self._draw(self.corners)

    def canvasMoveEvent(self, event: QgsMapMouseEvent) -> None:
        if self.corners:
            self._draw([*self.corners, event.mapPoint()])

    def deactivate(self) -> None:
        self.cancel()
        super().deactivate()

    def _add_corner(self, point: QgsPointXY) -> None:
        self.corners.append(point)
        self._draw(self.corners)

    def _draw(self, corners: list[QgsPointXY]) -> None:
        self.sketch.show(QgsGeometry.fromPolygonXY([corners]) if corners else None)


class Sketch:
    """An outline in black and white, which shows on any ground, and perhaps a ring about it."""

    def __init__(self, canvas: QgsMapCanvas) -> None:
        self._canvas = canvas
        self._shape, self._ring = QgsRubberBand(canvas, POLYGON), QgsRubberBand(canvas, POINT)
        for band, colour in ((self._shape, "white"), (self._ring, "yellow")):
            band.setStrokeColor(QColor(colour))
            band.setSecondaryStrokeColor(QColor("black"))
            band.setFillColor(QColor(0, 0, 0, 0))
            band.setWidth(2)
        self._shape.setIconSize(10)
        self._ring.setIconSize(RING_SIZE)

    def paint(self, colour: str | None) -> None:
        fill = QColor(colour or "white")
        fill.setAlpha(FILL_ALPHA if colour else 0)
        self._shape.setFillColor(fill)
        self._shape.update()

    def show(
        self,
        geometry: QgsGeometry | None,
        crs: QgsCoordinateReferenceSystem | None = None,
        ringed: bool = False,
    ) -> None:
        """Without `crs`, it is in the map's."""
        crs = QgsCoordinateReferenceSystem() if crs is None else crs
        self._shape.reset(POLYGON)
        self._ring.reset(POINT)
        if geometry is not None:
            self._shape.setToGeometry(geometry, crs)
            if ringed:
                self._ring.setToGeometry(geometry.centroid(), crs)

    def close(self) -> None:
        for band in (self._shape, self._ring):
            self._canvas.scene().removeItem(band)
