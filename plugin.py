"""What QGIS loads: it adds the Processing provider and the panel, and takes them away again."""

from __future__ import annotations

import sys
from typing import Any

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QCoreApplication, QLocale, QTranslator

from .algorithms.framework.resources import ROOT
from .algorithms.provider import Provider


class Plugin:
    def __init__(self, iface: Any = None) -> None:
        self._iface = iface
        self._launcher: Any = None
        self._provider: Provider | None = None
        self._translator = QTranslator()
        _register_modules()

    def initProcessing(self) -> None:
        """Called alone by `qgis_process`; the desktop may call it as well as `initGui`."""
        if self._provider is not None:
            return
        locale = QLocale(QgsApplication.locale())
        if self._translator.load(locale, "hyperpursuit", "_", str(ROOT / "i18n")):
            QCoreApplication.installTranslator(self._translator)
        self._provider = Provider()
        self._provider.register()

    def initGui(self) -> None:
        self.initProcessing()
        if self._iface is None:
            return
        # Imported here so that headless runs load no widgets.
        from .panel.launcher import Launcher  # noqa: PLC0415

        _register_modules()
        self._launcher = Launcher(self._iface)

    def unload(self) -> None:
        if self._launcher is not None:
            self._launcher.release()
            self._launcher = None
        QgsApplication.processingRegistry().removeProvider(Provider.ID)
        QCoreApplication.removeTranslator(self._translator)
        self._provider = None


def _register_modules() -> None:
    """On unloading, QGIS forgets only the modules that were imported by name.

    That leaves out our folders, and an upgrade would then mix old code with new.
    """
    for name in [name for name in sys.modules if name.startswith(f"{__package__}.")]:
        __import__(name)
