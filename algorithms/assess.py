"""Measure the accuracy of any class map against reference data."""

from __future__ import annotations

from ..core.errors import HyperpursuitError
from .files.maps.class_map import ClassMap
from .files.maps.map_accuracy import DESIGNS, MapAccuracy, compare_with_reference
from .files.maps.merges import with_merges
from .files.maps.numbering import require_same_names, require_same_numbers
from .files.maps.references import (
    REFERENCE_FIELD,
    Checked,
    check_against_layer,
    check_against_raster,
)
from .framework import declare, parameters
from .framework.base import Algorithm, Group
from .framework.job import Job
from .framework.mapping import class_map_input, open_class_map, warn
from .report.accuracy_notes import accuracy_notes
from .report.assessment import assessment_report, in_brief
from .report.metrics import metrics_json

CLUMP_WARNING = (
    "The intervals take each reference pixel for a separate random draw. Where pixels were "
    "labelled in patches, the true intervals are wider."
)


class Assess(Algorithm):
    ID = "assess"
    TITLE = "Assess a map's accuracy"
    GROUP = Group.ACCURACY
    TAGS = ("confusion", "matrix", "error", "kappa", "validation", "olofsson", "area", "f1")
    HELP = """Compares a class map, from this or any other tool, with reference data.

    Give either reference samples and their class field, or a reference raster. Classes are
    matched by name where both sides have names, and otherwise by number. Use reference data
    that played no part in training.

    You get the confusion matrix and the usual accuracies, and apart from them the area-adjusted
    accuracies and class areas of Olofsson et al. (2014). Those have 95% intervals if the
    reference is a random sample, such as the points from Draw reference points."""

    def declare(self) -> list[declare.Definition]:
        return [
            class_map_input(),
            declare.vector(
                "REFERENCE",
                "Reference samples",
                "Points, lines or polygons whose true class you know, in any CRS.",
                optional=True,
            ),
            declare.field(
                "CLASS_FIELD",
                "Class field",
                "The field that holds the true class: the map's values, or its class names. "
                "If left empty, it is the field 'reference' of Draw reference points.",
                "REFERENCE",
                optional=True,
            ),
            declare.class_map(
                "REFERENCE_RASTER",
                "Reference raster",
                "Instead of samples: true classes on any grid, with nodata where unknown.",
                optional=True,
            ),
            declare.choice(
                "DESIGN",
                "How the reference was drawn",
                "stratified: at random within each class of this map. random: at random, or on "
                "a regular grid, over the whole map. picked: by hand, so the estimates are only "
                "indicative. auto: stratified for points from Draw reference points, else picked.",
                DESIGNS,
            ),
            declare.advanced(
                declare.choice(
                    "MATCH",
                    "Match classes",
                    "auto: by name where both sides have names, else by number, and stop if the "
                    "numbers plainly differ. value: numbers are the map's values, whatever their "
                    "names.",
                    ("auto", "value"),
                )
            ),
            parameters.report(),
            declare.file_output(
                "METRICS", "Metrics", "The report's figures as JSON.", "JSON files (*.json)", True
            ),
            *parameters.accuracy_results(),
            declare.number_result("AREA_ADJUSTED_ACCURACY", "Area-adjusted accuracy, from 0 to 1"),
        ]

    def execute(self, job: Job) -> None:
        with open_class_map(job, "INPUT") as class_map:
            reference_name, checked = _check(job, class_map)
            design = checked.evident_design if job.text("DESIGN") == "auto" else job.text("DESIGN")
            by_value = job.text("MATCH") == "value"
            checked = with_merges(class_map, checked, by_value)
            accuracy = compare_with_reference(
                class_map, checked.survey, checked.pairs, checked.legend, design, by_value
            )
            doubts = []
            if not by_value:
                if layer := job.optional_vector("REFERENCE"):
                    require_same_names(class_map, layer, _class_field(job), accuracy, job.monitor)
                doubts = require_same_numbers(class_map, accuracy)
        if not accuracy.confusion.total:
            raise HyperpursuitError(
                f"All of the reference lies where {class_map.name} is nodata. Use reference data "
                "inside the mapped area."
            )
        notes = checked.notes + doubts + accuracy_notes(accuracy)
        if checked.in_clumps and not accuracy.is_indicative:
            notes.append(CLUMP_WARNING)
        _write(job, accuracy, notes, f"Map: {class_map.name}. Reference: {reference_name}.")


def _check(job: Job, class_map: ClassMap) -> tuple[str, Checked]:
    """The reference's name, and how the map compares with it."""
    watchers = job.monitor, job.monitor.progress
    if job.has("REFERENCE") == job.has("REFERENCE_RASTER"):
        raise HyperpursuitError(
            "Give one reference: either the samples REFERENCE with their CLASS_FIELD, or "
            "REFERENCE_RASTER."
        )
    if job.has("REFERENCE_RASTER"):
        with open_class_map(job, "REFERENCE_RASTER") as raster:
            context = job.context.transformContext()
            return raster.name, check_against_raster(class_map, raster, context, *watchers)
    layer, field = job.vector("REFERENCE"), _class_field(job)
    if not job.has("CLASS_FIELD"):
        job.monitor.log(f"Taking the true classes from the field '{field}'.")
    return layer.source.sourceName(), check_against_layer(class_map, layer, field, *watchers)


def _class_field(job: Job) -> str:
    fields = job.vector("REFERENCE").source.fields()
    if not job.has("CLASS_FIELD") and fields.lookupField(REFERENCE_FIELD) < 0:
        raise HyperpursuitError(
            "CLASS_FIELD is needed with REFERENCE. Choose the field that holds the true class: "
            f"{', '.join(fields.names())}."
        )
    return job.text("CLASS_FIELD") or REFERENCE_FIELD


def _write(job: Job, accuracy: MapAccuracy, notes: list[str], subject: str) -> None:
    warn(job, notes)
    job.monitor.log(in_brief(accuracy))
    if path := job.optional_output("METRICS"):
        path.write_text(metrics_json(accuracy, notes), "utf-8")
    if path := job.optional_output("REPORT"):
        path.write_text(assessment_report(accuracy, notes, subject, job.command_line()), "utf-8")
    job.results["OVERALL_ACCURACY"] = accuracy.confusion.overall_accuracy
    job.results["KAPPA"] = accuracy.confusion.kappa
    job.results["AREA_ADJUSTED_ACCURACY"] = float(accuracy.adjusted.overall.value)
