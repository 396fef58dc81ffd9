"""Between a raster and a saved model: what is kept of the one, and reading another for it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...core.grid.scene import Block
from ...core.grid.survey import Survey, survey
from ...core.grid.windows import Window
from ...core.model import Model
from ...core.numerics.projection import Projection
from ...core.reuse.admission import Admission
from ...core.reuse.appearance import summarise
from ...core.reuse.judgement import brightness_of
from ...core.reuse.saved import SavedModel
from .raster.bands import alpha_bands, band_metadata, name_bands, own_scaling
from .raster.raster_file import RasterFile
from .raster.scene import RasterScene
from .raster.streaming import Stream
from .samples.sample_sets import Training


def saved_model(training: Training, model: Model) -> SavedModel:
    """This reads a sample of the whole image, so call it only for a model that is to be saved."""
    scene, file = training.scene, training.scene.file
    masks = set(alpha_bands(file)) - set(scene.numbers)
    # A saved fit takes values as GDAL gives them, and GDAL knows nothing of ENVI's factor.
    factor, ones = band_metadata(file).reflectance_factor, np.ones(len(scene.bands))
    if factor != 1:
        to_reflectance = Projection.scaling(ones / factor, 0 * ones)
        model = replace(model, preprocessing=to_reflectance.then(model.preprocessing))
    seen, samples = _survey(Stream(scene, None, file.monitor)), training.samples.spectra * factor
    image = seen.spectra if seen.n_pixels else samples
    low, high = np.percentile(brightness_of(samples), (1, 99)).tolist()
    return SavedModel(
        max(file.n_bands - len(masks), *scene.numbers), scene.bands, factor, (low, high),
        summarise(image, samples, seen.unseen_pixels), training.classes, model,
    )  # fmt: skip


def matching_scene(file: RasterFile, admission: Admission) -> RasterScene:
    """The raster's bands that answer to the model's."""
    scene = RasterScene(file, admission.bands())
    if bad := set(admission.metadata.bad_bands).intersection(scene.numbers):
        admission.monitor.log(f"The model needs {name_bands(bad)}, which {file.name} marks as bad.")
    return scene


def admit(stream: Stream, admission: Admission) -> None:
    """Refuse the stream's scene, or give it the scale and offset with which the model takes it."""
    scene = stream.scene
    # An adjustment comes from the whole image, so that it is the same under any mask.
    part = _survey(stream) if stream.mask and admission.if_unlike != "adjust" else None
    whole = _Surveyed(replace(stream, mask=None))
    scene.scale, scene.offset = admission.scaling(whole, *_storage(scene.file), part)


class _Surveyed:
    """What is inside a stream's mask, as a `Scene` of the values that GDAL gives."""

    def __init__(self, stream: Stream) -> None:
        self._stream, self.shape = stream, stream.scene.shape
        self.scale, self.offset = own_scaling(stream.scene.file, stream.scene.numbers)

    def read(self, window: Window) -> Block:
        self._stream.monitor.check()
        if block := self._stream.read(window)[0]:
            return block
        shape = (window.height, window.width)
        return Block(np.broadcast_to(np.uint8(0), (*shape, len(self.scale))), np.zeros(shape, bool))


def _survey(stream: Stream) -> Survey:
    return survey(_Surveyed(stream), stream.extent, *_storage(stream.scene.file))


def _storage(file: RasterFile) -> tuple[tuple[int, int], int]:
    """The least that is worth reading at once, and the bytes that each pixel costs."""
    (rows, columns), (most_rows, most_columns) = file.layout.block, file.window_size
    return (min(rows, most_rows), min(columns, most_columns)), file.layout.pixel_bytes
