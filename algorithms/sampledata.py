"""Copy the Indian Pines scene and its fields, for a first try."""

from __future__ import annotations

import shutil

from qgis.core import QgsVectorLayer

from . import declare
from .base import Algorithm, Group
from .job import Job
from .resources import ROOT


class SampleData(Algorithm):
    ID = "sampledata"
    TITLE = "Load sample data (Indian Pines)"
    GROUP = Group.TRAINING
    TAGS = ("example", "demo", "tutorial", "aviris", "hyperspectral")
    HELP = """Adds a hyperspectral image and its labelled fields to the project, for a first map.

    Next open Classify an image, and choose class_name as the class field.

    The image is AVIRIS, 145 x 145 pixels of 200 bands, with 16 classes. Its georeferencing is
    nominal. Credit: Baumgardner, Biehl and Landgrebe (2015), Purdue University Research
    Repository, doi:10.4231/R7RX991C, CC BY 3.0."""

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
        fields = QgsVectorLayer(str(ROOT / "sample" / "fields.gpkg"), "fields", "ogr")
        job.write_features(
            "TRAINING", fields.fields(), list(fields.getFeatures()), fields.wkbType(), fields.crs()
        )
