"""Offer the places whose labels would improve the map most."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from qgis.core import QgsField, QgsFields, QgsWkbTypes

from ..core.assess.suggestions import Suggestion, suggest
from ..core.assess.survey import Allowed, Where
from ..core.errors import HyperpursuitError
from ..core.fit.training import fit
from ..core.monitor import Part
from ..core.options import Options
from .files.maps.exclusion import Exclusion
from .files.raster.grid import Grid
from .files.samples.outlines import ONE_PIXEL, POLYGON, outline, single_kind
from .files.samples.sample_sets import Training
from .files.samples.shapes import read_mask
from .files.write.suggestion_style import style_suggestions
from .files.write.vector_output import make_feature, make_fields
from .framework import declare, parameters
from .framework.base import Algorithm, Group
from .framework.fitting import open_training
from .framework.job import Job

# Later places in a batch cannot learn from the labels of earlier ones, so more gain little.
MAX_POINTS = 500
TRAINING_SHARE = 0.8  # of the progress bar
COLUMNS = {"rank": int, "likely_class": str, "reason": str}


class Suggest(Algorithm):
    ID = "suggest"
    TITLE = "Suggest where to sample"
    GROUP = Group.TRAINING
    TAGS = ("active learning", "uncertainty", "label", "improve", "missing class", "points")
    HELP = """Finds the places whose labels would improve the map most, and says why.

    They are where the classifier is torn between classes over much ground, and where the ground
    is like none of your classes, so that one may be missing. No two are of the same kind.

    Choose each place's class from the list in its class field, and delete any that you cannot
    tell. Then copy them into your training samples, and classify or run this again. Several
    rounds of 20 do more than one round of 100.

    These places are the hard ones, so do not use them to measure accuracy."""

    def declare(self) -> list[declare.Definition]:
        within = (
            "Polygons, or a raster on any grid that is not 0 there, such as the ground that you "
            "can visit. Without it, places come from the whole image."
        )
        return [
            *parameters.training_inputs(),
            declare.integer(
                "N_POINTS", "Number of places", "How many to label now.", 20, 1, MAX_POINTS
            ),
            declare.area("WITHIN", "Only within", within),
            parameters.bands(),
            declare.advanced(parameters.option("seed")),
            declare.vector_output(
                "OUTPUT",
                "Places to label",
                "One pixel each, best first, with the samples' kind of geometry, an empty class "
                "field, and rank, likely_class and reason.",
            ),
        ]

    def execute(self, job: Job) -> None:
        count, seed = job.integer("N_POINTS"), job.integer("SEED")
        with open_training(job) as training, _within(job, training.scene.grid) as inside:
            job.feedback.setProgressText("Training")
            scene, monitor = training.scene, job.monitor
            part = Part(monitor, 0, TRAINING_SHARE)
            model = fit(training.samples, Options(seed=seed), scene, part)
            job.feedback.setProgressText("Looking for places")
            allowed = Allowed(lambda window: training.labels.paint(window) < 0, inside)
            places = suggest(model, scene, training.samples, count, allowed, seed, monitor)
        if len(places) < count:
            monitor.warn(f"The area has room for only {len(places)} of the {count} places.")
        if unknown := sum(place.unknown for place in places):
            monitor.log(f"Places that are like no class: {unknown}. A class may be missing.")
        _write(job, training, places)


@contextmanager
def _within(job: Job, grid: Grid) -> Iterator[Where | None]:
    if not job.has("WITHIN"):
        yield None
    elif polygons := job.optional_vector("WITHIN"):
        if QgsWkbTypes.geometryType(polygons.source.wkbType()) != POLYGON:
            raise HyperpursuitError("WITHIN takes polygons or a raster. Buffer the layer first.")
        yield read_mask(polygons, grid, job.monitor).inside
    else:
        context = job.context.transformContext()
        marked = Exclusion("WITHIN", job.raster("WITHIN"), grid, context)
        with marked:
            yield marked.hides


def _write(job: Job, training: Training, places: Sequence[Suggestion]) -> None:
    layer, grid, names = job.vector("TRAINING"), training.scene.grid, training.samples.class_names
    given = layer.source.fields()[layer.field_index(job.text("CLASS_FIELD"))]
    # A bare copy: a constraint such as NOT NULL would refuse the empty value.
    fields = QgsFields()
    fields.append(QgsField(given.name(), given.type(), len=given.length(), prec=given.precision()))
    # Pasting goes by name, so if the class field has one of ours, it is ours that gives way.
    columns = {name + "_1" * (name == given.name().lower()): kind for name, kind in COLUMNS.items()}
    kind = single_kind(layer.source.wkbType())
    features = (
        make_feature(
            [None, rank, names[place.classes[0]], place.reason(names)],
            outline(ONE_PIXEL, (place.row, place.column), grid, QgsWkbTypes.geometryType(kind)),
        )
        for rank, place in enumerate(places, 1)
    )
    style = partial(style_suggestions, given.name(), training.labels.legend, list(columns))
    job.write_vector("OUTPUT", make_fields(columns, fields), features, kind, grid.crs, style)
