"""The steps that algorithms share in training a model, testing it and reporting on it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from ...core.assess.accuracy import Confusion
from ...core.assess.estimate import HeldOut, MapSample, estimate_accuracy, measured_range
from ...core.fit.held_out import evidence_at, out_of_fold, sample_of_map
from ...core.fit.training import Trained, train
from ...core.folds import distant_folds, near_folds
from ...core.monitor import Part
from ...core.options import Options
from ...core.reuse.saved import model_text
from ..files.matching import saved_model
from ..files.raster.streaming import Stream
from ..files.results import Assessment, FinishedRun
from ..files.samples import labels
from ..files.samples.sample_sets import (
    Training,
    Validation,
    read_training_samples,
    read_validation_samples,
)
from . import declare, parameters
from .job import Job
from .judged_samples import errors_output, write_errors
from .mapping import make_map, open_raster

# For the progress bar: training takes about as long as mapping this many pixels.
TRAINING_AS_PIXELS = 2_000_000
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
        class_field, name_field, group_field = map(
            job.text, ("CLASS_FIELD", "NAME_FIELD", "GROUP_FIELD")
        )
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


def accuracy_outputs() -> list[declare.Definition]:
    """What `train_classifier` gives."""
    return [
        errors_output(),
        *parameters.accuracy_results(),
        declare.number_result("ACCURACY_LOW", "Low end of the accuracy's probable range"),
        declare.number_result("ACCURACY_HIGH", "High end of the accuracy's probable range"),
    ]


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


def fit_model(
    job: Job, training: Training, options: Options, tested: bool = False, share: float = 1.0
) -> Trained:
    """Fit, and write MODEL if it is asked for. It takes this `share` of the progress bar."""
    job.feedback.setProgressText("Training")
    calibrated = tested or any(map(job.has, ("CONFIDENCE", "PROBABILITIES", "MODEL")))
    monitor = Part(job.monitor, 0, share)
    trained = train(training.samples, options, training.scene, monitor, calibrated)
    if path := job.optional_output("MODEL"):
        path.write_text(model_text(saved_model(training, trained.model)), encoding="utf-8")
    return trained


def train_classifier(
    job: Job, training: Training, options: Options, stream: Stream | None = None
) -> FinishedRun:
    """Fit a model, map the `stream` if there is one, and set the results on its accuracy.

    Folds refit everything, so they are left out where the user has fixed the whole method and
    asks for nothing that needs them.
    """
    validation = read_validation(job, training)
    estimated = not validation and (options.leaves_a_choice or job.has("REPORT"))
    n_mapped = stream.extent.height * stream.extent.width if stream else 0
    share = TRAINING_AS_PIXELS / (TRAINING_AS_PIXELS + n_mapped)
    trained = fit_model(job, training, options, estimated or job.has("ERRORS"), share)
    run = FinishedRun(training, trained.model, options, ())
    job.results.update(
        dict.fromkeys(("OVERALL_ACCURACY", "KAPPA", "ACCURACY_LOW", "ACCURACY_HIGH"))
    )
    if job.has("ERRORS"):
        write_errors(job, training, trained)
    if validation:
        run = _validated(job, run, validation)
    seen, mask = trained.map_sample, stream.mask if stream else None
    if estimated and (mask or options.threshold):  # the calibration saw neither
        within = mask.runs if mask else None
        seen = sample_of_map(run.model, training.samples, training.scene, within, job.monitor)
    if stream:
        stream = replace(stream, progress=Part(job.monitor, share, 1).progress)
        summary, warnings = make_map(job, stream, run.model, training.classes, estimated)
        run = replace(
            run, training=replace(training, notes=(*training.notes, *warnings)), map=summary
        )
    return _estimated(job, run, trained.held_out, seen) if estimated else run


def train_extractor(job: Job, training: Training, options: Options) -> FinishedRun:
    """Fit a model for its features. Only a report needs it tested."""
    trained = fit_model(job, training, options, share=0)
    tests = cross_validated(job, training, trained.plan, list(FOLDS) if job.has("REPORT") else [])
    return FinishedRun(training, trained.model, options, tests)


def cross_validated(
    job: Job, training: Training, plan: Options, kinds: Sequence[str]
) -> tuple[Assessment, ...]:
    """An assessment for each of `kinds`, "near" or "distant", that the samples allow."""
    samples, tests = training.samples, []
    for kind in kinds:
        job.feedback.setProgressText(f"Measuring accuracy {MEASURED[kind]}")
        folds, monitor = FOLDS[kind](samples, plan.seed), Part(job.monitor, 0, 0)
        if held := out_of_fold(samples, plan, folds, training.scene, monitor):
            tests.append(_logged(job, _assessment(kind, training, held)))
        else:
            job.monitor.log(f"Too few separate samples to measure accuracy {MEASURED[kind]}.")
    return tuple(tests)


def _validated(job: Job, run: FinishedRun, validation: Validation) -> FinishedRun:
    samples, scene = validation.samples, run.training.scene
    predicted = evidence_at(run.model, samples, scene, job.monitor).classes
    test = Assessment("validation", samples.labels, predicted, validation.classes, validation.notes)
    low, high = measured_range(predicted == samples.labels, samples.group_ids)
    _set_results(job, _logged(job, test).confusion, low, high)
    return replace(run, assessments=(test,))


def _estimated(
    job: Job, run: FinishedRun, held: HeldOut | None, seen: MapSample | None
) -> FinishedRun:
    training = run.training
    if not (held and seen):
        job.monitor.log("Too few separate samples to estimate the map's accuracy.")
        return run
    if not len(seen.gaps):
        job.monitor.log(
            "So much of the area is nodata that no pixel was found on which to estimate the map's "
            "accuracy. Give a MASK that follows the ground with data."
        )
        return run
    estimate = estimate_accuracy(
        run.model, training.samples, held, seen, run.map.pixels if run.map else None
    )
    _set_results(job, estimate.confusion, estimate.low, estimate.high)
    job.monitor.log(
        f"Estimated accuracy of the map: {estimate.confusion.overall_accuracy:.0%}, and probably "
        f"from {estimate.low:.0%} to {estimate.high:.0%}."
    )
    return replace(run, assessments=(_assessment("matched", training, held),), estimate=estimate)


def _set_results(job: Job, confusion: Confusion, low: float, high: float) -> None:
    job.results.update(OVERALL_ACCURACY=confusion.overall_accuracy, KAPPA=confusion.kappa)
    job.results.update(ACCURACY_LOW=low, ACCURACY_HIGH=high)


def _assessment(kind: str, training: Training, held: HeldOut) -> Assessment:
    truth = training.samples.labels[held.indices]
    return Assessment(kind, truth, held.mapped.classes, training.classes, indices=held.indices)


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
