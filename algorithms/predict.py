"""Map a scene with a saved model."""

from __future__ import annotations

from .framework import parameters
from .framework.base import Algorithm, Group
from .framework.declare import Definition
from .framework.job import Job
from .framework.mapping import make_map, open_with_model


class Predict(Algorithm):
    ID = "predict"
    TITLE = "Apply a model"
    GROUP = Group.CLASSIFY
    TAGS = ("predict", "classify", "land cover", "batch", "map")
    HELP = """Makes a class map from an image and a saved model.

    Bands are matched by wavelength where the image and the model both have them, or else by name,
    or else by position. An image that is plainly unlike the training image, as in other units or
    another season, is refused unless you ask for it to be adjusted. Sea and cloud do not count
    against it."""

    def declare(self) -> list[Definition]:
        return [
            parameters.scene(),
            parameters.model_input(),
            parameters.mask(),
            parameters.if_unlike(),
            *parameters.nodata_options(),
            *parameters.map_outputs(),
        ]

    def execute(self, job: Job) -> None:
        with open_with_model(job) as (stream, saved):
            make_map(job, stream, saved.fit, saved.classes)
