"""Train on samples and map the scene, in one run."""

from __future__ import annotations

from .framework import parameters
from .framework.base import Algorithm, Group
from .framework.declare import Definition
from .framework.fitting import accuracy_outputs, open_training, train_classifier, write_report
from .framework.job import Job
from .framework.mapping import stream_of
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

    Choose the image, the samples and their class field, and run. The log and the report say what
    was done. Any option that you set under Advanced is obeyed.

    The accuracy never comes from pixels that trained the model. It is measured on the validation
    samples if you give some. Otherwise it is estimated for the whole map, with a range."""

    def declare(self) -> list[Definition]:
        return [
            *parameters.training_inputs(),
            parameters.validation(),
            parameters.mask(),
            *parameters.method_options(),
            *parameters.map_outputs(),
            parameters.report(),
            parameters.model_output(),
            *accuracy_outputs(),
        ]

    def execute(self, job: Job) -> None:
        options = parameters.read_options(job)
        with open_training(job) as training:
            run = train_classifier(job, training, options, stream_of(job, training.scene))
            write_report(job, training_report, run)
