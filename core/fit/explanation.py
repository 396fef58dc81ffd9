"""Sentences for the log and the report on what a fit did."""

from __future__ import annotations

from collections.abc import Iterator

from ..model import Model
from ..spatial.views import SMOOTHED


def explain(
    model: Model, n_given: int, n_kept: int, n_in_kernel: int, grain: float | None
) -> Iterator[str]:
    """The counts are of training pixels: all, all but outliers, and those that a kernel takes."""
    plan = model.options
    if n_kept < n_given:
        yield (
            f"Left out {n_given - n_kept:,} of the {n_given:,} training pixels, which lie far "
            "beyond every class in some band, as saturated pixels do."
        )
    if n_in_kernel < n_kept and plan.extract in ("auto", "kernel"):
        yield (
            f"The classifier learns from {n_in_kernel:,} of the {n_kept:,} training pixels, shared "
            "as equally as may be among the classes and their samples. More would add only time."
        )
    if model.tails:
        numbers = ", ".join(str(column + 1) for column in model.tails.columns)
        yield f"Features with heavy tails are put on a logarithmic scale: {numbers}."
    if plan.extract == "auto":
        yield _average(model)
    if model.smoothing and grain is not None:
        yield _smoothing(model.smoothing.scores.reach, plan.spatial, grain)
    if plan.n_features not in (0, model.n_features):
        yield _feature_count(model)


def _average(model: Model) -> str:
    seen = (
        "each pixel's spectrum and texture" if len(model.members) > 1 else "each pixel's spectrum"
    )
    text = f"Kernel discriminant analysis and a Student's t density of {seen} are averaged."
    for member in model.members:
        if member.view == SMOOTHED:
            text += (
                f" A kernel on smoothed spectra has {member.weight:.0%} of the say, by how well it "
                "did on samples that it had not seen."
            )
    return text


def _smoothing(reach: float, spatial: str, grain: float) -> str:
    text = f"On even ground, smoothing reaches {reach:.1f} pixels"
    if spatial != "smooth":
        return f"{text}, as SPATIAL={spatial} asks."
    return (
        f"{text}. That follows the grain of the image around the samples, {grain:.2f} on a scale "
        "from 0 for wide fields to 1 for salt and pepper."
    )


def _feature_count(model: Model) -> str:
    if model.options.extract == "none":
        why = "EXTRACT=none keeps them all"
    elif model.options.extract in ("da", "kernel"):
        why = "discriminant analysis gives at most one fewer than the classes"
    else:
        why = "there are no more to extract from"
    asked = model.options.n_features
    return f"N_FEATURES is {asked}, but the model has {model.n_features} features: {why}."
