"""The steps that algorithms share in training a model, testing it and reporting on it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from ...core.fit.held_out import evidence_at, out_of_fold
from ...core.fit.plan import settle
from ...core.fit.training import train
from ...core.folds import distant_folds, near_folds
from ...core.model import Model
from ...core.options import Options
from ...core.saved import model_text
from ..files.matching import saved_model
from ..files.results import Assessment, FinishedRun
from ..files.samples import labels
from ..files.samples.sample_sets import (
    Training,
    Validation,
    read_training_samples,
    read_validation_samples,
)
from ..files.workers import in_own_thread
from .job import Job
from .mapping import open_raster

FOLDS = {"near": near_folds, "distant": distant_folds}
MEASURED = {
    "near": "near the samples, by cross-validation",
    "distant": "on new ground, by cross-validation",
    "validation": "on the validation layer",
}


@contextmanager
def open_training(job: Job, limit: int = labels.PIXELS_PER_CLASS) -> Iterator[Training]:
    """Read the training inputs, up to `limit` pixels a class. The raster stays open meanwhile."""
    with open_raster(job) as file:
        fields = (job.text(name) for name in ("CLASS_FIELD", "NAME_FIELD", "GROUP_FIELD"))
        class_field, name_field, group_field = fields
        labelled = labels.read_training(
            job.vector("TRAINING"), file.grid, class_field, name_field, group_field, job.monitor
        )
        training = read_training_samples(
            file, job.text("BANDS"), labelled, limit, _seed(job), job.monitor
        )
        _log_training(job, training)
        try:
            yield training
        finally:
            training.scene.release()


def read_validation(job: Job, training: Training) -> Validation | None:
    """The samples of the VALIDATION layer, if one is given."""
    if (layer := job.optional_vector("VALIDATION")) is None:
        return None
    labelled = labels.read_validation(
        layer, training.scene.grid, job.text("CLASS_FIELD"), training.labels, job.monitor
    )
    validation = read_validation_samples(training, labelled, _seed(job), job.monitor)
    for note in validation.notes[len(labelled.notes) :]:
        job.monitor.log(note)
    return validation


def fit_model(job: Job, training: Training, options: Options) -> Model:
    """Fit, and write MODEL if it is asked for."""
    job.feedback.setProgressText("Training")
    calibrated = any(map(job.has, ("CONFIDENCE", "PROBABILITIES", "MODEL")))
    model = in_own_thread(
        train, training.samples, options, training.scene, job.monitor, calibrated
    ).model
    if path := job.optional_output("MODEL"):
        path.write_text(model_text(saved_model(training, model)), encoding="utf-8")
    return model


def train_classifier(job: Job, training: Training, options: Options) -> FinishedRun:
    """Fit and test a model, and set OVERALL_ACCURACY and KAPPA.

    Folds refit everything, so they are run only for a report or where `auto` is in play.
    """
    validation = read_validation(job, training)
    model = fit_model(job, training, options)
    if validation:
        predicted = in_own_thread(
            evidence_at, model, validation.samples, training.scene, job.monitor
        ).classes
        truth, classes = validation.samples.labels, validation.classes
        tests: tuple[Assessment, ...] = (
            _logged(job, Assessment("validation", truth, predicted, classes, validation.notes)),
        )
    elif job.has("REPORT"):
        tests = cross_validated(job, training, options, ("near", "distant"))
    elif options.leaves_a_choice:
        tests = cross_validated(job, training, options, ["distant"])
    else:
        tests = ()
    honest = tests[-1].confusion if tests and tests[-1].kind != "near" else None
    job.results["OVERALL_ACCURACY"] = honest.overall_accuracy if honest else None
    job.results["KAPPA"] = honest.kappa if honest else None
    return FinishedRun(training, model, options, tests)


def train_extractor(job: Job, training: Training, options: Options) -> FinishedRun:
    """Fit a model for its features. Only a report needs it tested."""
    model = fit_model(job, training, options)
    tests = cross_validated(job, training, options, list(FOLDS) if job.has("REPORT") else [])
    return FinishedRun(training, model, options, tests)


def cross_validated(
    job: Job, training: Training, options: Options, kinds: Sequence[str]
) -> tuple[Assessment, ...]:
    """An assessment for each of `kinds`, "near" or "distant", that the samples allow."""
    samples, tests = training.samples, []
    for kind in kinds:
        job.feedback.setProgressText(f"Measuring accuracy {MEASURED[kind]}")
        folds = FOLDS[kind](samples, options.seed)
        held = in_own_thread(
            out_of_fold, samples, settle(options, True), folds, training.scene, job.monitor
        )
        if held:
            test = Assessment(
                kind, samples.labels[held.indices], held.mapped.classes, training.classes
            )
            tests.append(_logged(job, test))
        else:
            job.monitor.log(f"Too few separate samples to measure accuracy {MEASURED[kind]}.")
    return tuple(tests)


def write_report(
    job: Job, report: Callable[[FinishedRun, str, str], str], run: FinishedRun
) -> None:
    if path := job.optional_output("REPORT"):
        html = report(run, job.algorithm.displayName(), job.command_line())
        path.write_text(html, encoding="utf-8")


def _seed(job: Job) -> int:
    return job.integer("SEED") if job.has("SEED") else 0


def _log_training(job: Job, training: Training) -> None:
    for note in training.notes[len(training.labels.notes) :]:
        (job.monitor.warn if note in training.warnings else job.monitor.log)(note)
    samples = training.samples
    counts = ", ".join(f"{name}: {n:,}" for name, n in zip(samples.class_names, samples.counts))
    job.monitor.log(
        f"Training on {len(samples):,} pixels in {len(training.scene.bands)} of "
        f"{training.scene.file.n_bands} bands. Pixels by class: {counts}."
    )


def _logged(job: Job, test: Assessment) -> Assessment:
    job.monitor.log(
        f"Overall accuracy {MEASURED[test.kind]}: {test.confusion.overall_accuracy:.1%} "
        f"of {len(test.truth):,} pixels."
    )
    return test
