"""What QGIS loads: it adds the Processing provider, and takes it away again."""

from __future__ import annotations

import sys

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QCoreApplication, QLocale, QTranslator

from .algorithms.framework.resources import ROOT
from .algorithms.provider import Provider


class Plugin:
    def __init__(self) -> None:
        self._provider: Provider | None = None
        self._translator = QTranslator()
        # On unloading, QGIS forgets only the modules that were imported by name, which leaves out
        # our folders. An upgrade would then mix old code with new.
        for name in [name for name in sys.modules if name.startswith(f"{__package__}.")]:
            __import__(name)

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

    def unload(self) -> None:
        QgsApplication.processingRegistry().removeProvider(Provider.ID)
        QCoreApplication.removeTranslator(self._translator)
        self._provider = None
