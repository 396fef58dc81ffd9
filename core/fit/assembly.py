"""Fitting a plan to samples, step by step."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..grid.scene import Scene
from ..model import Model
from ..monitor import Monitor
from ..numerics.projection import Projection
from ..numerics.tails import Tails, fit_tails
from ..options import Options
from ..reduce.kernel import MOST_PIXELS
from ..reduce.preprocessing import preprocess
from ..samples import Samples
from ..spatial.surroundings import cover, gather, spread_positions
from ..spatial.views import SMOOTHED, SPECTRUM
from .average import fit_average, fit_density
from .explanation import explain
from .ground import Ground
from .outliers import without_outliers
from .plan import priors_of
from .single import fit_single


def assemble(
    labelled: Samples, plan: Options, scene: Scene | None, monitor: Monitor, in_fold: bool = False
) -> Model:
    """A model that is not yet calibrated. Folds and the final fit both come this way."""
    kept = labelled if plan.covariance == "sample" else without_outliers(labelled)
    # For the average, a pursuit with one covariance for all classes is as good, and far quicker.
    first = preprocess(
        kept, replace(plan, covariance="pooled") if plan.extract == "auto" else plan, monitor
    )
    reduction = first.projection
    if plan.extract not in ("none", "select"):  # which must hand the values on as they are
        reduction = reduction.centred_on(kept.spectra)
    samples = replace(kept, spectra=reduction(kept.spectra))

    few = samples.thinned(MOST_PIXELS)
    # Only a kernel is free to bend the features: the other extractions are linear by definition.
    tails = fit_tails(few.spectra, few.labels) if plan.extract in ("auto", "kernel") else None
    if tails:
        samples, few = (replace(each, spectra=tails(each.spectra)) for each in (samples, few))
    ground = None
    if scene and plan.spatial not in ("none", "echo"):
        ground = Ground(few, scene, reduction, tails, monitor)

    monitor.check()
    priors = priors_of(samples, plan)
    selected: tuple[int, ...] = ()
    if plan.extract == "auto":
        members, densities = fit_average(
            few, ground, plan.spatial != "light", in_fold, priors, monitor
        )
    else:
        around = _unlabelled(scene, reduction, tails, monitor) if scene and plan.enhance else None
        member, selected = fit_single(samples, plan, priors, around, monitor)
        members, densities = (member,), (fit_density(SPECTRUM, few, weight=0.0),)

    share = sum(member.weight for member in members if member.view == SMOOTHED)
    smoothing = ground.smoothing(plan.spatial, share) if ground else None
    spatial = "smooth" if plan.spatial == "auto" else plan.spatial
    model = Model(
        replace(plan, preprocess=first.method, spatial=spatial),
        first.reasons, reduction, first.edges, tails, smoothing, members, selected, densities,
    )  # fmt: skip
    notes = explain(model, len(labelled), len(kept), len(few), ground.grain if ground else None)
    return replace(model, reasons=(*first.reasons, *notes))


def _unlabelled(
    scene: Scene, reduction: Projection, tails: Tails | None, monitor: Monitor
) -> np.ndarray:
    """Features from all over the scene."""
    positions = spread_positions(scene)
    patches = cover(positions, 0, scene.shape)
    features = gather(scene, reduction, positions, patches, lambda block: block.pixels, monitor)[0]
    return (tails(features) if tails else features).astype(np.float64)
