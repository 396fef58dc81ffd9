"""The labelling panel, from an empty project to a saved map, by mouse and keyboard alone.

`pictures.py` starts it in the desktop. The sample's reference map stands in for the user's eyes.
"""

from __future__ import annotations

import zipfile
from typing import Any

import numpy as np
import qgis.utils
from osgeo import gdal
from processing.gui.AlgorithmDialog import AlgorithmDialog
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsPointXY,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QPoint, Qt
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import QApplication, QDialogButtonBox, QDockWidget, QMessageBox, QWidget

from hyperpursuit.scripts.desktop import (
    CANVAS,
    FOLDER,
    IFACE,
    answering,
    click,
    hover,
    left_behind,
    on_screen,
    open_panel,
    pause,
    press,
    shoot,
    start,
    wait,
)
from hyperpursuit.scripts.headless import ROOT

KEY, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier
PROJECT, WINDOW = QgsProject.instance(), IFACE.mainWindow()
TRUTH = gdal.Open(str(ROOT / "sample" / "truth.tif")).ReadAsArray()
# Each class's values in the reference map, and the rows and columns to click.
CLASSES = {
    "Woods": ((14, 15), [(128, 100), (34, 100)]),
    "Corn": ((2, 3, 4), [(37, 52), (55, 98), (78, 78)]),
    "Soybean": ((10, 11, 12), [(103, 35), (53, 83), (4, 107)]),
    "Hay": ((8,), [(46, 131)]),
    "Grass": ((5, 6, 7), [(105, 64), (62, 31), (80, 8)]),
    "Wheat": ((13,), []),
}
WHEAT_FIELD = [(118, 27), (118, 43), (123, 43), (123, 27)]


class User:
    def __init__(self) -> None:
        self.dock = open_panel()
        self.session = self.dock.session

    def settle(self) -> None:
        wait(lambda: not (self.session.busy or self.dock.drawing.proposals.busy))

    def place(self, row: int, column: int) -> QPoint:
        x, y = self.session.image.grid.coordinates(row + 0.5, column + 0.5)
        return on_screen(
            CANVAS.mapSettings().layerToMapCoordinates(self.session.image_layer, QgsPointXY(x, y))
        )

    def click_pixel(self, row: int, column: int) -> None:
        click(CANVAS.viewport(), self.place(row, column))
        wait(lambda: not self.dock.drawing.proposals.busy)

    def add_class(self, name: str) -> None:
        click(self.dock.classes.name)
        press(name)
        press(KEY.Key_Return)
        wait()

    def counts(self) -> dict[str, int]:
        """As the list shows them."""
        self.settle()
        tree = self.dock.classes.tree
        rows = map(tree.topLevelItem, range(tree.topLevelItemCount()))
        return {item.text(1): int(item.text(2)) for item in rows}

    def preview(self) -> np.ndarray:
        """The names that the live layer shows."""
        self.settle()
        return names_in(self.session.preview.layer)


def names_in(layer: QgsRasterLayer) -> np.ndarray:
    names = {each.value: each.label for each in layer.renderer().classes()}
    return np.vectorize(names.get)(gdal.Open(layer.source()).ReadAsArray())


def layer_names() -> list[str]:
    return [layer.name() for layer in PROJECT.layerTreeRoot().layerOrder()]


def type_over(text: str) -> None:
    press(KEY.Key_A, CONTROL)
    press(text)
    press(KEY.Key_Return)


def begin(user: User) -> dict[str, Any]:
    dock = user.dock
    shoot(WINDOW, "empty")
    click(dock.example)
    wait(lambda: user.session.image)
    CANVAS.zoomToFullExtent()
    answering(lambda: click(dock.layers.new), lambda _: type_over(str(FOLDER / "samples.gpkg")))
    shoot(WINDOW, "new")
    user.add_class("Woods")
    user.click_pixel(*CLASSES["Woods"][1][0])
    sizes = [dock.drawing.proposals.pending.n_pixels]
    shoot(WINDOW, "patch")
    for keys in ("----", "++++"):
        press(keys)
        user.settle()
        sizes.append(dock.drawing.proposals.pending.n_pixels)
    before = user.counts()
    press(KEY.Key_Escape)
    press(KEY.Key_Return)
    return {"patch sizes": sizes, "before keeping": [before, user.counts()]}


