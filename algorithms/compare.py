"""Compare ways of making features on the user's own data."""

from __future__ import annotations

import numpy as np

from ..core.assess.comparison import TEST_PIXELS, Score, Trial, methods_for, pooled, run_trial
from ..core.errors import HyperpursuitError
from ..core.fit.challenge import Challenge, challenge
from ..core.options import Options
from ..core.samples import Samples, thinned
from .files.samples.sample_sets import Training, Validation
from .files.workers import in_parallel, thread_count
from .framework import declare, parameters
from .framework.base import Algorithm, Group
from .framework.fitting import FOLDS, open_training, read_validation
from .framework.job import Job
from .framework.mapping import max_threads
from .report.comparison import best, comparison_report, method_name

# Roughly what one trial holds, with 200 bands and 16 classes.
TRIAL_BYTES = 2**26
COLUMNS = {
    "method": str,
    "preprocess": str,
    "extract": str,
    "n_features": int,
    "accuracy": float,
    "kappa": float,
    "tested_on": str,
}


class Compare(Algorithm):
    ID = "compare"
    TITLE = "Compare methods"
    GROUP = Group.ACCURACY
    TAGS = ("Hughes", "number of features", "curve", "cross-validation", "feature extraction")
    HELP = """Plots held-out accuracy against the number of features, with a curve for each way of
    making them, to show which suits your image and how many features your samples can support.

    Accuracy is measured on the validation samples if you give some. Otherwise it comes from
    cross-validation, both on new ground and near the samples. Hundreds of models are fitted,
    so this takes longer than making a map. The report recommends a method only if it beats the
    default by more than chance."""

    def declare(self) -> list[declare.Definition]:
        return [
            *parameters.training_inputs(),
            parameters.validation(),
            parameters.bands(),
            declare.advanced(parameters.option("seed")),
            declare.table_output(
                "TABLE", "Accuracies", "A row for each method and number of features."
            ),
            parameters.report(),
        ]

    def execute(self, job: Job) -> None:
        with open_training(job) as training:
            if validation := read_validation(job, training):
                trials = {"validation": [Trial.of(training.samples, validation.samples)]}
            else:
                trials = _folds(training.samples, job.integer("SEED"))
            curves = _run(job, trials)
            rows = (
                (method_name(method), *method, count, found.overall_accuracy, found.kappa, kind)
                for kind, scores in curves.items()
                for method, count, found in scores
            )
            job.write_table("TABLE", COLUMNS, rows)
            if path := job.optional_output("REPORT"):
                notes = training.notes + (validation.notes if validation else ())
                html = comparison_report(
                    training,
                    curves,
                    _challenge(job, training, validation, curves),
                    notes,
                    job.command_line(),
                )
                path.write_text(html, encoding="utf-8")


def _challenge(
    job: Job, training: Training, validation: Validation | None, curves: dict[str, list[Score]]
) -> Challenge | None:
    """The best point of the most telling curves, against the default on the same test."""
    kind, scores = next(iter(curves.items()))
    samples, seed = training.samples, job.integer("SEED")
    rival = Options(seed=seed, **best(scores).settings)
    if validation:
        test = validation.samples.take(thinned(np.arange(len(validation.samples)), TEST_PIXELS))
        return challenge(rival, samples, test, training.scene, job.monitor)
    return challenge(rival, samples, FOLDS[kind](samples, seed), training.scene, job.monitor)


def _folds(samples: Samples, seed: int) -> dict[str, list[Trial]]:
    trials = {
        kind: [Trial.of(samples, samples, fold) for fold in FOLDS[kind](samples, seed)]
        for kind in ("distant", "near")
    }
    if not all(trials.values()):
        raise HyperpursuitError(
            "No training pixel can be held out, so there is nothing to compare the methods on. "
            "Add samples, or give a VALIDATION layer."
        )
    return trials


def _run(job: Job, trials: dict[str, list[Trial]]) -> dict[str, list[Score]]:
    steps = [(kind, trial) for kind in trials for trial in trials[kind]]
    results: dict[str, list[list[Score]]] = {kind: [] for kind in trials}
    seed, threads = job.integer("SEED"), thread_count(TRIAL_BYTES, max_threads(job))

    def scores_of(step: tuple[str, Trial]) -> list[Score]:
        return list(run_trial(step[1], methods_for(step[1].train), seed, job.monitor))

    with in_parallel(scores_of, steps, threads) as finished:
        for done, ((kind, _), scores) in enumerate(zip(steps, finished), 1):
            results[kind].append(scores)
            job.monitor.progress(done / (len(steps) + 1))
    return {kind: pooled(scores) for kind, scores in results.items()}
