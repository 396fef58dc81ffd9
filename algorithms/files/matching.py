"""Fitting a saved model to another raster: which bands, and are its values comparable."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from ...core.descriptions import Band
from ...core.errors import HyperpursuitError
from ...core.model import Model
from ...core.monitor import Monitor
from ...core.numerics import lazy_scipy as scipy
from ...core.saved import SavedModel
from .raster.bands import alpha_bands, bad_bands, describe_bands, name_bands, wavelengths_of
from .raster.gaps import Gaps
from .raster.raster_file import RasterFile
from .raster.scene import RasterScene
from .raster.streaming import Stream
from .samples.sample_sets import Training

# Two bands are the same if their centres differ by less than this share of the wavelength,
# and by less than half the usual spacing of the model's bands.
WAVELENGTH_TOLERANCE = 0.02
# A scene is on the training's scale if this share of it is within this factor of that range.
SCALE_SHARE, SCALE_FACTOR = 0.02, 3
MEDIAN_FACTOR = 30  # unless its median is this far out: water in percent looks like land
# Windows to look at before accepting a scene, and before refusing it.
FEWEST_WINDOWS, MOST_WINDOWS = 4, 64
PIXELS_PER_WINDOW = 500


def saved_model(training: Training, model: Model) -> SavedModel:
    file = training.scene.file
    masks = set(alpha_bands(file)) - set(training.scene.numbers)
    low, high = np.percentile(_brightness(training.samples.spectra), (1, 99)).tolist()
    return SavedModel(
        max(file.n_bands - len(masks), *training.scene.numbers),
        training.scene.bands, (low, high), training.classes, model,
    )  # fmt: skip


def matching_scene(file: RasterFile, saved: SavedModel, monitor: Monitor) -> RasterScene:
    """The raster's bands that answer to the model's: by wavelength if both have them."""
    bands = describe_bands(file)
    spectral = [band for band in bands if band.wavelength is not None]
    if spectral and wavelengths_of(saved.bands) is not None:
        matched, how = _by_wavelength(file, saved, spectral), "wavelength"
    else:
        matched, how = _by_position(file, saved, bands), "position, for want of wavelengths"
    scene = RasterScene(file, matched)
    monitor.log(f"Using {name_bands(scene.numbers)}, matched to the model's by {how}.")
    if bad := set(bad_bands(file)).intersection(scene.numbers):
        monitor.log(f"The model needs {name_bands(bad)}, which {file.name} marks as bad.")
    return scene


def require_same_scale(stream: Stream, saved: SavedModel) -> None:
    """Refuse a scene whose values are plainly in other units than the training pixels."""
    low, high = saved.brightness
    seen = np.empty(0)
    for count, brightness in enumerate(islice(_sample_brightness(stream), MOST_WINDOWS), 1):
        seen = np.r_[seen, brightness]
        alike = np.mean((seen >= low / SCALE_FACTOR) & (seen <= high * SCALE_FACTOR)) > SCALE_SHARE
        if alike and count >= FEWEST_WINDOWS:
            break
    if not alike or not low / MEDIAN_FACTOR <= np.median(seen) <= high * MEDIAN_FACTOR:
        raise HyperpursuitError(
            f"{stream.scene.name} is on a different scale from the training data: its values are "
            f"typically {np.median(seen):.5g}, and the model was trained on {low:.5g} to "
            f"{high:.5g}. Convert it to the same units, or set its bands' scale, or train on it."
        )


def _counts(file: RasterFile, saved: SavedModel) -> str:
    used = len(saved.bands)
    return (
        f"The model was trained on a raster of {saved.n_raster_bands} bands"
        f"{f' (it uses {used})' if used < saved.n_raster_bands else ''}, "
        f"and {file.name} has {file.n_bands}."
    )


def _by_position(file: RasterFile, saved: SavedModel, bands: Sequence[Band]) -> list[Band]:
    """The raster has all of the training raster's bands, or else just those in use."""
    counts = (file.n_bands, file.n_bands - len(alpha_bands(file)))
    if saved.n_raster_bands in counts:
        return [bands[band.number - 1] for band in saved.bands]
    if len(saved.bands) in counts:
        return list(bands[: len(saved.bands)])
    raise HyperpursuitError(
        f"{_counts(file, saved)} Without wavelengths on both sides, bands are matched by "
        "position. Use a raster with the same bands, or train on this one."
    )


def _by_wavelength(file: RasterFile, saved: SavedModel, bands: Sequence[Band]) -> list[Band]:
    wanted = np.array([band.wavelength for band in saved.bands])
    distances = np.abs(wanted[:, None] - np.array([band.wavelength for band in bands]))
    spacing = np.median(np.diff(np.unique(wanted))) if np.ptp(wanted) else np.inf
    too_far = distances > np.minimum(WAVELENGTH_TOLERANCE * wanted, spacing / 2)[:, None]
    # Where two spectrometers overlap, the band in the same position is the right one.
    same = [band.number - 1 for band in saved.bands]
    if len(bands) == saved.n_raster_bands and not too_far[range(len(same)), same].any():
        return [bands[index] for index in same]
    rows, columns = scipy.optimize.linear_sum_assignment(np.where(too_far, 1e12, distances**2))
    if len(lacking := np.delete(wanted, rows[~too_far[rows, columns]])):
        shown = ", ".join(f"{wavelength:g}" for wavelength in lacking[:5])
        raise HyperpursuitError(
            f"{_counts(file, saved)} It has no band for {len(lacking)} of the model's wavelengths "
            f"({shown}{', ...' if len(lacking) > 5 else ''} nm). Use a raster from the same "
            "sensor, or train again with BANDS set to those that both rasters have."
        )
    return [bands[index] for index in columns]


def _sample_brightness(stream: Stream) -> Iterator[np.ndarray]:
    """The brightness of some pixels of each window with data, in random order."""
    windows, total = stream.windows(), Gaps()
    for index in np.random.default_rng(0).permutation(len(windows)):
        stream.monitor.check()
        block, gaps = stream.read(windows[index])
        total += gaps
        if block is not None:
            positions = np.argwhere(block.valid)[:: max(gaps.complete // PIXELS_PER_WINDOW, 1)]
            stored = block.pixels[positions[:, 0], positions[:, 1]]
            yield _brightness(stored * stream.scene.scale + stream.scene.offset)
    stream.judge(total)


def _brightness(spectra: np.ndarray) -> np.ndarray:
    return np.abs(spectra).mean(axis=1)
