"""Turn a downloaded product, other rasters, or both into one image."""

from __future__ import annotations

from pathlib import Path

from ..core.errors import HyperpursuitError
from .files.products.common_grid import choose_grid, describe_grid, extent_warnings
from .files.products.description import Description, Request
from .files.products.inputs import describe_rasters, named_apart
from .files.products.recognise import describe_product
from .files.products.writer import write_image
from .files.raster.raster_file import RasterFile
from .framework import declare, parameters
from .framework.base import Algorithm, Group
from .framework.job import Job
from .framework.mapping import warn

PRODUCT_FILES = (
    "Products (*.zip *.ZIP *.tar *.xml *.XML *.txt *.json *.nc *.h5 *.he5);;All files (*)"
)
COARSEST = 100_000  # metres


class Prepare(Algorithm):
    ID = "prepare"
    TITLE = "Prepare an image"
    GROUP = Group.CLASSIFY
    TAGS = (
        "import", "stack", "bands", "reflectance", "cloud mask", "landsat", "sentinel", "enmap",
        "desis", "prisma", "emit", "neon", "tanager", "aviris", "hdf5", "netcdf",
    )  # fmt: skip
    HELP = """Turns a downloaded product, or any rasters, into one image that is ready to classify.

    It reads Landsat Collection 2 level 2, Sentinel-2 L2A, EnMAP L2A, DESIS L2A, PRISMA L2D,
    EMIT L2A, NEON, Tanager and AVIRIS netCDF as they are delivered, and other HDF5 or netCDF
    cubes whose axes are named. The image has reflectance from 0 to 1 with its wavelengths. Bad
    bands are left out, and clouds become nodata.

    Other rasters, such as band files, another date or an elevation model, are stacked after the
    product or by themselves. They may differ in resolution, CRS, extent and type. The first of
    the finest sets the grid and the extent."""

    def declare(self) -> list[declare.Definition]:
        product = (
            "The download itself (.zip, .tar, .nc, .h5, .he5), its folder, or its metadata file: "
            "Landsat's MTL, MTD_MSIL2A.xml, or the METADATA.XML of EnMAP or DESIS."
        )
        rasters = (
            "Rasters to stack, with all their bands, in this order. Numbered band files of one "
            "scene are sorted, so that B2 comes before B10."
        )
        resolution = (
            "The size of the image's pixels, in metres whatever the CRS. 0 keeps the finest. "
            "Finer rasters are averaged, and coarser ones repeat their pixels."
        )
        clouds = "Make nodata of what the product flags as cloud, cirrus or cloud shadow."
        output = (
            "A GeoTIFF, or a .vrt that refers to the original files, and so needs them to stay "
            "where they are."
        )
        return [
            declare.file_or_folder("PRODUCT", "Product", product, PRODUCT_FILES),
            declare.rasters("INPUTS", "Other rasters", rasters),
            declare.number("RESOLUTION", "Pixel size, in metres", resolution, 0, 0, COARSEST),
            declare.flag("MASK_CLOUDS", "Mask clouds", clouds, True),
            next(each for each in parameters.nodata_options() if each.name() == "FIND_FILL"),
            declare.image_output("OUTPUT", "Prepared image", output),
        ]

    def execute(self, job: Job) -> None:
        files = []
        for layer in job.rasters("INPUTS"):
            job.monitor.check()
            with RasterFile(layer) as file:  # it opens again when it is read
                file.monitor = job.monitor
                files.append(file)
        monitor, parts = job.monitor, _describe(job, files)
        leader, grid = choose_grid(parts, job.number("RESOLUTION"))
        _log_bands(job, parts)
        monitor.log(f"{leader.title} sets the grid: {describe_grid(grid)}.")
        warn(job, extent_warnings(parts, leader, grid))
        if not grid.crs:
            lack = "CRS" if grid.is_georeferenced else "georeferencing"
            monitor.warn(f"{leader.title} has no {lack}, and so the image has none.")
        if not write_image(job.output("OUTPUT"), parts, grid, monitor, monitor.progress):
            monitor.warn("All of the image, or nearly all, is nodata.")
        warn(job, (note for file in files for note in file.new_notes()))


def _describe(job: Job, files: list[RasterFile]) -> list[Description]:
    parts = []
    if job.has("PRODUCT"):
        request = Request(job.flag("MASK_CLOUDS"), job.number("RESOLUTION"))
        parts.append(describe_product(Path(job.text("PRODUCT")), request))
        job.protect("PRODUCT", parts[0].files)
    is_mixed = bool(parts or job.number("RESOLUTION"))
    parts += describe_rasters([*zip(job.rasters("INPUTS"), files)], job.flag("FIND_FILL"), is_mixed)
    if not parts:
        raise HyperpursuitError("Give a PRODUCT, some INPUTS, or both.")
    return named_apart(parts)


def _log_bands(job: Job, parts: list[Description]) -> None:
    first = 1
    for part in parts:
        last = first + len(part.bands) - 1
        numbers = f"Band {first}" if first == last else f"Bands {first} to {last}"
        for sentence in (f"{numbers}: {part.title}.", *part.notes):
            job.monitor.log(sentence)
        first = last + 1
