"""Samples and scenes whose right answers are known."""

import numpy as np

from hyperpursuit.core.grid.scene import ArrayScene
from hyperpursuit.core.options import Options
from hyperpursuit.core.samples import Samples


def pinned(**changes):
    """Options that leave nothing to choose."""
    fixed = {"extract": "da", "covariance": "pooled", "priors": "equal", "spatial": "none"}
    return Options(**fixed | changes)


def gaussian_classes(per_class, n_bands=6, n_classes=3, gap=3.0, seed=0, draw=0):
    """The same classes for each `seed`, and fresh pixels of them for each `draw`."""
    rng = np.random.default_rng(seed)
    means = rng.normal(size=(n_classes, n_bands)) * gap / np.sqrt(n_bands)
    shapes = np.eye(n_bands) + rng.normal(size=(n_classes, n_bands, n_bands)) * 0.3 / n_bands**0.5
    labels = np.repeat(np.arange(n_classes), per_class)
    noise = np.random.default_rng([seed, draw, 1]).normal(size=(len(labels), n_bands))
    spectra = 20 + means[labels] + np.einsum("pb,pbc->pc", noise, shapes[labels])
    return Samples.from_arrays(spectra, labels)


def accuracy(model, samples):
    return np.mean(model.predict(samples.spectra) == samples.labels)


def noisy_image(truth, gap=2.0, n_bands=5, seed=0):
    """Classes `gap` standard deviations apart."""
    noise = np.random.default_rng(seed).normal(size=(*truth.shape, n_bands))
    return (20 + gap / np.sqrt(2) * np.eye(n_bands)[truth] + noise).astype(np.float32)


def random_points(image, truth, per_class, seed=0):
    """Samples at random pixels, and the scene that they come from."""
    rng = np.random.default_rng(seed)
    found = [rng.permutation(np.argwhere(truth == k))[:per_class] for k in np.unique(truth)]
    positions = np.vstack(found)
    at, ids = tuple(positions.T), np.arange(len(positions))
    names = tuple(map(str, np.unique(truth)))
    return Samples(image[at], truth[at], names, ids, ids, positions), ArrayScene(image)


def fields(side, field, n_classes=3):
    rows, columns = np.indices((side, side)) // field
    return (rows + columns) % n_classes
