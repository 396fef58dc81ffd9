"""Writing imagery: a model's features, or some of a scene's own bands."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ....core.descriptions import Band
from ....core.grid.scene import Block
from ....core.grid.windows import Window
from ....core.methods import method_of
from ....core.model import Model
from ....core.spatial.views import SPECTRUM
from ..raster.bands import write_wavelength
from ..raster.scene import RasterScene
from ..raster.streaming import Stream
from .raster_output import RasterWriter
from .styles import style_composite

STRETCH_PERCENTILES = (2, 98)
STRETCH_SIDE = 200  # the stretch is taken from about this many pixels a side


class Composite:
    """Writes windows, and keeps a few of their pixels to stretch the bands that are `shown`.

    The arrays that it takes are the pixels, and which of them are valid.
    """

    def __init__(self, writer: RasterWriter, shape: tuple[int, int], shown: Sequence[int]) -> None:
        self._writer, self._shown = writer, list(shown)
        self._step = max(shape[0] * shape[1] // STRETCH_SIDE**2, 1)
        self._kept: list[np.ndarray] = []

    def consume(self, window: Window, arrays: Sequence[np.ndarray] | None) -> None:
        self._writer.write(window, arrays[0] if arrays else None)
        if arrays:
            rows, columns = np.divmod(np.flatnonzero(arrays[1])[:: self._step], window.width)
            self._kept.append(arrays[0][rows, columns][:, self._shown])

    def save_style(self, path: Path, scale: np.ndarray, offset: np.ndarray) -> None:
        """QGIS stretches true values, so it needs each band's scale and offset."""
        values = np.concatenate(self._kept) * scale[self._shown] + offset[self._shown]
        lows, highs = np.percentile(values, STRETCH_PERCENTILES, axis=0).tolist()
        style_composite(path, list(zip([index + 1 for index in self._shown], lows, highs)))


def write_features(stream: Stream, model: Model, path: Path) -> list[str]:
    """Write what the model extracts as float32, and return any warnings."""

    if model.members[0].view == SPECTRUM:  # its features then need no neighbours
        model = model.per_pixel()

    def compute(reduced: Block) -> list[np.ndarray]:
        features = np.where(reduced.valid[..., None], model.extract(reduced), np.float32(np.nan))
        return [features, reduced.valid]

    count, scene = model.n_features, stream.scene
    with RasterWriter(path, scene.grid, count, np.float32, np.nan, stream.extent) as writer:
        writer.name_bands(feature_names(model, scene.bands))
        composite = Composite(writer, scene.shape, [0] if count == 1 else [0, 1, min(2, count - 1)])
        warnings = stream.of_reduced(model, compute, composite.consume)
    composite.save_style(path, np.ones(count), np.zeros(count))
    return warnings


def write_bands(stream: Stream, path: Path) -> list[str]:
    """Write the scene's bands with their stored values, and return any warnings."""
    scene, count = stream.scene, len(stream.scene.bands)
    dtype, nodata = _type_and_nodata(scene)

    def compute(block: Block) -> list[np.ndarray]:
        pixels = block.pixels.astype(dtype, copy=False)
        pixels[~block.valid] = nodata or 0
        return [pixels, block.valid]

    with RasterWriter(path, scene.grid, count, dtype, nodata, stream.extent) as writer:
        _describe_bands(writer, scene)
        # Longer wavelengths as red, as in any false-colour picture.
        composite = Composite(
            writer, scene.shape, [0] if count == 1 else [count - 1, count // 2, 0]
        )
        warnings = stream.of_stored(compute, composite.consume)
    composite.save_style(path, scene.scale, scene.offset)
    return warnings


def feature_names(model: Model, bands: Sequence[Band]) -> list[str]:
    options = model.options
    if name := method_of(options, "extract").band_name:
        return [f"{name} {n + 1}" for n in range(model.n_features)]
    kept = model.selected or range(model.n_features)
    if name := method_of(options, "preprocess").band_name:
        return [f"{name} {index + 1}" for index in kept]
    return [bands[index].name for index in kept]


def _type_and_nodata(scene: RasterScene) -> tuple[np.dtype, float | None]:
    """The bands' own type where one value can mark all their nodata, else floats and NaN."""
    dtype = scene.file.dtype(scene.numbers)
    if dtype.kind != "f" and scene.nodata.is_one_value:
        return np.dtype(np.int16) if dtype == np.int8 else dtype, scene.nodata.value
    return np.promote_types(dtype, np.float32), np.nan


def _describe_bands(writer: RasterWriter, scene: RasterScene) -> None:
    writer.name_bands([band.name for band in scene.bands])
    for written, band, scale, offset in zip(writer.bands, scene.bands, scene.scale, scene.offset):
        if (scale, offset) != (1, 0):
            written.SetScale(scale)
            written.SetOffset(offset)
        written.SetMetadataItem("source_band", str(band.number))
        write_wavelength(written, band.wavelength)
