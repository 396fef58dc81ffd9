"""Copies of the training layer that say how each sample fared."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from qgis.core import QgsFeatureRenderer, QgsFields

from ...core.fit.held_out import out_of_fold
from ...core.fit.training import Trained
from ...core.model import UNCLASSIFIED
from ...core.monitor import Quiet
from ..files.samples.sample_sets import Training
from ..files.write.suspect_style import ERROR_RULES, suspect_renderer
from ..files.write.vector_output import make_feature, make_fields
from ..report.accuracy import UNCLASSIFIED_NAME
from . import declare
from .job import Job

ERROR_COLUMNS = {"n_tested": int, "agreement": float, "mapped_as": str}
UNTESTED = (0, None, None)


def errors_output() -> declare.Parameter:
    help = (
        "The training samples, each with what a model that had not seen it made of it: mapped_as "
        "is the class that most of its pixels got, and agreement the share that got its own. "
        "Those in red are worth a look."
    )
    return declare.vector_output("ERRORS", "Held-out errors", help, optional=True)


def write_errors(job: Job, training: Training, trained: Trained) -> None:
    samples, ids, held = training.samples, training.source_ids, trained.held_out
    held_ids = [ids[fold.test] for fold in trained.folds]
    if held and len(np.unique(ids[held.indices])) < len(np.unique(np.concatenate(held_ids))):
        # The usual folds test too few pixels to reach every one of so many samples.
        held = out_of_fold(
            samples, trained.plan, trained.folds, training.scene, Quiet(job.monitor), tests_all=True
        )
    verdicts = {}
    if held:
        tested, owners = np.unique(ids[held.indices], return_inverse=True)
        names = np.array([*samples.class_names, UNCLASSIFIED_NAME])
        votes = np.zeros((len(tested), len(names)), int)
        mapped = held.mapped.classes
        np.add.at(votes, (owners, np.where(mapped == UNCLASSIFIED, -1, mapped)), 1)
        agreement = np.bincount(owners, held.right(samples)) / votes.sum(axis=1)
        values = zip(votes.sum(axis=1), agreement, names[votes.argmax(axis=1)])
        verdicts = dict(zip(tested.tolist(), values))
    renderer = suspect_renderer(job.vector("TRAINING").source.wkbType(), ERROR_RULES)
    write_judged(job, "ERRORS", ERROR_COLUMNS, verdicts, UNTESTED, renderer)


def write_judged(
    job: Job,
    output: str,
    columns: Mapping[str, type],
    verdicts: Mapping[int, Sequence[Any]],
    unjudged: Sequence[Any],
    renderer: QgsFeatureRenderer,
) -> None:
    """Copy every sample, with the values of `columns` by its id. Earlier verdicts are replaced."""
    layer, kept = job.vector("TRAINING"), QgsFields()
    for field in layer.source.fields():
        if field.name().lower() not in columns:
            kept.append(field)
    names = kept.names()
    features = (
        make_feature(
            [*(feature[name] for name in names), *verdicts.get(feature.id(), unjudged)],
            feature.geometry(),
        )
        for feature in layer.features()
    )
    fields = make_fields(columns, kept)
    job.write_vector(output, fields, features, layer.source.wkbType(), layer.crs, renderer)
