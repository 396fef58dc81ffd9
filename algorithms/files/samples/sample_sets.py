"""From a raster and labelled pixels to the samples that models are trained and tested on."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from ....core.descriptions import MapClass
from ....core.errors import HyperpursuitError
from ....core.grid.fill import is_flat
from ....core.monitor import Monitor
from ....core.samples import Samples
from ..raster.bands import (
    alpha_bands,
    bad_bands,
    describe_bands,
    name_bands,
    parse_bands,
    wavelengths_of,
)
from ..raster.gaps import COSTLY, Gaps
from ..raster.raster_file import RasterFile
from ..raster.scene import RasterScene
from ..raster.spectra import Spectra, read_spectra, useless_bands
from .label_notes import counted
from .labels import LabelledPixels, Labels, require_two_classes

VALIDATION_PIXELS = 200_000
# Where nodata thins out a sampled class, at most this many times its limit are tried.
MOST_OVERSAMPLING = 10


@dataclass(frozen=True)
class Training:
    """A scene of the usable bands, and its samples.

    classes : those with pixels, in the order of `samples.class_names`.
    labels : the layer's labelled pixels, with or without data.
    source_ids : (pixels,) the layer's own id of each pixel's sample.
    notes : what was left out, and why. `warnings` are those of them that cost the user most.
    """

    scene: RasterScene
    samples: Samples
    classes: tuple[MapClass, ...]
    labels: Labels
    source_ids: np.ndarray
    notes: tuple[str, ...]
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Validation:
    """Samples to test on. `classes` are the training's, then any that only this layer has."""

    samples: Samples
    classes: tuple[MapClass, ...]
    notes: tuple[str, ...]


def candidate_scene(file: RasterFile, bands_text: str) -> tuple[RasterScene, list[str]]:
    """The bands that BANDS asks for, less those that the file marks as bad, and notes on them."""
    bands, notes = describe_bands(file), []
    if bands_text.strip():
        numbers = parse_bands(bands_text, file.n_bands)
    else:
        alpha = alpha_bands(file)
        numbers = [band.number for band in bands if band.number not in alpha]
        if alpha:
            notes.append(
                f"Used {name_bands(alpha)} as a mask, since the file marks it as alpha. "
                f"If it holds measurements, set Bands to use (BANDS) to 1-{file.n_bands}"
            )
    if bad := set(bad_bands(file)).intersection(numbers):
        notes.append(f"Dropped {name_bands(bad)}: marked in the file's bad-band list.")
    if not (kept := [bands[number - 1] for number in numbers if number not in bad]):
        raise _no_band_error(file, notes)
    return RasterScene(file, kept), notes


def read_training_samples(
    file: RasterFile, bands_text: str, labels: Labels, limit: int, seed: int, monitor: Monitor
) -> Training:
    """The spectra of up to about `limit` pixels a class, in the bands that are of use."""
    scene, notes = candidate_scene(file, bands_text)
    pixels = labels.pixels(limit, seed)
    spectra = read_spectra(scene, pixels.positions, monitor)
    n_candidates = len(scene.bands)
    scene, spectra = _without_useless_bands(scene, spectra, notes)
    if len(scene.bands) < n_candidates and is_flat(spectra.stored).any():
        spectra = read_spectra(scene, pixels.positions, monitor)  # a dropped band may have hid fill
    if (limits := _limits_after_nodata(labels, pixels, spectra.valid, limit)).max() > limit:
        pixels = labels.pixels(limits, seed)
        spectra = read_spectra(scene, pixels.positions, monitor)

    valid = spectra.valid
    counts = _class_counts(labels, pixels.labels[valid])
    classes = tuple(compress(labels.classes, counts))
    warnings = _losses(scene, labels, pixels, spectra)
    require_two_classes([each.name for each in classes], [*labels.notes, *warnings])
    notes += _nodata_notes("TRAINING", valid) + _sampling_notes(labels, pixels)
    warnings += file.new_notes()
    kept = pixels.take(valid)
    kept = kept._replace(labels=(np.cumsum(counts > 0) - 1)[kept.labels])
    stands_for = (labels.totals / _class_counts(labels, pixels.labels))[counts > 0]
    samples = replace(_samples(scene, spectra, kept, classes), stands_for=stands_for)
    return Training(
        scene, samples, classes, labels, kept.source_ids,
        (*labels.notes, *notes, *warnings), tuple(warnings),
    )  # fmt: skip


