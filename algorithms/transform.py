"""Reduce a scene's bands with a saved model."""

from __future__ import annotations

from .files.write.image_output import write_features
from .framework import parameters
from .framework.base import Algorithm, Group
from .framework.declare import Definition
from .framework.job import Job
from .framework.mapping import open_with_model, reduced_output, warn


class Transform(Algorithm):
    ID = "transform"
    TITLE = "Reduce bands with a model"
    GROUP = Group.FEATURES
    TAGS = ("transform", "project", "feature extraction", "dimensionality reduction", "batch")
    HELP = """Computes a saved model's features for an image, so that several images are reduced
    in the same way.

    Bands are matched and the image is checked as in Apply a model. Each pixel's features come
    from its own spectrum, unless the model is from version 1.0 and smooths them."""

    def declare(self) -> list[Definition]:
        return [
            parameters.scene(),
            parameters.model_input(),
            parameters.if_unlike(),
            *parameters.nodata_options(),
            reduced_output(),
        ]

    def execute(self, job: Job) -> None:
        with open_with_model(job) as (stream, saved):
            warn(job, write_features(stream, saved.fit, job.output("OUTPUT")))
