"""Small widgets, made one way throughout the panel."""

from __future__ import annotations

from collections.abc import Callable

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor, QIcon, QPainter, QPixmap
from qgis.PyQt.QtWidgets import QHBoxLayout, QSlider, QToolButton, QWidget

# Runs an action, and shows quietly why it could not be done.
Attempt = Callable[[Callable[[], object]], None]


def button(text: str, tip: str, icon: QIcon | str = "", compact: bool = False) -> QToolButton:
    """`icon` may name one of QGIS's own. A click leaves the keyboard with the map."""
    made = QToolButton()
    made.setText(text)
    made.setToolTip(tip)
    if icon:
        made.setIcon(QgsApplication.getThemeIcon(icon) if isinstance(icon, str) else icon)
        styles = Qt.ToolButtonStyle
        made.setToolButtonStyle(
            styles.ToolButtonIconOnly if compact else styles.ToolButtonTextBesideIcon
        )
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def slider(low: int, high: int, value: int, tip: str) -> QSlider:
    made = QSlider(Qt.Orientation.Horizontal)
    made.setRange(low, high)
    made.setValue(value)
    made.setToolTip(tip)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def row(*widgets: QWidget | None) -> QHBoxLayout:
    """None is a gap that stretches."""
    layout = QHBoxLayout()
    for widget in widgets:
        if widget is None:
            layout.addStretch()
        else:
            layout.addWidget(widget)
    return layout


def swatch(colour: str) -> QIcon:
    picture = QPixmap(16, 16)
    picture.fill(QColor("white"))  # an edge, for a blue class on a selected row
    with QPainter(picture) as painter:
        painter.fillRect(1, 1, 14, 14, QColor(colour))
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)  # or selection would tint it
    return icon