def read_validation_samples(
    training: Training, labels: Labels, seed: int, monitor: Monitor
) -> Validation:
    """The spectra of a validation layer's pixels. If they are many, classes keep their shares."""
    share = min(VALIDATION_PIXELS / labels.totals.sum(), 1)
    pixels = labels.pixels(np.ceil(labels.totals * share).astype(int), seed)
    spectra = read_spectra(training.scene, pixels.positions, monitor)
    if not (valid := spectra.valid).any():
        raise HyperpursuitError(
            f"Every pixel of the VALIDATION layer is nodata in {training.scene.name}. "
            "Use samples that lie on the image."
        )
    classes = (*training.classes, *(c for c in labels.classes if c not in training.classes))
    indices = np.array([classes.index(each) for each in labels.classes])
    kept = pixels._replace(labels=indices[pixels.labels]).take(valid)
    notes = _nodata_notes("VALIDATION", valid)
    if share < 1:
        notes.append(f"VALIDATION: tested on {len(valid):,} of its {labels.totals.sum():,} pixels.")
    samples = _samples(training.scene, spectra, kept, classes)
    return Validation(samples, classes, (*labels.notes, *notes))


def _samples(
    scene: RasterScene, spectra: Spectra, pixels: LabelledPixels, classes: tuple[MapClass, ...]
) -> Samples:
    return Samples(
        spectra.true_values(scene),
        pixels.labels,
        tuple(each.name for each in classes),
        pixels.sample_ids,
        pixels.group_ids,
        pixels.positions,
        wavelengths_of(scene.bands),
    )


def _without_useless_bands(
    scene: RasterScene, spectra: Spectra, notes: list[str]
) -> tuple[RasterScene, Spectra]:
    """Drop bands that add nothing under the training samples, and add to `notes` why."""
    if spectra.blank.all():
        raise HyperpursuitError(
            f"Every training pixel is nodata in {scene.name}. "
            f"Move the samples onto the image, or check {scene.file.nodata_causes}."
        )
    usable = np.ones(len(scene.bands), bool)
    for reason, dropped in useless_bands(spectra).items():
        if dropped.any():
            named = name_bands(compress(scene.numbers, dropped))
            notes.append(f"Dropped {named}: {reason} under the training samples.")
            usable &= ~dropped
    if not usable.any():
        raise _no_band_error(scene.file, notes)
    if not usable.all():
        scene.release()
        scene = RasterScene(scene.file, list(compress(scene.bands, usable)))
    return scene, spectra.of_bands(usable)


def _no_band_error(file: RasterFile, notes: list[str]) -> HyperpursuitError:
    advice = "Check BANDS and that this is the right raster."
    return HyperpursuitError(" ".join([f"No usable band is left in {file.name}.", *notes, advice]))


def _class_counts(labels: Labels, indices: np.ndarray) -> np.ndarray:
    return np.bincount(indices, minlength=len(labels.classes))


def _limits_after_nodata(
    labels: Labels, pixels: LabelledPixels, valid: np.ndarray, limit: int
) -> np.ndarray:
    """How many pixels of each class to draw, so that about `limit` of them have data."""
    found = _class_counts(labels, pixels.labels[valid])
    wanted = np.minimum(1.05 * limit / np.maximum(found, 1), MOST_OVERSAMPLING) * limit
    return np.where((labels.totals > limit) & (found < limit), wanted, limit).astype(np.int64)


def _losses(
    scene: RasterScene, labels: Labels, pixels: LabelledPixels, spectra: Spectra
) -> list[str]:
    """Name each class that has no pixel with data, and any band that costs many pixels."""
    valid, warnings = spectra.valid, []
    in_gap = ~valid & ~spectra.blank
    for index in np.flatnonzero(_class_counts(labels, pixels.labels[valid]) == 0):
        name, in_class = labels.classes[index].name, pixels.labels == index
        gaps = Gaps.of(spectra.missing[in_gap & in_class], 0)
        warnings.append(
            gaps.explain(scene.numbers, f"every pixel of class '{name}', which is left out")
            if gaps.partial
            else f"Class '{name}' is left out, because all of its pixels are nodata."
        )
    gaps = Gaps.of(spectra.missing[in_gap], int(valid.sum()))
    if gaps.share >= COSTLY and not warnings:
        warnings.append(gaps.explain(scene.numbers, f"{gaps.share:.0%} of the training pixels"))
    return warnings


def _nodata_notes(role: str, valid: np.ndarray) -> list[str]:
    lost = int(np.count_nonzero(~valid))
    return [f"{role}: {counted(lost, 'pixel')} left out for being nodata."] if lost else []


def _sampling_notes(labels: Labels, pixels: LabelledPixels) -> list[str]:
    return [
        f"TRAINING: class '{each.name}' has {total:,} pixels; {drawn:,} of them are used, "
        "spread evenly over its samples."
        for each, total, drawn in zip(
            labels.classes, labels.totals, _class_counts(labels, pixels.labels)
        )
        if drawn < total
    ]
