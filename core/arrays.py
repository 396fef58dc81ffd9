"""Checking the arrays that Python callers bring, and making samples of them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from . import lazy_scipy as scipy
from .conventions import flat_labels
from .descriptions import MAX_CLASSES
from .errors import HyperpursuitError, NotNumbers
from .grid.scene import ArrayScene
from .grid.windows import Window
from .samples import Samples


def checked_spectra(spectra: ArrayLike, n_bands: int | None = None) -> np.ndarray:
    """Finite numbers of shape (pixels, bands)."""
    values = _numbers(spectra, "spectra", ("pixels", "bands"), n_bands)
    usable = np.isfinite(values).all(axis=1) & _unmasked(spectra, values)
    if not usable.all():
        raise HyperpursuitError(
            f"{np.count_nonzero(~usable):,} of the {len(values):,} spectra hold NaN, infinity or "
            "masked values. Leave out those pixels, or the bands that cause it."
        )
    return values


def checked_scene(image: ArrayLike, n_bands: int | None = None) -> ArrayScene:
    """A (rows, columns, bands) image, in which masked and non-finite pixels are nodata."""
    values = _numbers(image, "image", ("rows", "columns", "bands"), n_bands)
    return ArrayScene(values, _unmasked(image, values))


def one_each(values: ArrayLike, name: str, shape: tuple[int, ...]) -> np.ndarray:
    """An array with one value for each pixel or band."""
    values = np.asarray(values)
    if values.shape != shape:
        raise HyperpursuitError(f"The {name} have shape {values.shape}; give shape {shape}.")
    return values


def pixel_samples(
    spectra: ArrayLike, labels: ArrayLike, groups: ArrayLike | None = None
) -> tuple[Samples, np.ndarray]:
    """Samples, and the sorted labels that their class indices stand for."""
    spectra = checked_spectra(spectra)
    labels = one_each(flat_labels(labels), "labels", (len(spectra),))
    classes = _classes(labels)
    samples = Samples.from_arrays(spectra.astype(np.float64, copy=False), labels)
    if groups is None:
        return samples, classes
    ids = np.unique(one_each(groups, "groups", labels.shape), return_inverse=True)[1]
    return replace(samples, sample_ids=ids, group_ids=ids), classes


def image_samples(scene: ArrayScene, labels: ArrayLike) -> tuple[Samples, np.ndarray]:
    """The same from a label image, where 0 is unlabelled and each patch counts as a polygon."""
    labels = one_each(np.ma.filled(labels, 0), "labels", scene.shape)
    if labels.dtype.kind not in "iuf":
        raise HyperpursuitError("A label image must hold whole numbers, with 0 for unlabelled.")
    pixels, valid = scene.read(Window(0, 0, *scene.shape))
    labels = np.nan_to_num(labels)
    chosen = valid & (labels != 0)
    patches = np.zeros(scene.shape, np.int64)
    for label in _classes(labels[labels != 0]):
        found = scipy.ndimage.label(labels == label)[0]
        if not valid[found > 0].any():
            raise HyperpursuitError(
                f"Every pixel of class {label} is nodata in some band. Leave out the class, or "
                "the bands that cause it."
            )
        patches[found > 0] = found[found > 0] + patches.max()
    samples, classes = pixel_samples(pixels[chosen], labels[chosen], patches[chosen])
    return replace(samples, positions=np.argwhere(chosen)), classes


def _numbers(array: ArrayLike, name: str, axes: tuple[str, ...], n_bands: int | None) -> np.ndarray:
    advice = f"Give the {name} as a dense array of real numbers, of shape ({', '.join(axes)})."
    if hasattr(array, "toarray"):
        raise HyperpursuitError(f"Cannot read the {name}: sparse input is not supported. {advice}")
    try:
        values = np.asarray(array)
        values = values.astype(np.float64) if values.dtype.kind in "Ob" else values
    except (ValueError, TypeError) as error:
        raise NotNumbers(f"Cannot read the {name}: {error}. {advice}") from error
    if problem := _problem(values, len(axes), n_bands):
        raise HyperpursuitError(
            f"Got {values.dtype} values of shape {values.shape}. {problem}. {advice}"
        )
    return values


def _problem(values: np.ndarray, n_axes: int, n_bands: int | None) -> str:
    """What is wrong with an array, if anything, in scikit-learn's phrases."""
    if values.dtype.kind not in "iuf":
        return f"{'Complex' if values.dtype.kind == 'c' else 'Such'} data not supported"
    if values.ndim != n_axes:
        return "Reshape your data"
    if not values.size:
        kind = "pixel" if values.shape[-1] else "feature"
        return f"It has 0 {kind}(s) (shape={values.shape}) while a minimum of 1 is required"
    if n_bands not in (None, found := values.shape[-1]):
        return (
            f"X has {found} features, but Hyperpursuit is expecting {n_bands} features as input, "
            "the bands of the fit"
        )
    return ""


def _unmasked(array: ArrayLike, values: np.ndarray) -> np.ndarray:
    """Which pixels have no masked band."""
    if np.ma.is_masked(array):
        return ~np.asarray(np.ma.getmaskarray(np.asanyarray(array)).any(axis=-1))
    return np.ones(values.shape[:-1], bool)


def _classes(labels: np.ndarray) -> np.ndarray:
    advice = "Give each pixel a class, as a whole number or a name."
    try:
        classes = np.unique(labels)
    except TypeError as error:
        raise HyperpursuitError(f"The labels are of mixed types, or missing. {advice}") from error
    if classes.dtype.kind == "f" and not all(map(float.is_integer, classes.tolist())):
        raise HyperpursuitError(f"Unknown label type: continuous, or NaN. {advice}")
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise HyperpursuitError(
            f"The labels hold {len(classes):,} class{'' if len(classes) == 1 else 'es'}; "
            f"give from 2 to {MAX_CLASSES}."
        )
    return classes
