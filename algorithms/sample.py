"""Draw stratified random points from a class map, for the user to label."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np
from qgis.core import QgsGeometry, QgsPointXY, QgsWkbTypes

from ..core.assess.stratified import allocate, shortlist_limits
from ..core.descriptions import MapClass
from ..core.errors import HyperpursuitError
from ..core.options import RANGES
from .files.maps.blind_form import blind_form
from .files.maps.map_sample import draw_pixels
from .files.maps.map_survey import survey
from .files.maps.references import MAP_CLASS_FIELD, NUMBER_FIELD, REFERENCE_FIELD, STRATUM_FIELD
from .files.raster.grid import Grid
from .files.write.vector_output import make_feature, make_fields
from .framework import declare
from .framework.base import Algorithm, Group
from .framework.destinations import Style
from .framework.job import Job
from .framework.mapping import class_map_input, open_class_map

MAX_POINTS = 100_000
FEWEST_FOR_A_VARIANCE = 2
COLUMNS = {NUMBER_FIELD: int, REFERENCE_FIELD: str, STRATUM_FIELD: int, MAP_CLASS_FIELD: str}


class Sample(Algorithm):
    ID = "sample"
    TITLE = "Draw reference points"
    GROUP = Group.ACCURACY
    TAGS = ("stratified", "random", "sample", "points", "validation", "olofsson", "design")
    HELP = """Draws random points from each class of a map, for you to label.

    Choose each point's true class from the list in its field 'reference'. The form and the
    attribute table hide what the map says, so that it cannot sway you. Judge the class from
    better imagery or in the field, with the map turned off, and do not move or skip the hard
    ones. The points are in random order, so if you stop early, what you have labelled
    is still a random sample.

    Then give the points to Assess a map's accuracy. It knows them by their field 'stratum', and
    gives accuracies and class areas with 95% intervals."""

    def declare(self) -> list[declare.Definition]:
        total = "Shared among the classes by their area. More points give narrower intervals."
        least = "Rare classes get this many, as far as the number of points allows."
        seed = "The same map and seed give the same points."
        return [
            class_map_input(),
            declare.integer("N_POINTS", "Number of points", total, 500, 2, MAX_POINTS),
            declare.integer(
                "MIN_PER_CLASS", "Fewest in a class", least, 50, FEWEST_FOR_A_VARIANCE, MAX_POINTS
            ),
            declare.advanced(declare.integer("SEED", "Random seed", seed, 0, *RANGES["seed"])),
            declare.vector_output(
                "OUTPUT",
                "Reference points",
                "Points at pixel centres, with an empty field 'reference' to fill in.",
                kind=declare.POINTS,
            ),
        ]

    def execute(self, job: Job) -> None:
        monitor = job.monitor
        with open_class_map(job, "INPUT") as class_map:
            found = survey(class_map, [], monitor, lambda done: monitor.progress(0.3 * done))
            values = sorted(found.pixels)
            sizes = np.array([found.pixels[value] for value in values], np.int64)
            areas = np.array([found.areas[value] for value in values])
            classes = class_map.classes(values)
            counts = _allocate(job, classes, areas, sizes)
            drawn = draw_pixels(
                class_map, np.array(values), counts, shortlist_limits(counts, areas, sizes),
                job.integer("SEED"), monitor, lambda done: monitor.progress(0.3 + 0.7 * done),
            )  # fmt: skip
            in_legend = (class_map.names.keys() | values) - class_map.unclassified
            form = partial(blind_form, class_map.classes(sorted(in_legend)))
        _write(job, class_map.grid, classes, form, *drawn)


def _allocate(
    job: Job, classes: Sequence[MapClass], areas: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    total, minimum = job.integer("N_POINTS"), job.integer("MIN_PER_CLASS")
    if total < (needed := FEWEST_FOR_A_VARIANCE * len(classes)):
        raise HyperpursuitError(
            f"N_POINTS is {total}, too few for the map's {len(classes)} classes. "
            f"Give at least {needed}."
        )
    counts = allocate(areas, sizes, total, minimum)
    shares = ", ".join(f"{each.name} {count:,}" for each, count in zip(classes, counts))
    job.monitor.log(f"Drawing {counts.sum():,} points: {shares}.")
    if (counts < np.minimum(sizes, minimum)).any():
        job.monitor.warn(
            f"Some classes get fewer than {minimum} points. "
            f"N_POINTS={np.minimum(sizes, minimum).sum()} would give each that many."
        )
    return counts


def _write(
    job: Job,
    grid: Grid,
    classes: Sequence[MapClass],
    form: Style,
    rows: np.ndarray,
    columns: np.ndarray,
    strata: np.ndarray,
) -> None:
    points = map(QgsPointXY, *grid.coordinates(rows + 0.5, columns + 0.5))
    features = (
        make_feature(
            [number, None, classes[stratum].value, classes[stratum].name],
            QgsGeometry.fromPointXY(point),
        )
        for number, (stratum, point) in enumerate(zip(strata, points), start=1)
    )
    fields = make_fields(COLUMNS)
    job.write_vector("OUTPUT", fields, features, QgsWkbTypes.Type.Point, grid.crs, form)
