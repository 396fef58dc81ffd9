"""The classes' spectra, and that of the pixel under the cursor."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from qgis.PyQt.QtCore import QPointF, QRectF, Qt
from qgis.PyQt.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from qgis.PyQt.QtWidgets import QWidget

from ..algorithms.report.drawing.axes import Axis
from ..core.reduce.preprocessing import FEW_BANDS

# A step between wavelengths of this many usual ones is a gap, as where water absorbs.
GAP = 4


class Curve(NamedTuple):
    """`values` is (3, bands): low, middle and high. The chosen class shows its spread."""

    values: np.ndarray
    colour: str
    chosen: bool


class SpectrumPlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.curves: Sequence[Curve] = ()
        self.pixel: np.ndarray | None = None
        self._bands, self._unit = np.zeros(0), ""
        self.setMinimumHeight(100)
        self.setToolTip(
            "Each class's median spectrum. Eight in ten pixels of the chosen class lie in its "
            "shaded band. The dashed line is the pixel under the cursor."
        )

    def show_classes(self, curves: Sequence[Curve], bands: np.ndarray, unit: str) -> None:
        """`bands` is the wavelength or number of each."""
        if not np.array_equal(bands, self._bands):
            self.pixel = None
        elif _identities(curves) == _identities(self.curves):
            return
        self.curves, self._bands, self._unit = curves, bands, unit
        self.update()

    def show_pixel(self, spectrum: np.ndarray | None) -> None:
        self.pixel = spectrum
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            font = painter.font()
            font.setPointSizeF(0.8 * font.pointSizeF())
            painter.setFont(font)
            shown = [each.values.ravel() for each in self.curves]
            shown += [] if self.pixel is None else [self.pixel]
            if shown and np.isfinite(values := np.concatenate(shown)).any():
                self._draw(painter, *self._frame(painter, values))
            else:
                painter.setPen(self.palette().placeholderText().color())
                words = "Point at the image to see its spectrum"
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, words)

    def _frame(self, painter: QPainter, values: np.ndarray) -> tuple[Axis, Axis]:
        metrics, text = painter.fontMetrics(), self.palette().text().color()
        line, flags = metrics.height(), Qt.AlignmentFlag
        y = Axis.around(values, self.height() - line - 4, line / 2)
        ticks = Axis(y.low, y.high, 0, 2 * (y.start - y.end)).ticks()  # twice as many as a page's
        left = 6 + max((metrics.horizontalAdvance(words) for _, words in ticks), default=0)
        x = Axis.around(self._bands, left, self.width() - 4)
        for place, words in ticks:
            height = y.start - place / 2
            painter.setPen(self.palette().midlight().color())
            painter.drawLine(QPointF(x.start, height), QPointF(x.end, height))
            painter.setPen(text)
            box = QRectF(0, height - line / 2, left - 3, line)
            painter.drawText(box, flags.AlignRight, words)
        painter.setPen(text)
        unit_starts = x.end - metrics.horizontalAdvance(self._unit)
        painter.drawText(QRectF(0, y.start + 2, x.end, line), flags.AlignRight, self._unit)
        for place, words in x.ticks():
            if place + metrics.horizontalAdvance(words) / 2 + 4 < unit_starts:
                painter.drawText(
                    QRectF(place - 40, y.start + 2, 80, line), flags.AlignCenter, words
                )
        return x, y

    def _draw(self, painter: QPainter, x: Axis, y: Axis) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        across = x(self._bands)
        for curve in sorted(self.curves, key=lambda each: each.chosen):
            (low, middle, high), colour = y(curve.values), QColor(curve.colour)
            if curve.chosen:
                shade = QColor(colour)
                shade.setAlpha(80)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(shade)
                for run in self._runs(middle):
                    there, back = _points(across[run], low[run]), _points(across[run], high[run])
                    painter.drawPolygon(QPolygonF(there + back[::-1]))
            self._line(painter, QPen(colour, 2 if curve.chosen else 1), across, middle)
        if self.pixel is not None:
            pen = QPen(self.palette().text().color(), 1, Qt.PenStyle.DashLine)
            self._line(painter, pen, across, y(self.pixel))

    def _line(self, painter: QPainter, pen: QPen, across: np.ndarray, down: np.ndarray) -> None:
        painter.setPen(pen)
        for run in self._runs(down):
            if len(points := _points(across[run], down[run])) > 1:
                painter.drawPolyline(QPolygonF(points))
            else:
                painter.drawEllipse(points[0], 2, 2)

    def _runs(self, values: np.ndarray) -> Iterator[np.ndarray]:
        """Indices of the bands, from left to right, in stretches without a gap."""
        order = np.argsort(self._bands)
        order = order[np.isfinite(values[order])]
        steps = np.diff(self._bands[order])
        # Few bands are unevenly spaced by design.
        widest = GAP * np.median(steps) if len(order) > FEW_BANDS else np.inf
        return filter(len, np.split(order, np.flatnonzero(steps > widest) + 1))


def _identities(curves: Sequence[Curve]) -> list[tuple[int, str, bool]]:
    return [(id(each.values), each.colour, each.chosen) for each in curves]


def _points(across: np.ndarray, down: np.ndarray) -> list[QPointF]:
    return list(map(QPointF, across.tolist(), down.tolist()))
