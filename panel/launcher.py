"""The toolbar button and the entry in the Raster menu."""

from __future__ import annotations

from qgis.gui import QgisInterface
from qgis.PyQt import sip
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QAction

from ..algorithms.framework.base import Algorithm
from ..algorithms.framework.resources import load_icon
from .dialog import worded_dialog
from .dock import LabellingDock

MENU = "&Hyperpursuit"


class Launcher:
    """The dock is made when it is first asked for, so it costs others nothing."""

    def __init__(self, iface: QgisInterface) -> None:
        self._iface = iface
        self.dock: LabellingDock | None = None
        self.action = QAction(load_icon("hyperpursuit"), "Label and Classify", iface.mainWindow())
        self.action.setObjectName("HyperpursuitLabelAndClassify")
        self.action.setToolTip("Label and classify: draw samples, and watch the map follow")
        self.action.setCheckable(True)
        self.action.triggered.connect(self._toggle)
        iface.addToolBarIcon(self.action)
        Algorithm.make_dialog = worded_dialog
        iface.addPluginToRasterMenu(MENU, self.action)

    def release(self) -> None:
        Algorithm.make_dialog = None
        self._iface.removeToolBarIcon(self.action)
        self._iface.removePluginRasterMenu(MENU, self.action)
        if self.dock is not None:
            self.dock.release()
            self._iface.removeDockWidget(self.dock)
            sip.delete(self.dock)
        sip.delete(self.action)

    def _toggle(self, wanted: bool) -> None:
        if self.dock is None:
            self.dock = LabellingDock(self._iface)
            self.dock.visibilityChanged.connect(self.action.setChecked)
            # As a tab, since sharing the side with the toolbox would leave it no room.
            self._iface.addTabifiedDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.dock)
        self.dock.setUserVisible(wanted)
