"""The parameters that several algorithms share."""

from __future__ import annotations

from dataclasses import fields, replace
from typing import Any

from ...core.methods import METHODS
from ...core.options import RANGES, Options
from ...core.reuse.admission import IF_UNLIKE, IF_UNLIKE_LABEL
from . import declare
from .declare import Definition, Parameter
from .job import Job
from .option_help import OPTION_HELP
from .preselection import likeliest_image

MODEL_FILES = "Hyperpursuit models (*.json)"
_REDUCTION = ("preprocess", "n_groups", "index", "extract", "n_features", "covariance", "seed")


def scene() -> Parameter:
    image = declare.raster(
        "INPUT",
        "Image",
        "A raster with all its bands in one layer, from one band to hundreds. For a download or "
        "separate band files, run Prepare an image first.",
    )
    image.setGuiDefaultValueOverride(likeliest_image())
    return image


def nodata_options() -> list[Parameter]:
    """What is nodata in the image, beyond what the file says."""
    exclude = (
        "A raster of one band on any grid, such as a cloud mask. Where it is not 0, the image "
        "is nodata, in training too."
    )
    fill = (
        "Treat as nodata the fill that the file does not declare: zero in all bands, values such "
        "as -9999, and a large border of one value. The log says what was found."
    )
    return [
        declare.advanced(declare.raster("EXCLUDE", "Ground to exclude", exclude, optional=True)),
        declare.advanced(declare.flag("FIND_FILL", "Find undeclared fill", fill, default=True)),
    ]


def training_inputs() -> list[Parameter]:
    samples = (
        "Polygons, points or lines over places whose class you know, in any CRS. Several small, "
        "scattered samples of a class are worth more than one large one."
    )
    names = "Names for numbered classes, if the layer's style does not give them."
    return [
        scene(),
        declare.vector("TRAINING", "Training samples", samples),
        class_field("TRAINING"),
        declare.advanced(
            declare.field("NAME_FIELD", "Class name field", names, "TRAINING", optional=True)
        ),
        group_field("TRAINING"),
        *nodata_options(),
    ]


def class_field(layer: str) -> Parameter:
    return declare.field(
        "CLASS_FIELD",
        "Class field",
        "The field that holds each sample's class, as whole numbers or as names.",
        layer,
    )


def group_field(layer: str) -> Parameter:
    help = (
        "Samples with the same value here, such as the plots of one field, are held out "
        "together, so that accuracy is never measured on a sample's near twin."
    )
    return declare.advanced(declare.field("GROUP_FIELD", "Group field", help, layer, optional=True))


def validation() -> Parameter:
    help = (
        "Independent samples on which to measure accuracy, with the same class field as the "
        "training samples. Without them, it is estimated from the training samples."
    )
    return declare.vector("VALIDATION", "Validation samples", help, optional=True)


def mask() -> Parameter:
    help = "Polygons around the area to map. What lies outside them is nodata."
    return declare.vector("MASK", "Area to map", help, optional=True, kind=declare.POLYGONS)


def if_unlike() -> Parameter:
    help = (
        "What to do when the model plainly does not fit the image, as with other units, an offset "
        "or another season. stop: refuse it, with the likely cause. adjust: match each band's gain "
        "and offset to the training image, also for a milder shift. map: go on regardless."
    )
    return declare.choice("IF_UNLIKE", IF_UNLIKE_LABEL, help, IF_UNLIKE)


def model_input() -> Parameter:
    help = "A model file saved by Train a model, Classify an image or Reduce bands."
    return declare.file("MODEL", "Model", help, MODEL_FILES)


def bands() -> Parameter:
    help = (
        "Band numbers and ranges, such as 1-103,109-149. Leave it empty for all usable bands: "
        "empty and constant ones are dropped by themselves."
    )
    return declare.advanced(declare.text("BANDS", "Bands to use", help))


def option(name: str) -> Parameter:
    """The parameter for a field of `Options`, with the default and limits that it has there."""
    label, help = OPTION_HELP[name]
    if name in METHODS:
        methods = "; ".join(f"{word} {method.help}" for word, method in METHODS[name].items())
        return declare.choice(name.upper(), label, f"{help} {methods}.", list(METHODS[name]))
    texts, default = (name.upper(), label, help), getattr(Options, name)
    if isinstance(default, bool):
        return declare.flag(*texts, default)
    kind = declare.integer if isinstance(default, int) else declare.number
    return kind(*texts, default, *RANGES[name])


def method_options() -> list[Parameter]:
    return [bands(), *(declare.advanced(option(field.name)) for field in fields(Options))]


def reduction_options() -> list[Parameter]:
    """The options that decide which features are made."""
    return [bands(), *(declare.advanced(option(name)) for name in _REDUCTION)]


def read_options(job: Job, **overrides: Any) -> Options:
    """The method options that the user gave, the rest at their defaults, under `overrides`."""
    readers = {str: job.text, int: job.integer, float: job.number, bool: job.flag}
    given: dict[str, Any] = {
        field.name: readers[type(field.default)](field.name.upper())
        for field in fields(Options)
        if job.has(field.name.upper())
    }
    return Options(**(given | overrides))


def read_reduction_options(job: Job, **overrides: Any) -> Options:
    """For features that are a product in themselves, which the default's average does not make."""
    options = read_options(job, spatial="none", **overrides)
    return replace(options, extract="da") if options.extract == "auto" else options


def map_outputs() -> list[Parameter]:
    return [
        declare.raster_output(
            "OUTPUT", "Class map", "A GeoTIFF with your class values, names and colours."
        ),
        declare.raster_output(
            "CONFIDENCE",
            "Confidence",
            "The probability that each pixel's class is right, from 0 to 1. It is near 0 on ground "
            "like no class. Low values show where more samples would help.",
            optional=True,
        ),
        declare.raster_output(
            "PROBABILITIES",
            "Class probabilities",
            "A band for each class, with its probability from 0 to 1.",
            optional=True,
        ),
    ]


def model_output(optional: bool = True) -> Parameter:
    help = "The fitted model as JSON, to apply to other images from the same sensor."
    return declare.file_output("MODEL", "Model", help, MODEL_FILES, optional)


def report(optional: bool = True) -> Parameter:
    """The dialog writes it unless told not to; other callers get it only by asking."""
    help = "One HTML page with the findings, what to do next, and the settings of the run."
    page = declare.file_output("REPORT", "Report", help, "HTML files (*.html)", optional)
    page.setCreateByDefault(True)
    return page


def accuracy_results() -> list[Definition]:
    return [
        declare.number_result("OVERALL_ACCURACY", "Overall accuracy, from 0 to 1"),
        declare.number_result("KAPPA", "Kappa"),
    ]
