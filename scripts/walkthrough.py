"""The toolbox, clicked through in the QGIS desktop. `pictures.py` starts it there."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import processing
import qgis.utils
from processing.core.ProcessingResults import resultsList
from processing.gui.AlgorithmDialog import AlgorithmDialog
from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog
from processing.tools.dataobjects import createContext
from qgis.core import QgsApplication, QgsProject
from qgis.PyQt.QtWidgets import QCheckBox, QDockWidget, QProgressBar

from hyperpursuit.scripts.desktop import FOLDER, IFACE, left_behind, shoot, start, wait

REGISTRY = QgsApplication.processingRegistry()


def open_dialog(name: str, **values: Any) -> AlgorithmDialog:
    dialog = processing.createAlgorithmDialog(f"hyperpursuit:{name}")
    dialog.show()
    dialog.resize(900, 680)
    for parameter, value in values.items():
        dialog.mainWidget().wrappers[parameter].setParameterValue(value, createContext())
    return dialog


def press_run(dialog: AlgorithmDialog) -> None:
    dialog.runButton().click()
    wait(dialog.runButton().isEnabled)


def show_toolbox() -> None:
    window = IFACE.mainWindow()
    window.resize(1200, 780)
    window.findChild(QDockWidget, "Browser").hide()
    toolbox = window.findChild(QDockWidget, "ProcessingToolbox")
    toolbox.show()
    toolbox.searchBox.setText("hyperpursuit")


def first_map() -> dict[str, Any]:
    """Load the sample, choose the class field, and press Run."""
    press_run(dialog := open_dialog("sampledata"))
    dialog.close()
    IFACE.mapCanvas().zoomToFullExtent()
    shoot(IFACE.mainWindow(), "sample")
    dialog = open_dialog("classify", INPUT="Indian Pines image", CLASS_FIELD="class_name")
    shoot(dialog, "dialog")
    press_run(dialog)
    shoot(dialog, "log")
    dialog.close()
    layers = QgsProject.instance().mapLayers().values()
    for node in QgsProject.instance().layerTreeRoot().findLayers():
        node.setItemVisibilityChecked(node.name() == "Class map")
        node.setExpanded(True)  # or collapsing does not reach the view
        node.setExpanded(node.name() == "Class map")
    qgis.utils.plugins["processing"].resultsDock.hide()
    shoot(IFACE.mainWindow(), "map")
    return {
        "layers": {layer.name(): layer.renderer().type() for layer in layers},
        "crs": [layer.crs().authid() for layer in layers],
        "reports": [Path(result.filename).is_file() for result in resultsList.getResults()],
    }


def with_confidence() -> dict[str, Any]:
    """Pick a method by its words, and ask for the confidence too."""
    layers = {"INPUT": "Indian Pines image", "TRAINING": "Indian Pines fields"}
    dialog = open_dialog("classify", **layers, CLASS_FIELD="class_name")
    wrappers = dialog.mainWidget().wrappers
    wrappers["EXTRACT"].wrappedWidget().setCurrentText("Discriminant analysis (da)")
    wrappers["CONFIDENCE"].setParameterValue("TEMPORARY_OUTPUT", createContext())
    wrappers["CONFIDENCE"].wrappedWidget().findChild(QCheckBox).setChecked(True)
    chosen = dialog.createProcessingParameters()["EXTRACT"]
    progress: list[int] = []
    dialog.findChild(QProgressBar).valueChanged.connect(progress.append)
    press_run(dialog)
    dialog.close()
    shoot(IFACE.mainWindow(), "confidence")
    order = [node.name() for node in QgsProject.instance().layerTreeRoot().findLayers()]
    return {"chosen": chosen, "order": order, "progress": sorted(set(progress))}


def batch() -> list[str]:
    """Two rows in the batch dialog. Gives the renderers of the maps that it loads."""
    dialog = BatchAlgorithmDialog(REGISTRY.createAlgorithmById("hyperpursuit:classify"))
    panel = dialog.mainWidget()
    panel.addRow()
    panel.checkLoadLayersOnCompletion.setChecked(True)
    values = {"INPUT": "Indian Pines image", "TRAINING": "Indian Pines fields"}
    values |= {"CLASS_FIELD": "class_id", "PREPROCESS": "average", "EXTRACT": "da"}
    values |= {"COVARIANCE": "pooled", "PRIORS": "equal", "SPATIAL": "none"}
    for row in range(2):
        for parameter, column in panel.parameter_to_column.items():
            if parameter in values:
                panel.wrappers[row][column].setParameterValue(values[parameter], createContext())
        cell = panel.tblParameters.cellWidget(row + 1, panel.parameter_to_column["OUTPUT"])
        cell.setValue(str(FOLDER / f"batch{row}.tif"))
    dialog.show()
    press_run(dialog)
    shoot(dialog, "batch")
    layers = QgsProject.instance().mapLayers().values()
    return [layer.renderer().type() for layer in layers if "batch" in Path(layer.source()).name]


def reload_plugin() -> dict[str, Any]:
    def count() -> int:
        return sum(each.id().startswith("hyperpursuit:") for each in REGISTRY.algorithms())

    enabled = count()
    qgis.utils.unloadPlugin("hyperpursuit")
    disabled = count(), left_behind()
    qgis.utils.loadPlugin("hyperpursuit")
    qgis.utils.startPlugin("hyperpursuit")
    return {"enabled": enabled, "disabled": disabled, "again": count()}


def main() -> dict[str, Any]:
    show_toolbox()
    return {**first_map(), **with_confidence(), "batch": batch(), **reload_plugin()}


start(main)
