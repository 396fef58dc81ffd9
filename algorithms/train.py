"""Train on samples and save the model."""

from __future__ import annotations

from .framework import parameters
from .framework.base import Algorithm, Group
from .framework.declare import Definition
from .framework.fitting import accuracy_outputs, open_training, train_classifier, write_report
from .framework.job import Job
from .report.model_reports import training_report


class Train(Algorithm):
    ID = "train"
    TITLE = "Train a model"
    GROUP = Group.CLASSIFY
    TAGS = ("fit", "supervised", "classifier", "hyperspectral", "model")
    HELP = """Fits a classifier to samples of each class and saves it, to map any number of
    images from the same sensor with Apply a model.

    The options and the accuracy are those of Classify an image, and applying the model to the
    same image gives exactly its map."""

    def declare(self) -> list[Definition]:
        return [
            *parameters.training_inputs(),
            parameters.validation(),
            *parameters.method_options(),
            parameters.model_output(optional=False),
            parameters.report(),
            *accuracy_outputs(),
        ]

    def execute(self, job: Job) -> None:
        options = parameters.read_options(job)
        with open_training(job) as training:
            write_report(job, training_report, train_classifier(job, training, options))
