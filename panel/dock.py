"""The dock, which joins the panel's parts to a labelling session and to the map."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from html import escape
from typing import Any

import numpy as np
from qgis import processing
from qgis.core import QgsCsException, QgsPointXY, QgsProcessing, QgsRectangle
from qgis.gui import QgisInterface, QgsDockWidget, QgsMapTool
from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtWidgets import (
    QCheckBox,
    QFrame,
    QLabel,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from ..algorithms.framework.resources import load_icon
from ..algorithms.labelling.session import Session
from ..core.errors import HyperpursuitError
from . import advice
from .class_list import KEYS, ClassList
from .controls import button, row, slider
from .drawing import Drawing
from .keys import Keys
from .layer_choice import LayerChoice
from .plot import Curve, SpectrumPlot

ADVICE_LINES = 4
# The live map fades to this at a suggested place, which must be judged from the image.
FADED = 0.25


class LabellingDock(QgsDockWidget):
    """It works only while it is open."""

    def __init__(self, iface: QgisInterface) -> None:
        super().__init__("Label and classify", iface.mainWindow())
        self.setObjectName("HyperpursuitLabelling")
        self._iface, self._canvas = iface, iface.mapCanvas()
        self._is_open, self._message = False, ""
        self.session = Session()
        self.layers, self.classes = LayerChoice(self.attempt), ClassList(self.attempt)
        self.drawing = Drawing(iface, self.session, self.classes, self.attempt)
        self.plot = SpectrumPlot()
        self._make_controls()
        self._lay_out()
        self._keys = Keys(
            self._key_actions(), (self._canvas, self.classes.tree, self), self._takes_keys
        )

        self.layers.changed.connect(self._choose_layers)
        self.classes.changed.connect(self._class_chosen)
        self.drawing.changed.connect(self._refresh)
        self.drawing.proposals.changed.connect(self._follow_proposal)
        self.drawing.proposals.failed.connect(self._say)
        self.session.changed.connect(self._refresh)
        self.session.pointed.connect(self.plot.show_pixel)
        self._canvas.extentsChanged.connect(self._follow_view)
        self._canvas.xyCoordinates.connect(self._follow_cursor)
        self.opened.connect(partial(self._set_open, True))
        self.closed.connect(partial(self._set_open, False))

    def attempt(self, action: Callable[[], object]) -> None:
        self._message = ""
        try:
            action()
        except (HyperpursuitError, OSError) as error:
            self._message = str(error)
        except QgsCsException:
            self._message = "That place has no position in the layer's CRS."
        self._refresh()

    def release(self) -> None:
        """Let go of QGIS, and wait for any task. Unsaved samples stay in their layer."""
        self._set_open(False)
        self._canvas.extentsChanged.disconnect(self._follow_view)
        self._canvas.xyCoordinates.disconnect(self._follow_cursor)
        self.session.changed.disconnect(self._refresh)
        self._keys.close()
        self.layers.release()
        self.drawing.release()
        self.session.close()

    def _make_controls(self) -> None:
        self.advice = QLabel()
        self.advice.setWordWrap(True)
        self.advice.setTextFormat(Qt.TextFormat.RichText)
        self.advice.setAlignment(Qt.AlignmentFlag.AlignTop)
        # Room for the usual texts, so that the buttons do not move under the cursor.
        self.advice.setMinimumHeight(ADVICE_LINES * self.fontMetrics().lineSpacing() + 12)
        self.advice.setStyleSheet("QLabel { background: rgba(50, 136, 189, 45); padding: 4px }")
        self.example = QPushButton("Load the sample image")
        self.example.clicked.connect(lambda: self.attempt(self._load_sample_image))

        self.keep = button(
            "Keep", "Keep it as a sample (Enter, or a right click)", "/mIconSuccess.svg"
        )
        self.next = button(
            "Next", "Go to a place whose label would teach the most (N)", load_icon("suggest")
        )
        self.keep.clicked.connect(lambda: self.attempt(self.drawing.keep))
        self.next.clicked.connect(lambda: self.attempt(self._next))

        self.shown, self.confidence = QCheckBox("Live map (H)"), QCheckBox("Confidence (C)")
        self.shown.setToolTip("H hides it, and shows it again")
        self.confidence.setToolTip("How likely the map is right: from dark, unsure, to yellow")
        self.opacity = slider(10, 100, round(100 * self.session.opacity), "The live map's opacity")
        self.state = QLabel()
        for box in (self.shown, self.confidence):
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.shown.clicked.connect(self._display)
        self.confidence.clicked.connect(self._show_confidence)
        self.opacity.valueChanged.connect(self._display)

        self.make = QPushButton(load_icon("classify"), "Make the map…")
        self.make.setToolTip("Open Classify an image, for the whole map and its accuracy report")
        self.make.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.make.clicked.connect(lambda: self.attempt(self._make_map))

    def _lay_out(self) -> None:
        layout = QVBoxLayout(content := QWidget())
        layout.addWidget(self.advice)
        layout.addWidget(self.example)
        layout.addWidget(self.layers)
        layout.addWidget(self.classes, 3)
        layout.addWidget(self.drawing)
        layout.addLayout(row(self.keep, self.next, None, self.state))
        layout.addWidget(self.plot, 2)
        layout.addLayout(row(self.shown, self.confidence, None))
        layout.addLayout(row(QLabel("Opacity"), self.opacity, self.make))
        scroller = QScrollArea()
        scroller.setWidget(content)
        scroller.setWidgetResizable(True)
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setMinimumWidth(content.minimumSizeHint().width() + 20)
        self.setWidget(scroller)

    def _key_actions(self) -> dict[int, Callable[[], None]]:
        key, drawing, steps = Qt.Key, self.drawing, self.drawing.tolerance
        actions: dict[int, Callable[[], object]] = {
            key.Key_H: self.shown.click,
            key.Key_C: self.confidence.click,
            key.Key_N: self.next.click,
            key.Key_Escape: drawing.drop,
            key.Key_Backspace: drawing.polygon_tool.take_back,
            key.Key_Minus: lambda: steps.setValue(steps.value() - 1),
            **dict.fromkeys(
                (key.Key_Plus, key.Key_Equal), lambda: steps.setValue(steps.value() + 1)
            ),
            **dict.fromkeys((key.Key_Return, key.Key_Enter), drawing.keep),
            **{ord(digit): partial(self._press_number, i) for i, digit in enumerate(KEYS)},
        }
        return {code: partial(self.attempt, action) for code, action in actions.items()}

    def _takes_keys(self) -> bool:
        """Not from a name that is being typed, nor from one of QGIS's own editing tools."""
        tool = self._canvas.mapTool()
        is_editing = tool is not None and tool.flags() & QgsMapTool.Flag.EditTool
        return bool(self.session.samples) and not (is_editing or self.classes.name.hasFocus())

    def _press_number(self, index: int) -> None:
        if index < len(self.classes.classes):
            self.classes.choose(self.classes.classes[index].label)
            if (pending := self.drawing.proposals.pending) and pending.reason:
                self.drawing.keep()

    def _class_chosen(self) -> None:
        """Choosing a class is as good as saying that a sample comes next."""
        self._message = ""
        if self.drawing.tool in (None, self.drawing.erase_tool) and self.classes.chosen:
            self.drawing.use(self.drawing.patch_tool)
        if self.drawing.proposals.pending and self.classes.name.hasFocus():
            QTimer.singleShot(0, self._canvas.setFocus)  # so that the next Enter keeps it
        self._refresh()

    def _next(self) -> None:
        self.drawing.polygon_tool.cancel()
        self.drawing.proposals.next()
        self._canvas.setFocus()

    def _set_open(self, is_open: bool) -> None:
        self._is_open = is_open
        if is_open:
            self.layers.guess()
        else:
            self.drawing.put_down()
        self._choose_layers()

    def _choose_layers(self) -> None:
        self._message, layers = "", self.layers
        self.session.set_image(layers.image if self._is_open else None)
        self.session.set_samples(
            layers.sample_layer if self._is_open else None, layers.fields.currentField()
        )
        self.drawing.polygon_tool.cancel()
        self._follow_view()

    def _follow_view(self) -> None:
        if (image := self.session.image_layer) is not None:
            settings = self._canvas.mapSettings()
            view = QgsRectangle(settings.visibleExtent())
            self.session.set_view(settings.outputExtentToLayerExtent(image, view))

    def _follow_cursor(self, point: QgsPointXY) -> None:
        if self.session.image:
            with suppress(QgsCsException):
                to_image = self.drawing.from_map(self.session.image.grid.crs)
                self.session.point_at(to_image.transform(point))

    def _show_confidence(self) -> None:
        self.shown.setChecked(True)
        self._display()

    def _display(self) -> None:
        self.session.display(self.shown.isChecked(), self.confidence.isChecked(), self._opacity())

    def _opacity(self) -> float:
        pending = self.drawing.proposals.pending
        return self.opacity.value() / 100 * (FADED if pending and pending.reason else 1)

    def _follow_proposal(self) -> None:
        if self._opacity() != self.session.opacity:
            self._display()

    def _say(self, message: str) -> None:
        self._message = message
        self._refresh()

    def _refresh(self) -> None:
        session, pending = self.session, self.drawing.proposals.pending
        self.classes.show_classes(session.samples)
        self.drawing.refresh()
        chosen, classes = self.classes.chosen, self.classes.classes
        can_map = bool(session.image) and sum(each.n_samples > 0 for each in classes) > 1
        self.example.setVisible(session.image_layer is None)
        self.keep.setEnabled(bool(pending and chosen))
        self.next.setText("Skip" if pending and pending.reason else "Next")
        self.next.setEnabled(can_map)
        self.make.setEnabled(can_map)
        self.shown.setChecked(session.shows_map)
        self.advice.setText(
            escape(self._message) or advice.next_step(session, self.drawing, chosen)
        )
        self.state.setText(advice.state(session))

        curves = [
            Curve(session.spectra[each.label], each.colour, each == chosen)
            for each in classes
            if each.label in session.spectra
        ]
        if session.image and session.image.wavelengths is not None:
            self.plot.show_classes(curves, session.image.wavelengths, "nm")
        else:
            numbers = session.image.scene.numbers if session.image else []
            self.plot.show_classes(curves, np.array(numbers, float), "band")

    def _load_sample_image(self) -> None:
        """Without its fields, which would leave nothing to label."""
        outputs = dict.fromkeys(("OUTPUT", "TRAINING"), QgsProcessing.TEMPORARY_OUTPUT)
        copy = _processing().run("hyperpursuit:sampledata", outputs)["OUTPUT"]
        self._iface.addRasterLayer(copy, "Indian Pines image")

    def _make_map(self) -> None:
        if samples := self.session.samples:
            values = {"INPUT": self.session.image_layer, "TRAINING": samples.layer}
            dialog = _processing().createAlgorithmDialog(
                "hyperpursuit:classify", values | {"CLASS_FIELD": samples.field}
            )
            dialog.algorithmFinished.connect(self._map_made)
            dialog.show()

    def _map_made(self, succeeded: bool) -> None:
        if succeeded:  # or the preview might cover it
            self.shown.setChecked(False)
            self._display()


def _processing() -> Any:
    """QGIS's Processing plugin adds its functions to this module."""
    if not hasattr(processing, "createAlgorithmDialog"):
        raise HyperpursuitError("Turn on Processing, under Plugins > Manage and Install Plugins.")
    return processing
