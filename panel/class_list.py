"""The list of classes, and the buttons that change it."""

from __future__ import annotations

from functools import partial

from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import (
    QColorDialog,
    QHeaderView,
    QInputDialog,
    QLineEdit,
    QMenu,
    QSizePolicy,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ..algorithms.files.samples.label_values import Label
from ..algorithms.labelling.sample_layer import SampleClass, SampleLayer
from .controls import Attempt, button, row, swatch

KEYS = "1234567890"
NAME_COLUMN = 1


class ClassList(QWidget):
    """`chosen` is the class that new samples get."""

    changed = pyqtSignal()

    def __init__(self, attempt: Attempt) -> None:
        super().__init__()
        self._attempt = attempt
        self._samples: SampleLayer | None = None
        self._label: Label | None = None
        self.classes: list[SampleClass] = []

        self.tree = QTreeWidget()
        self.tree.setHeaderLabels(["Key", "Class", "Samples"])
        self.tree.setRootIsDecorated(False)
        self.tree.setMinimumHeight(90)
        # Or on a small screen the panel would scroll, rather than the list shrink.
        self.tree.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        header = self.tree.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(NAME_COLUMN, QHeaderView.ResizeMode.Stretch)
        self.tree.currentItemChanged.connect(self._picked)
        self.tree.itemDoubleClicked.connect(lambda: attempt(self._rename))

        self.name = QLineEdit()
        self.name.setPlaceholderText("New class: type its name")
        self.name.returnPressed.connect(lambda: attempt(self._add))
        self.add = button("Add", "Add a class of this name", "/symbologyAdd.svg")
        self.rename = button("Rename", "Rename the chosen class")
        self.recolour = button("Colour", "Change the chosen class's colour, in the map too")
        self.merge = button("Merge into", "Give the chosen class's samples to another class")
        self.remove = button("Remove", "Remove the chosen class and its samples")
        for each, action in (
            (self.add, self._add),
            (self.rename, self._rename),
            (self.recolour, self._recolour),
            (self.remove, self._remove),
        ):
            each.clicked.connect(lambda _, action=action: attempt(action))
        self.merge.setMenu(QMenu(self))
        self.merge.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.merge.menu().aboutToShow.connect(self._offer_merges)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(row(self.name, self.add))
        layout.addWidget(self.tree)
        layout.addLayout(row(self.rename, self.recolour, self.merge, self.remove, None))

    @property
    def chosen(self) -> SampleClass | None:
        return next((each for each in self.classes if each.label == self._label), None)

    def choose(self, label: Label | None) -> None:
        self._label = label
        self.show_classes(self._samples)
        self.changed.emit()

    def show_classes(self, samples: SampleLayer | None) -> None:
        self._samples, classes = samples, samples.classes if samples else []
        if all(each.label != self._label for each in classes):
            self._label = None
        self.tree.blockSignals(True)
        if classes != self.classes:
            self.classes = classes
            self._fill()
        item = self.tree.topLevelItem(classes.index(self.chosen)) if self.chosen else None
        if item is not self.tree.currentItem():
            self.tree.setCurrentItem(item)
        self.tree.blockSignals(False)
        self.setEnabled(samples is not None)
        for each in (self.rename, self.recolour, self.remove):
            each.setEnabled(item is not None)
        self.merge.setEnabled(item is not None and len(classes) > 1)

    def _fill(self) -> None:
        """Rows are reused, so that the list does not scroll."""
        while self.tree.topLevelItemCount() > len(self.classes):
            self.tree.takeTopLevelItem(len(self.classes))
        for index, each in enumerate(self.classes):
            item = self.tree.topLevelItem(index) or QTreeWidgetItem(self.tree)
            for column, text in enumerate(
                (KEYS[index : index + 1], each.name, f"{each.n_samples:,}")
            ):
                item.setText(column, text)
            item.setIcon(NAME_COLUMN, swatch(each.colour))
            item.setTextAlignment(0, Qt.AlignmentFlag.AlignCenter)
            item.setTextAlignment(2, Qt.AlignmentFlag.AlignCenter)

    def _picked(self, item: QTreeWidgetItem | None) -> None:
        if item is not None:
            self.choose(self.classes[self.tree.indexOfTopLevelItem(item)].label)

    def _add(self) -> None:
        if not self.name.text().strip():
            self.name.setFocus()
        elif self._samples:
            label = self._samples.add_class(self.name.text())
            self.name.clear()
            self.choose(label)

    def _rename(self) -> None:
        if old := self.chosen:
            name, accepted = QInputDialog.getText(self, "Rename class", "Name", text=old.name)
            if accepted and self._samples and name != old.name:
                self.choose(self._samples.rename(old, name))

    def _recolour(self) -> None:
        if old := self.chosen:
            colour = QColorDialog.getColor(QColor(old.colour), self, "Colour of the class")
            if colour.isValid() and self._samples:
                self._samples.recolour(old, colour.name())

    def _remove(self) -> None:
        if self._samples and self.chosen:
            self._samples.remove(self.chosen)

    def _offer_merges(self) -> None:
        menu = self.merge.menu()
        menu.clear()
        for other in self.classes:
            if other.label != self._label:
                action = menu.addAction(swatch(other.colour), other.name.replace("&", "&&"))
                merge = partial(self._merge, other)
                action.triggered.connect(lambda _, merge=merge: self._attempt(merge))

    def _merge(self, into: SampleClass) -> None:
        if self._samples and self.chosen:
            self._samples.merge(self.chosen, into)
            self.choose(into.label)
