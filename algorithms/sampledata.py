"""Copy the Indian Pines scene and its fields, for a first try."""

from __future__ import annotations

import shutil

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsFillSymbol,
    QgsRendererCategory,
    QgsVectorLayer,
)

from ..core.descriptions import MapClass
from .files.colours import with_colours
from .files.write.styles import style_composite
from .files.write.vector_output import make_feature, make_fields
from .framework import declare
from .framework.base import Algorithm, Group
from .framework.job import Job
from .framework.resources import ROOT

# The bands at 860, 657 and 557 nm, each between its 2nd and 98th percentiles.
COLOUR_INFRARED = ((50, 4241, 7457), (27, 2299, 5383), (17, 2681, 5790))
# The names come first, since dialogs offer a layer's first field as the class field.
COLUMNS = {"class_name": str, "class_id": int}


class SampleData(Algorithm):
    ID = "sampledata"
    TITLE = "Load sample data (Indian Pines)"
    GROUP = Group.TRAINING
    TAGS = ("example", "demo", "tutorial", "aviris", "hyperspectral")
    HELP = """Adds a hyperspectral image and its labelled fields to the project, for a first map.

    Next open Classify an image, choose these two layers and the class field class_name, and run.

    The image is AVIRIS, 145 x 145 pixels of 200 bands, with 16 classes. Its georeferencing is
    nominal. Credit: Baumgardner, Biehl and Landgrebe (2015), Purdue University Research
    Repository, doi:10.4231/R7RX991C, CC BY 3.0."""

    def flags(self) -> int:
        # This is often the first use of its CRS, which must not be made in a worker: see `Inputs`.
        return super().flags() | self.Flag.FlagNoThreading

    def declare(self) -> list[declare.Definition]:
        return [
            declare.raster_output("OUTPUT", "Indian Pines image", "A copy of the image."),
            declare.vector_output(
                "TRAINING",
                "Indian Pines fields",
                "Polygons with class_id and class_name.",
                kind=declare.POLYGONS,
            ),
        ]

    def execute(self, job: Job) -> None:
        shutil.copyfile(ROOT / "sample" / "scene.tif", job.output("OUTPUT"))
        style_composite(job.output("OUTPUT"), COLOUR_INFRARED)
        layer = QgsVectorLayer(str(ROOT / "sample" / "fields.gpkg"), "fields", "ogr")
        features = [
            make_feature([feature[name] for name in COLUMNS], feature.geometry())
            for feature in layer.getFeatures()
        ]
        renderer = _by_class(sorted({feature[0] for feature in features}))
        job.write_vector(
            "TRAINING", make_fields(COLUMNS), features, layer.wkbType(), layer.crs(), renderer
        )


def _by_class(names: list[str]) -> QgsCategorizedSymbolRenderer:
    """Translucent, so that the image shows through. A map takes its colours from this style."""
    categories = []
    for each in with_colours([MapClass(0, name, "") for name in names]):
        symbol = QgsFillSymbol.createSimple({"color": each.colour, "outline_color": "white"})
        symbol.setOpacity(0.7)
        categories.append(QgsRendererCategory(each.name, symbol, each.name))
    return QgsCategorizedSymbolRenderer("class_name", categories)
