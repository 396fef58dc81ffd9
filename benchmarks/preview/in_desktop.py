"""What is timed, inside QGIS: the sample's 43 fields and 16 classes, and then more samples.

A map counts once the canvas has drawn it: first around the sample, and then whole. A freeze is
the longest wait of a timer that should fire every few milliseconds, once the panel is open.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from qgis.core import QgsPointXY
from qgis.PyQt.QtCore import Qt, QTimer

from hyperpursuit.scripts.desktop import (
    CANVAS,
    FOLDER,
    IFACE,
    click,
    on_screen,
    open_panel,
    pause,
    press,
    start,
    wait,
)

# Rows and columns that the sample's fields leave unlabelled.
CLICKS = [(8, 92), (26, 84), (88, 120), (96, 100), (112, 8), (140, 70), (40, 100)]
TICK = 5  # milliseconds


class Pulse:
    """`longest` has the longest wait in each `step`."""

    def __init__(self) -> None:
        self.step, self._last = "opening", time.perf_counter()
        self.longest: dict[str, float] = {}
        self._timer = QTimer()
        self._timer.timeout.connect(self._beat)
        self._timer.start(TICK)

    def _beat(self) -> None:
        before, self._last = self._last, time.perf_counter()
        self.longest[self.step] = max(self.longest.get(self.step, 0), self._last - before)


def main() -> dict[str, Any]:
    IFACE.mainWindow().resize(1260, 880)
    image = IFACE.addRasterLayer(str(FOLDER / "scene.tif"), "scene")
    IFACE.addVectorLayer(str(FOLDER / "fields.gpkg"), "fields", "ogr")
    CANVAS.setExtent(image.extent())
    wait()
    began = time.perf_counter()
    dock = open_panel()
    session, proposals, pulse = dock.session, dock.drawing.proposals, Pulse()
    drawn: list[Any] = []
    CANVAS.mapCanvasRefreshed.connect(lambda: drawn.append(session.preview.map))

    def seconds_until(condition: Callable[..., object]) -> float:
        while not condition():
            pause(TICK)
        return time.perf_counter() - began

    def is_drawn() -> bool:
        shown = session.preview.map
        return bool(shown and not session.busy and drawn and drawn[-1] is shown)

    seen: dict[str, Any] = {"first": seconds_until(is_drawn), "changes": [], "updates": []}
    CANVAS.setFocus()
    press("2")
    for row, column in CLICKS:
        pulse.step = "growing a patch"
        point = QgsPointXY(*session.image.grid.coordinates(row + 0.5, column + 0.5))
        click(CANVAS.viewport(), on_screen(point))
        wait(lambda: proposals.pending)
        pulse.step, began = "keeping it", time.perf_counter()
        press(Qt.Key.Key_Return)
        earlier = drawn[-1].fitted
        seen["changes"].append(seconds_until(lambda old=earlier: drawn[-1].fitted is not old))
        seen["updates"].append(seconds_until(is_drawn))
    pulse.step, began = "suggesting", time.perf_counter()
    press("n")
    seen["suggestion"] = seconds_until(lambda: proposals.pending)
    for step, key in (("labelling", "1"), ("panning", Qt.Key.Key_Left), ("confidence", "c")):
        pulse.step = step
        press(key)
        wait(lambda: not session.busy)
    return seen | {"freezes": pulse.longest}


start(main)
