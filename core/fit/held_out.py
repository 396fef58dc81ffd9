"""What models make of pixels that they have not seen."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..errors import SingularCovariance
from ..folds import Fold
from ..grid.scene import Block, Scene
from ..model import Evidence, Model
from ..monitor import SILENT, Monitor, Quiet
from ..options import Options
from ..samples import Samples
from ..spatial.surroundings import affordable_cover, cover, gather
from .assembly import assemble

# What each fold learns from and is tested on: in all, and for each class if that is more.
FOLD_PIXELS, FOLD_PIXELS_PER_CLASS = 1000, 30


class HeldOut(NamedTuple):
    """For each of `samples[indices]`, what a model that had not seen it made of it.

    mapped : as that model's map has it.
    pixel_scores : (pixels, classes) the log scores of its spectrum alone.
    """

    indices: np.ndarray
    mapped: Evidence
    pixel_scores: np.ndarray


def out_of_fold(
    samples: Samples,
    plan: Options,
    folds: list[Fold],
    scene: Scene | None = None,
    monitor: Monitor = SILENT,
) -> HeldOut | None:
    """Fit every step again without each fold's test part, and predict that part.

    None if nothing can be held out.
    """
    limit = max(FOLD_PIXELS, FOLD_PIXELS_PER_CLASS * samples.n_classes)
    indices, mapped, pixel_scores = [], [], []
    for train, test in folds:
        # The papers' covariances need every pixel that they can get.
        learnt = samples.take(train).thinned(len(train) if plan.covariance == "sample" else limit)
        try:
            model = assemble(learnt, plan, scene, Quiet(monitor))
        except SingularCovariance:
            monitor.log("With pixels held out, a class has too few left for COVARIANCE=sample.")
            return None
        indices.append(test[samples.take(test).fair_subset(limit)])
        tested = samples.take(indices[-1])
        pixel_scores.append(model.of_spectra(tested.spectra).scores)
        mapped.append(evidence_at(model, tested, scene, monitor, exact=False))
    if not folds:
        return None
    together = Evidence(*(np.concatenate(part) for part in zip(*mapped)))
    return HeldOut(np.concatenate(indices), together, np.concatenate(pixel_scores))


def evidence_at(
    model: Model,
    samples: Samples,
    scene: Scene | None,
    monitor: Monitor = SILENT,
    exact: bool = True,
) -> Evidence:
    """What the map has at these pixels. Unless `exact`, scattered ones get narrower margins."""
    if not model.overlap or scene is None or samples.positions is None:
        return model.of_spectra(samples.spectra)
    positions = samples.positions
    patches = (
        cover(positions, model.overlap, scene.shape)
        if exact
        else affordable_cover(positions, scene.shape)
    )

    def side_by_side(block: Block) -> np.ndarray:
        parts = [part for part in model.evidence(block) if part is not None]
        return np.column_stack(parts).reshape(*block.valid.shape, -1)

    cell = model.options.echo_cell_size if model.options.spatial == "echo" else 1
    table = gather(scene, model.reduction, positions, patches, side_by_side, monitor, cell)
    classes, scores, distances = np.split(table, [1, 1 + model.n_classes], axis=1)
    return Evidence(classes[:, 0].astype(np.int16), scores, distances if model.densities else None)