def label(user: User) -> dict[str, Any]:
    seen: dict[str, Any] = {}
    for name, (_, pixels) in CLASSES.items():
        if name != "Woods":
            user.add_class(name)
        for pixel in pixels:
            user.click_pixel(*pixel)
            press(KEY.Key_Return)
        user.settle()
        if name == "Woods":
            seen["one class"] = layer_names(), user.dock.advice.text()
        elif name == "Corn":
            first = user.session.preview.layer.id()
    click(user.dock.drawing.polygon)
    for corner in WHEAT_FIELD:
        user.click_pixel(*corner)
    shoot(WINDOW, "polygon")
    click(CANVAS.viewport(), button=Qt.MouseButton.RightButton)
    click(user.dock.drawing.patch)
    seen["drawn"] = user.counts()
    seen["same preview"] = user.session.preview.layer.id() == first
    press(KEY.Key_Z, CONTROL)
    seen["undone"] = user.counts()["Wheat"], "Wheat" in user.preview()
    press(KEY.Key_Z, CONTROL | Qt.KeyboardModifier.ShiftModifier)
    seen["redone"] = user.counts()["Wheat"], "Wheat" in user.preview()
    return seen | {"layers": layer_names()}


def look(user: User) -> dict[str, Any]:
    press("2")
    hover(CANVAS.viewport(), user.place(40, 130))
    wait(lambda: user.dock.plot.pixel is not None)
    image = gdal.Open(user.session.image_layer.source())
    shoot(WINDOW, "panel")
    seen = {
        "key 2": user.dock.classes.chosen.name,
        "curves": len(user.dock.plot.curves),
        "cursor": np.array_equal(user.dock.plot.pixel, image.ReadAsArray(130, 40, 1, 1).ravel()),
        "views": [],
    }
    for key in "hhcc":
        press(key)
        user.settle()
        layer = user.session.preview.layer
        is_shown = layer in CANVAS.layers()
        seen["views"].append(layer.renderer().type() if is_shown else "hidden")
        if seen["views"][-1] == "singlebandpseudocolor":
            shoot(WINDOW, "confidence")
    return seen


def follow_suggestions(user: User) -> dict[str, Any]:
    """Through more than one batch."""
    before, labelled, pixels = sum(user.counts().values()), 0, set()
    click(user.dock.next)
    for _ in range(12):
        wait(lambda: user.dock.drawing.proposals.pending)
        pixels.add(pixel := user.dock.drawing.proposals.pending.pixel)
        keys = [str(n) for n, (codes, _) in enumerate(CLASSES.values(), 1) if TRUTH[pixel] in codes]
        if keys and not labelled:
            user.settle()
            shoot(WINDOW, "suggestion")
        in_view = CANVAS.viewport().rect().contains(user.place(*pixel))
        press(keys[0] if keys and in_view else "n")
        labelled += len(keys)
    wait(lambda: user.dock.drawing.proposals.pending)
    press(KEY.Key_Escape)
    added = sum(user.counts().values()) - before
    return {"suggested": len(pixels), "labelled": labelled, "added": added}


def pan(user: User) -> dict[str, Any]:
    """Close in, change the samples so that only the view is mapped, and move away.

    From here on the map is in another CRS than the image, as it is over a web map.
    """
    PROJECT.setCrs(QgsCoordinateReferenceSystem("EPSG:3857"))
    wait()
    CANVAS.zoomToFullExtent()
    CANVAS.zoomByFactor(0.3)
    wait()
    press("3")
    user.click_pixel(75, 70)
    user.click_pixel(75, 70)
    user.settle()
    model, windows = user.session.fitted, [user.session.preview.map.window]
    press(KEY.Key_Left)
    user.settle()
    windows.append(user.session.preview.map.window)
    seen = {"columns": [each.column for each in windows], "refit": user.session.fitted is not model}
    count = user.counts()["Soybean"]
    click(user.dock.drawing.erase)
    user.click_pixel(75, 70)
    seen["erased"] = count - user.counts()["Soybean"]
    press("n")
    wait(lambda: user.dock.drawing.proposals.pending)
    place = user.place(*user.dock.drawing.proposals.pending.pixel)
    press(KEY.Key_Escape)
    seen["place in view"] = CANVAS.viewport().rect().contains(place)
    CANVAS.zoomToFullExtent()
    return seen


