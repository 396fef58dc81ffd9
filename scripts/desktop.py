"""For scripts that run inside the QGIS desktop: the mouse, the keyboard, waiting and screenshots.

Events enter at the window, as the system's do, so Qt decides which widget gets them. Screenshots,
and what a script saw as seen.json, are saved in the folder named by $WALKTHROUGH.
"""

from __future__ import annotations

import faulthandler
import json
import os
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import qgis.utils
from qgis.core import QgsPointXY
from qgis.PyQt.QtCore import QEventLoop, QPoint, Qt, QTimer
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QAction, QApplication, QDockWidget, QToolButton, QWidget

FOLDER = Path(os.environ["WALKTHROUGH"])
IFACE = qgis.utils.iface
CANVAS = IFACE.mapCanvas()
PLAIN, LEFT = Qt.KeyboardModifier.NoModifier, Qt.MouseButton.LeftButton
PATIENCE = 180  # seconds


def pause(milliseconds: int) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def wait(until: Callable[[], object] = lambda: True) -> None:
    """Let QGIS work until the condition holds, and at least long enough to repaint."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        pause(200)
        if until() and not CANVAS.isDrawing():
            return
    raise TimeoutError


def shoot(widget: QWidget, name: str) -> None:
    IFACE.messageBar().clearWidgets()
    wait()
    widget.grab().save(str(FOLDER / f"{name}.png"))


def hover(widget: QWidget, place: QPoint) -> None:
    QTest.mouseMove(widget.window().windowHandle(), widget.mapTo(widget.window(), place))


def click(widget: QWidget, place: QPoint | None = None, button: Any = LEFT) -> None:
    window, place = widget.window(), widget.rect().center() if place is None else place
    _activate(window)
    hover(widget, place)
    QTest.mouseClick(window.windowHandle(), button, PLAIN, widget.mapTo(window, place))


def press(keys: Any, modifier: Any = PLAIN) -> None:
    """A key, or some text, to whatever has the keyboard."""
    window = QApplication.activePopupWidget() or QApplication.activeModalWidget()
    _activate(window := window or IFACE.mainWindow())
    for key in keys if isinstance(keys, str) else [keys]:
        QTest.keyClick(window.windowHandle(), key, modifier)


def answering(action: Callable[[], object], answer: Callable[[QWidget], object]) -> None:
    """Do something that opens modal dialogs or a menu, and answer each."""
    answered: list[QWidget] = []

    def look() -> None:
        if found := QApplication.activePopupWidget() or QApplication.activeModalWidget():
            timer.stop()
            pause(300)
            answer(found)
            answered.append(found)
            timer.start()

    timer = QTimer()
    timer.timeout.connect(look)
    timer.start(100)
    action()
    if not answered:  # a menu opens only later
        wait(lambda: answered)
    timer.stop()


def on_screen(point: QgsPointXY) -> QPoint:
    """Where a point of the map lies in the canvas."""
    return CANVAS.getCoordinateTransform().transform(point).toQPointF().toPoint()


def open_panel() -> Any:
    window = IFACE.mainWindow()
    action = window.findChild(QAction, "HyperpursuitLabelAndClassify")
    buttons = [each for each in window.findChildren(QToolButton) if each.defaultAction() is action]
    click(buttons[0])
    wait()
    return window.findChild(QDockWidget, "HyperpursuitLabelling")


def left_behind() -> list[str]:
    """The plugin's modules that are loaded."""
    ours = (name for name in sys.modules if name.startswith("hyperpursuit"))
    return [name for name in ours if not name.startswith("hyperpursuit.scripts")]


def start(
    main: Callable[[], dict[str, Any]], leave: Callable[[], object] = lambda: os._exit(0)
) -> None:
    """Run `main` once QGIS is up, save what it saw, and quit."""

    def run() -> None:
        (FOLDER / "seen.json").write_text(json.dumps(main()), "utf-8")
        leave()

    faulthandler.enable(sys.__stderr__ or 2)
    sys.excepthook = _fail
    QTimer.singleShot(0, run)


def _activate(window: QWidget) -> None:
    """There is no window manager to do it."""
    if not window.isActiveWindow() and not QApplication.activePopupWidget():
        window.activateWindow()
        pause(200)


def _fail(*exception: Any) -> None:
    """In place of QGIS's error dialog, which would wait for a click."""
    traceback.print_exception(*exception, file=sys.__stderr__)
    IFACE.mainWindow().grab().save(str(FOLDER / "failure.png"))
    os._exit(1)
