"""Find training features whose class is probably wrong."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
from qgis.core import QgsFields

from ..core.suspects import check_features
from . import declare, parameters
from .base import Algorithm, Group
from .files.features import FeatureInput
from .files.labels import PIXELS_PER_CLASS
from .files.suspect_style import suspect_renderer
from .files.training import Training
from .files.vector_output import make_feature, make_fields
from .job import Job
from .training_run import open_training

COLUMNS = {
    "n_pixels": int,
    "agreement": float,
    "looks_like": str,
    "suspect": bool,
    "evidence": float,
}
NO_PIXELS = (0, None, None, False, None)


class CheckTraining(Algorithm):
    ID = "checktraining"
    TITLE = "Check training samples"
    GROUP = Group.TRAINING
    TAGS = ("mislabelled", "outliers", "errors", "quality", "clean", "label noise")
    HELP = """Finds samples that probably have the wrong class, and shows them in red.

    Each sample is judged by a model trained without it. agreement is the share of its pixels that
    the model gives its own class, and looks_like is the class that most of them get. Similar
    classes often disagree, so a sample is a suspect only if its own class fits far worse than
    another. Look at suspects on the image: some are right but unusual, and worth keeping.

    The only sample of a class cannot be judged."""

    def declare(self) -> list[declare.Definition]:
        return [
            *parameters.training_inputs(),
            parameters.bands(),
            declare.advanced(parameters.option("seed")),
            declare.vector_output(
                "OUTPUT",
                "Checked samples",
                "The samples with n_pixels, agreement, looks_like, suspect and evidence, which "
                "is larger the worse a sample fits its class.",
            ),
            declare.number_result("N_SUSPECTS", "Number of suspects"),
        ]

    def execute(self, job: Job) -> None:
        layer = job.features("TRAINING")
        # Enough for every feature to get a pixel.
        limit = max(PIXELS_PER_CLASS, layer.source.featureCount())
        with open_training(job, limit) as training:
            _write(job, layer, _judge(job, training))


def _judge(job: Job, training: Training) -> dict[int, tuple[Any, ...]]:
    """The values of COLUMNS, by the id of each feature that has pixels."""
    samples = training.samples
    _, first, owners, sizes = np.unique(training.source_ids, True, True, True)
    # The parts of a multipart feature share a label, so they must not vouch for each other.
    whole = replace(
        samples, feature_ids=training.source_ids, group_ids=samples.group_ids[first][owners]
    )
    verdicts = check_features(whole, job.integer("SEED"), job.monitor)
    names = np.array([*samples.class_names, None])
    given, looks_like, suspect = (
        names[samples.labels[first]],
        names[verdicts.looks_like],
        verdicts.suspect,
    )
    job.results["N_SUSPECTS"] = suspect.sum()
    job.monitor.log(f"Suspects: {suspect.sum():,} of {len(suspect):,} samples.")
    for (name, other), count in Counter(zip(given[suspect], looks_like[suspect])).most_common(10):
        job.monitor.log(f"Labelled '{name}' but like '{other}': {count:,}.")
    for name in sorted(set(given[verdicts.looks_like < 0])):
        job.monitor.warn(f"Class '{name}' has too few separate samples for all to be judged.")
    values = zip(sizes, verdicts.agreement, looks_like, suspect, verdicts.evidence)
    return dict(zip(verdicts.feature_ids.tolist(), values))


def _write(job: Job, layer: FeatureInput, verdicts: dict[int, tuple[Any, ...]]) -> None:
    """Copy every feature. The verdicts of an earlier check are replaced."""
    source, kept = layer.source, QgsFields()
    for field in source.fields():
        if field.name().lower() not in COLUMNS:
            kept.append(field)
    names = kept.names()
    features = (
        make_feature(
            [*(feature[name] for name in names), *verdicts.get(feature.id(), NO_PIXELS)],
            feature.geometry(),
        )
        for feature in layer.features()
    )
    fields, renderer = make_fields(COLUMNS, kept), suspect_renderer(source.wkbType())
    job.write_features("OUTPUT", fields, features, source.wkbType(), source.sourceCrs(), renderer)
