"""Compare ways of making features on the user's own data."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..core.assess.comparison import TEST_PIXELS, Score, Trial, methods_for, pooled, run_trial
from ..core.errors import HyperpursuitError
from ..core.fit.challenge import Answers, Challenge, answers
from ..core.folds import Fold
from ..core.options import Options
from ..core.samples import Samples, thinned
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
            samples, seed = training.samples, job.integer("SEED")
            test: Samples | list[Fold]
            if validation := read_validation(job, training):
                trials = {"validation": [Trial.of(samples, validation.samples)]}
                test = validation.samples.take(
                    thinned(np.arange(len(validation.samples)), TEST_PIXELS)
                )
            else:
                trials, test = _folds(samples, seed), FOLDS["distant"](samples, seed)

            def answers_of(**settings: Any) -> Answers | None:
                options = Options(seed=seed, **settings)
                return answers(options, samples, test, training.scene, job.monitor)

            curves, default = _run(job, trials, answers_of if job.has("REPORT") else lambda: None)
            rows = (
                (method_name(method), *method, count, found.overall_accuracy, found.kappa, kind)
                for kind, scores in curves.items()
                for method, count, found in scores
            )
            job.write_table("TABLE", COLUMNS, rows)
            if path := job.optional_output("REPORT"):
                notes = training.notes + (validation.notes if validation else ())
                # The best point of the most telling curves meets the default on the same test.
                rival = answers_of(**best(next(iter(curves.values()))).settings)
                challenge = Challenge.between(default, rival) if default and rival else None
                html = comparison_report(training, curves, challenge, notes, job.command_line())
                path.write_text(html, encoding="utf-8")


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


def _run(
    job: Job, trials: dict[str, list[Trial]], test_default: Callable[[], Answers | None]
) -> tuple[dict[str, list[Score]], Answers | None]:
    """The curves of each kind of trial. One of the threads tests the default meanwhile."""
    seed, threads = job.integer("SEED"), thread_count(TRIAL_BYTES, max_threads(job))

    def scores_of(trial: Trial) -> list[Score]:
        return list(run_trial(trial, methods_for(trial.train), seed, job.monitor))

    kinds = [kind for kind in trials for _ in trials[kind]]
    tasks: list[Callable[[], Any]] = [test_default]
    tasks += [partial(scores_of, trial) for kind in trials for trial in trials[kind]]
    results: dict[str, list[list[Score]]] = {kind: [] for kind in trials}
    with in_parallel(lambda task: task(), tasks, threads) as finished:
        default = next(finished)
        for done, (kind, scores) in enumerate(zip(kinds, finished), 1):
            results[kind].append(scores)
            job.monitor.progress(done / len(tasks))
    return {kind: pooled(scores) for kind, scores in results.items()}, default
