"""Train on samples and map the scene, in one run."""

from __future__ import annotations

from dataclasses import replace

from .framework import parameters
from .framework.base import Algorithm, Group
from .framework.declare import Definition
from .framework.fitting import open_training, train_classifier, write_report
from .framework.job import Job
from .framework.mapping import make_map, stream_of
from .report.model_reports import training_report


class Classify(Algorithm):
    ID = "classify"
    TITLE = "Classify an image"
    GROUP = Group.CLASSIFY
    TAGS = (
        "supervised",
        "land cover",
        "hyperspectral",
        "multispectral",
        "maximum likelihood",
        "ECHO",
        "map",
    )
    HELP = """Makes a class map from an image and samples of each class. It works with a few
    bands or hundreds, and with fewer training pixels than bands.

    Choose the image, the samples and their class field, and run. The method is chosen by
    testing on samples that were held out, and the log and the report say what was chosen. Any
    option that you set under Advanced is obeyed.

    The accuracy is never measured on training pixels. It comes from the validation samples if
    you give them, and otherwise from cross-validation on ground away from the samples."""

    def declare(self) -> list[Definition]:
        return [
            *parameters.training_inputs(),
            parameters.validation(),
            parameters.mask(),
            *parameters.method_options(),
            *parameters.map_outputs(),
            parameters.report(),
            parameters.model_output(),
            *parameters.accuracy_results(),
        ]

    def execute(self, job: Job) -> None:
        options = parameters.read_options(job)
        with open_training(job) as training:
            stream = stream_of(job, training.scene)
            run = train_classifier(job, training, options)
            summary, warnings = make_map(job, stream, run.model, training.classes)
            training = replace(training, notes=(*training.notes, *warnings))
            write_report(job, training_report, replace(run, training=training, map=summary))
