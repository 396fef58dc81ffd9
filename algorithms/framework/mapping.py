"""The steps that algorithms share in reading a raster and writing another."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ...core.descriptions import MapClass
from ...core.model import Model
from ...core.numerics.blas import has_blas, one_blas_thread
from ...core.reuse.admission import Admission
from ...core.reuse.saved import SavedModel
from ..files.maps.class_map import ClassMap
from ..files.maps.exclusion import Exclusion
from ..files.maps.map_survey import MapSummary, MapTally
from ..files.matching import admit, matching_scene
from ..files.model_file import read_model
from ..files.raster.bands import band_metadata
from ..files.raster.ground_area import PixelAreas
from ..files.raster.image import ColourFile, is_paletted, refuse_class_map
from ..files.raster.raster_file import RasterFile
from ..files.raster.scene import RasterScene
from ..files.raster.streaming import Stream
from ..files.samples.shapes import read_mask
from ..files.write.map_output import Coding, MapPaths, write_map
from . import declare
from .job import Job


def max_threads(job: Job) -> int:
    """The dialog's own setting, which came with QGIS 3.32. Not positive if there is none."""
    return job.context.maximumThreads() if hasattr(job.context, "maximumThreads") else 0


@contextmanager
def open_raster(job: Job, saved: SavedModel | None = None) -> Iterator[RasterFile]:
    """INPUT, to train on or for `saved`. While it is open, BLAS leaves the cores to our threads."""
    if not has_blas():
        job.monitor.warn(
            "This QGIS has a numpy that was built without BLAS, the library that multiplies "
            "matrices quickly, so the run will be slow. Updating QGIS or its numpy may cure that."
        )
    layer = job.raster("INPUT")
    with ExitStack() as stack, one_blas_thread():
        file = stack.enter_context(RasterFile(layer, max_threads(job)))
        refuse_class_map(file, layer, by_its_pixels=saved is None)
        # A model of one band was trained on the stored values.
        if is_paletted(file) and not (saved and saved.n_raster_bands == 1):
            job.monitor.log(f"{file.name} is paletted: reading its red, green and blue.")
            file = ColourFile(file)
        file.finds_fill, file.monitor = job.flag("FIND_FILL"), job.monitor
        if job.has("EXCLUDE"):
            context = job.context.transformContext()
            exclusion = Exclusion("EXCLUDE", job.raster("EXCLUDE"), file.grid, context)
            stack.enter_context(exclusion)
            file.excluded = exclusion.hides
            job.monitor.log(f"EXCLUDE: the image is nodata where {exclusion.name} is not 0.")
        try:
            yield file
        finally:
            warn(job, file.new_notes())


def class_map_input() -> declare.Parameter:
    return declare.class_map(
        "INPUT", "Class map", "One band of whole class numbers, from any tool."
    )


def open_class_map(job: Job, name: str) -> ClassMap:
    return ClassMap(job.raster(name), max_threads(job))


def stream_of(job: Job, scene: RasterScene) -> Stream:
    """A pass over the scene, inside MASK if that is given."""
    layer = job.optional_vector("MASK")
    mask = read_mask(layer, scene.grid, job.monitor) if layer else None
    return Stream(scene, mask, job.monitor, job.monitor.progress)


@contextmanager
def open_with_model(job: Job) -> Iterator[tuple[Stream, SavedModel]]:
    """MODEL, and a pass over the bands of INPUT that it needs, checked as IF_UNLIKE asks."""
    saved = read_model(Path(job.text("MODEL")))
    with open_raster(job, saved) as file:
        file.reads_long_lines = saved.reads_envi_keys
        choice = job.text("IF_UNLIKE")
        admission = Admission(saved, band_metadata(file), file.name, choice, job.monitor)
        stream = stream_of(job, matching_scene(file, admission))
        admit(stream, admission)
        yield stream, saved


def reduced_output() -> declare.Parameter:
    help = "A GeoTIFF with a named band for each feature, ready for any classifier."
    return declare.raster_output("OUTPUT", "Reduced image", help)


def warn(job: Job, warnings: Iterable[str]) -> None:
    for warning in warnings:
        job.monitor.warn(warning)


def make_map(
    job: Job, stream: Stream, model: Model, classes: Sequence[MapClass], counted: bool = False
) -> tuple[MapSummary | None, list[str]]:
    """Write OUTPUT, CONFIDENCE and PROBABILITIES. Gives warnings, and a summary if `counted`."""
    paths = MapPaths(
        job.output("OUTPUT"), *map(job.optional_output, ("CONFIDENCE", "PROBABILITIES"))
    )
    counted = counted or bool(model.options.threshold) or job.has("REPORT")
    areas = PixelAreas(stream.scene.grid) if job.has("REPORT") else None
    tally = MapTally(areas, stream.extent, len(classes)) if counted else None
    job.feedback.setProgressText("Mapping")
    warn(job, warnings := write_map(stream, model, classes, paths, tally))
    if tally and model.options.threshold:
        rejected, mapped = tally.summary.pixels[-1], tally.summary.pixels.sum()
        job.monitor.log(
            f"The threshold of {model.options.threshold:g}% rejected {rejected / mapped:.1%} of "
            f"the pixels ({rejected:,} of {mapped:,}). They are Unclassified, with the value "
            f"{Coding.of(classes).unclassified.value}."
        )
    return tally.summary if tally else None, warnings
