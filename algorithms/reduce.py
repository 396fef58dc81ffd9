"""Reduce a scene's bands to the features that separate the classes."""

from __future__ import annotations

from .files.write.image_output import write_features
from .framework import parameters
from .framework.base import Algorithm, Group
from .framework.declare import Definition
from .framework.fitting import open_training, train_extractor, write_report
from .framework.job import Job
from .framework.mapping import reduced_output, stream_of, warn
from .report.model_reports import extraction_report


class Reduce(Algorithm):
    ID = "reduce"
    TITLE = "Reduce bands"
    GROUP = Group.FEATURES
    TAGS = (
        "dimensionality reduction",
        "feature extraction",
        "projection pursuit",
        "discriminant analysis",
        "PCA",
        "DBFE",
        "NWFE",
    )
    HELP = """Turns many bands into a few features that keep your classes apart. The result
    opens as a colour composite, and can go into Classify an image or any other tool.

    Extraction left at auto is discriminant analysis, which gives at most one feature fewer than
    there are classes. Save the model to reduce other images in the same way."""

    def declare(self) -> list[Definition]:
        return [
            *parameters.training_inputs(),
            *parameters.reduction_options(),
            reduced_output(),
            parameters.model_output(),
            parameters.report(),
        ]

    def execute(self, job: Job) -> None:
        options = parameters.read_reduction_options(job)
        with open_training(job) as training:
            run = train_extractor(job, training, options)
            warn(
                job, write_features(stream_of(job, training.scene), run.model, job.output("OUTPUT"))
            )
            write_report(job, extraction_report, run)
