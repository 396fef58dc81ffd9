"""The standard dialog of an algorithm, with choices that read as words."""

from __future__ import annotations

from qgis.core import Qgis, QgsProcessingAlgorithm
from qgis.PyQt.QtWidgets import QComboBox, QWidget

from ..core.methods import METHODS


def worded_dialog(algorithm: QgsProcessingAlgorithm, parent: QWidget | None) -> QWidget | None:
    """Only the texts change: each item keeps the value that scripts pass.

    None leaves the dialog to QGIS, as on version 4, whose dialog is another class.
    """
    if Qgis.QGIS_VERSION_INT >= 40000:
        return None
    # Processing is a plugin too, and may load after this one.
    from processing.gui.AlgorithmDialog import AlgorithmDialog  # noqa: PLC0415

    dialog = AlgorithmDialog(algorithm, parent=parent)
    for name, wrapper in dialog.mainWidget().wrappers.items():
        box = wrapper.wrappedWidget()
        if algorithm.parameterDefinition(name).type() == "enum" and isinstance(box, QComboBox):
            for index in range(box.count()):
                box.setItemText(index, _in_words(name.lower(), box.itemText(index)))
    return dialog


def _in_words(option: str, value: str) -> str:
    """The value stays in brackets, since the help and the report use it."""
    if value == "auto":
        return "Automatic"
    label = METHODS[option][value].label if option in METHODS else ""
    return f"{label[0].upper()}{label[1:]} ({value})" if label else value.capitalize()
