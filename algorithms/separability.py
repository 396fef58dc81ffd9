"""Tabulate how well each pair of classes can be told apart."""

from __future__ import annotations

from functools import partial

from .files.results import FinishedRun
from .framework import declare, parameters
from .framework.base import Algorithm, Group
from .framework.fitting import cross_validated, fit_model, open_training, write_report
from .framework.job import Job
from .report.model_reports import MANY_PAIRS, extraction_report, pairs_of


class ClassSeparability(Algorithm):
    ID = "separability"
    TITLE = "Class separability"
    GROUP = Group.TRAINING
    TAGS = ("Bhattacharyya", "Jeffries-Matusita", "distance", "signatures", "confusion", "pairs")
    HELP = """Shows which classes can be told apart, in a table with a row for each pair.

    The Bhattacharyya distance and the Jeffries-Matusita distance (0 to 2) are measured on the
    training pixels, after band reduction. With few pixels they flatter, so held_out_confusion
    stands beside them: the share of each class that is taken for the other on new ground, from 0
    (never) to about 0.5 (no better than a guess).

    Extraction left at auto is discriminant analysis."""

    def declare(self) -> list[declare.Definition]:
        return [
            *parameters.training_inputs(),
            *parameters.reduction_options(),
            declare.table_output("TABLE", "Separability", "A row for each pair of classes."),
            parameters.report(),
        ]

    def execute(self, job: Job) -> None:
        # Equal priors, so that a pair's confusion does not depend on the classes' sizes.
        options = parameters.read_reduction_options(job, priors="equal")
        with open_training(job) as training:
            trained = fit_model(job, training, options)
            tests = cross_validated(job, training, trained.plan, ["distant"])
            run = FinishedRun(training, trained.model, options, tests)
            _write_table(job, run)
            write_report(job, partial(extraction_report, most_pairs=MANY_PAIRS), run)


def _write_table(job: Job, run: FinishedRun) -> None:
    distances, confusion = pairs_of(run)
    names = run.training.samples.class_names
    classes = {
        "class_a": [names[label] for label in distances.first],
        "class_b": [names[label] for label in distances.second],
    }
    figures = {
        "bhattacharyya": distances.bhattacharyya,
        "mean_term": distances.mean_term,
        "covariance_term": distances.covariance_term,
        "jeffries_matusita": distances.jeffries_matusita,
        "held_out_confusion": confusion,
    }
    columns = dict.fromkeys(classes, str) | dict.fromkeys(figures, float)
    job.write_table("TABLE", columns, zip(*classes.values(), *figures.values()))
