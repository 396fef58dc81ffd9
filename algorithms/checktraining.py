"""Find training samples whose class is probably wrong."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np

from ..core.assess.suspects import check_samples
from .files.results import as_drawn
from .files.samples.labels import PIXELS_PER_CLASS
from .files.samples.sample_sets import Training
from .files.write.suspect_style import suspect_renderer
from .framework import declare, parameters
from .framework.base import Algorithm, Group
from .framework.fitting import open_training
from .framework.job import Job
from .framework.judged_samples import write_judged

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
        layer = job.vector("TRAINING")
        # Enough for every sample to get a pixel.
        limit = max(PIXELS_PER_CLASS, layer.source.featureCount())
        with open_training(job, limit) as training:
            verdicts = _judge(job, training)
        renderer = suspect_renderer(layer.source.wkbType())
        write_judged(job, "OUTPUT", COLUMNS, verdicts, NO_PIXELS, renderer)


def _judge(job: Job, training: Training) -> dict[int, tuple[Any, ...]]:
    """The values of COLUMNS, by the id of each sample that has pixels."""
    samples = training.samples
    _, first, sizes = np.unique(training.source_ids, return_index=True, return_counts=True)
    verdicts = check_samples(as_drawn(training), job.integer("SEED"), job.monitor)
    names = np.array([*samples.class_names, None])
    given, looks_like = names[samples.labels[first]], names[verdicts.looks_like]
    suspect = verdicts.suspect
    job.results["N_SUSPECTS"] = suspect.sum()
    job.monitor.log(f"Suspects: {suspect.sum():,} of {len(suspect):,} samples.")
    for (name, other), count in Counter(zip(given[suspect], looks_like[suspect])).most_common(10):
        job.monitor.log(f"Labelled '{name}' but like '{other}': {count:,}.")
    for name in sorted(set(given[verdicts.looks_like < 0])):
        job.monitor.warn(f"Class '{name}' has too few separate samples for all to be judged.")
    values = zip(sizes, verdicts.agreement, looks_like, suspect, verdicts.evidence)
    return dict(zip(verdicts.sample_ids.tolist(), values))
