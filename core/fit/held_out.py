"""What models make of pixels that they have not seen."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..assess.estimate import HeldOut, MapSample
from ..errors import SingularCovariance
from ..folds import Fold, gaps_between
from ..grid.runs import Runs
from ..grid.scene import Block, Scene, for_one_reading
from ..grid.windows import Window
from ..model import Evidence, Model
from ..monitor import SILENT, Monitor, Quiet
from ..options import Options
from ..samples import Samples
from ..spatial.surroundings import (
    MARGINS,
    Patch,
    affordable_cover,
    area,
    cover,
    gather,
    spread_positions,
)
from .assembly import assemble

# What each fold learns from: in all, and for each class if that is more.
FOLD_PIXELS, FOLD_PIXELS_PER_CLASS = 1000, 30
# What it is tested on. The fewest still give the accuracy of four folds to within 2 points.
MOST_TESTED, FEWEST_TESTED = 1000, 125
# The pixels times classes of the ground that is mapped around those.
TESTED_GROUND = 2**19


def out_of_fold(
    samples: Samples,
    plan: Options,
    folds: Sequence[Fold],
    scene: Scene | None = None,
    monitor: Monitor = SILENT,
    tests_all: bool = False,
) -> HeldOut | None:
    """Fit every step again without each fold's test part, and predict that part.

    A fold tests a bounded number of pixels, unless it `tests_all`. None if nothing can be held out.
    """
    limit = max(FOLD_PIXELS, FOLD_PIXELS_PER_CLASS * samples.n_classes)
    indices, mapped, pixel_scores, gaps = [], [], [], []
    for done, (train, test) in enumerate(folds):
        monitor.progress(done / len(folds))
        # The papers' covariances need every pixel that they can get.
        learnt = samples.take(train).thinned(len(train) if plan.covariance == "sample" else limit)
        try:
            model = assemble(learnt, plan, scene, Quiet(monitor), in_fold=True)
        except SingularCovariance:
            monitor.log("With pixels held out, a class has too few left for COVARIANCE=sample.")
            return None
        indices.append(test if tests_all else test[_affordable(samples.take(test), model, scene)])
        tested = samples.take(indices[-1])
        pixel_scores.append(model.of_spectra(tested.spectra).scores)
        mapped.append(evidence_at(model, tested, scene, monitor, exact=False))
        if tested.positions is not None:
            gaps.append(gaps_between(tested.positions, samples.known_positions[train]))
    if not folds:
        return None
    together = Evidence(*(np.concatenate(part) for part in zip(*mapped)))
    return HeldOut(
        np.concatenate(indices),
        together,
        np.concatenate(pixel_scores),
        np.concatenate(gaps) if gaps else None,
    )


def _affordable(samples: Samples, model: Model, scene: Scene | None) -> np.ndarray:
    """Indices of the pixels to test. A spatial step must map the ground around each."""
    count = MOST_TESTED
    while scene and model.overlap and samples.positions is not None and count > FEWEST_TESTED:
        patches = cover(samples.positions[samples.fair_subset(count)], MARGINS[1], scene.shape)
        if area(patches) * samples.n_classes <= TESTED_GROUND:
            break
        count //= 2
    return samples.fair_subset(count)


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
    if exact:
        patches = cover(samples.positions, model.overlap, scene.shape)
    else:
        patches = affordable_cover(samples.positions, scene.shape, TESTED_GROUND // model.n_classes)
    return _gathered(model, scene, samples.positions, patches, monitor)[0]


def sample_of_map(
    model: Model, samples: Samples, scene: Scene, within: Runs | None, monitor: Monitor
) -> MapSample:
    """What the model makes of pixels from all over the scene, or the part `within`."""
    scene = for_one_reading(scene)
    positions = spread_positions(scene, within)
    patches = cover(positions, min(model.overlap, MARGINS[1]), scene.shape)
    evidence, valid = _gathered(model, scene, positions, patches, monitor)
    if within is None and not len(valid):  # nearly all is nodata, but the samples show where not
        around = Window.around(samples.known_positions).grown(MARGINS[0], scene.shape)
        return sample_of_map(model, samples, scene, Runs.filling(around, scene.shape[1]), monitor)
    return MapSample(evidence, gaps_between(positions[valid], samples.known_positions))


def _gathered(
    model: Model, scene: Scene, positions: np.ndarray, patches: list[Patch], monitor: Monitor
) -> tuple[Evidence, np.ndarray]:
    """The evidence at those of the positions that are valid, and their indices."""

    def side_by_side(block: Block) -> np.ndarray:
        parts = [part for part in model.evidence(block) if part is not None]
        return np.column_stack(parts).reshape(*block.valid.shape, -1)

    cell = model.options.echo_cell_size if model.options.spatial == "echo" else 1
    table, valid = gather(scene, model.reduction, positions, patches, side_by_side, monitor, cell)
    classes, scores, distances = np.split(table, [1, 1 + model.n_classes], axis=1)
    distances_if_any = distances if model.densities else None
    return Evidence(classes[:, 0].astype(np.int16), scores, distances_if_any), valid