def change_classes(user: User) -> dict[str, Any]:
    def choose_colour(dialog: QWidget) -> None:
        dialog.setCurrentColor(QColor("#aa00aa"))
        click(dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Ok))

    def choose_grass(menu: QWidget) -> None:
        grass = next(action for action in menu.actions() if action.text() == "Grass")
        click(menu, menu.actionGeometry(grass).center())

    classes, before = user.dock.classes, user.counts()
    press("1")
    answering(lambda: click(classes.rename), lambda _: type_over("Forest"))
    answering(lambda: click(classes.recolour), choose_colour)
    click(
        classes.tree.viewport(), classes.tree.visualItemRect(classes.tree.topLevelItem(3)).center()
    )
    answering(lambda: click(classes.merge), choose_grass)
    merged = user.counts()
    click(user.dock.drawing.undo)
    return {
        "before": list(before.items()),
        "merged": merged,
        "unmerged": list(user.counts().items()),
    }


def make_map(user: User) -> dict[str, Any]:
    preview = user.preview()
    click(user.dock.drawing.save)
    user.settle()
    PROJECT.write(str(FOLDER / "project.qgz"))
    with zipfile.ZipFile(FOLDER / "project.qgz") as archive:
        saved = archive.read("project.qgs").decode()
    mentions = [text in saved for text in ("samples.gpkg", "vsimem")]
    click(user.dock.make)
    wait()
    dialog = next(w for w in QApplication.topLevelWidgets() if isinstance(w, AlgorithmDialog))
    dialog.mainWidget().setParameters({"OUTPUT": str(FOLDER / "map.tif")})
    shoot(dialog, "filled")
    click(dialog.runButton())
    wait(dialog.runButton().isEnabled)
    dialog.close()
    shoot(WINDOW, "made")
    (made,) = [each for each in PROJECT.mapLayers().values() if each.source().endswith("map.tif")]
    colours = {each.label: each.color.name() for each in made.renderer().classes()}
    return {
        "agreement": float(np.mean(names_in(made) == preview)),
        "forest": colours["Forest"],
        "project mentions": mentions,
    }


def save(box: QMessageBox) -> None:
    """The samples, but not the project."""
    choices = QMessageBox.StandardButton
    wanted = choices.Save if "samples" in box.text() else choices.Discard
    click(box.button(wanted) or box.button(choices.Yes))


def interrupt(user: User) -> dict[str, Any]:
    """Close the project, remove a layer and unload the plugin, each while a task runs."""

    def add_sample(row: int, column: int) -> None:
        press("2")
        user.click_pixel(row, column)
        press(KEY.Key_Return)
        pause(10)
        seen["in mid-task"].append(user.session.busy)

    def on_file() -> QgsVectorLayer:
        return QgsVectorLayer(str(FOLDER / "samples.gpkg"), "samples")

    seen: dict[str, Any] = {"in mid-task": [], "on file": [on_file().featureCount()]}
    CANVAS.setFocus()
    press("h")
    add_sample(22, 12)
    image = user.session.image_layer.source()
    answering(IFACE.actionNewProject().trigger, save)
    user.settle()
    seen["closed"] = layer_names(), user.dock.advice.text()
    seen["on file"].append(on_file().featureCount())

    for removed in ("image", None):
        IFACE.addRasterLayer(image, "image")
        if removed:
            PROJECT.addMapLayer(on_file())
        wait(lambda: user.session.preview.layer)
        click(user.dock.drawing.patch)
        CANVAS.setFocus()
        add_sample(*((80, 50) if removed else (100, 30)))
        if removed:
            seen["reopened"] = [each.name for each in user.dock.classes.classes]
            PROJECT.removeMapLayer(user.session.image_layer)
            user.settle()
            seen["image removed"] = layer_names(), user.dock.advice.text()
    layer = user.session.samples.layer
    qgis.utils.unloadPlugin("hyperpursuit")
    wait()
    docks = WINDOW.findChildren(QDockWidget, "HyperpursuitLabelling")
    seen["unloaded"] = sorted(layer_names()), left_behind(), len(docks)
    seen["unsaved"] = len(layer.editBuffer().addedFeatures())
    press("1")
    click(CANVAS.viewport())
    return seen


def quit_in_mid_task() -> None:
    """With the plugin loaded again, and three samples unsaved."""
    qgis.utils.loadPlugin("hyperpursuit")
    qgis.utils.startPlugin("hyperpursuit")
    wait()
    user = User()
    user.settle()
    CANVAS.setFocus()
    press("1")
    user.click_pixel(14, 125)
    press(KEY.Key_Return)
    answering(IFACE.actionExit().trigger, save)


def main() -> dict[str, Any]:
    WINDOW.resize(1260, 880)
    WINDOW.findChild(QDockWidget, "Browser").hide()
    wait()
    user, seen = User(), {}
    for step in (begin, label, look, follow_suggestions, pan, change_classes, make_map, interrupt):
        seen[step.__name__] = step(user)
    return seen


start(main, quit_in_mid_task)
