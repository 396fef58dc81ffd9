"""The panel's keys, which work while the map or the panel has the keyboard."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from qgis.PyQt.QtCore import QEvent, QObject, Qt
from qgis.PyQt.QtWidgets import QWidget

# Some keyboards need Shift for digits.
HARMLESS = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.KeypadModifier


class Keys(QObject):
    """Takes its keys ahead of QGIS's own shortcuts, but only while `applies` says so."""

    def __init__(
        self,
        actions: dict[int, Callable[[], None]],
        widgets: Iterable[QWidget],
        applies: Callable[[], bool],
    ) -> None:
        super().__init__()
        self._actions, self._widgets, self._applies = actions, list(widgets), applies
        for widget in self._widgets:
            widget.installEventFilter(self)

    def close(self) -> None:
        for widget in self._widgets:
            widget.removeEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() not in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress):
            return False
        is_plain = event.modifiers() | HARMLESS == HARMLESS
        if not (is_plain and event.key() in self._actions and self._applies()):
            return False
        event.accept()
        # A key held down would label one suggested place after another, unseen.
        if event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
            self._actions[event.key()]()
        return True
