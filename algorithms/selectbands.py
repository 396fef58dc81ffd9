"""Write the original bands that best separate the classes."""

from __future__ import annotations

from .files.raster.scene import RasterScene
from .files.write.image_output import write_bands
from .framework import declare, parameters
from .framework.base import Algorithm, Group
from .framework.declare import Definition
from .framework.fitting import open_training, train_extractor, write_report
from .framework.job import Job
from .framework.mapping import stream_of, warn
from .report.model_reports import extraction_report


class SelectBands(Algorithm):
    ID = "selectbands"
    TITLE = "Select the best bands"
    GROUP = Group.FEATURES
    TAGS = ("band selection", "feature selection", "subset", "Bhattacharyya", "wavelength")
    HELP = """Finds the few bands that together separate your classes best, by the average
    Bhattacharyya distance between pairs of classes.

    The bands are written with their own values and wavelengths. Their numbers are also returned
    as text that the Bands to use option accepts."""

    def declare(self) -> list[Definition]:
        return [
            *parameters.training_inputs(),
            parameters.option("n_features"),
            parameters.bands(),
            declare.advanced(parameters.option("seed")),
            declare.raster_output(
                "OUTPUT", "Selected bands", "A GeoTIFF of the chosen bands, in the image's order."
            ),
            parameters.report(),
            declare.text_result("SELECTED", "Numbers of the selected bands"),
        ]

    def execute(self, job: Job) -> None:
        options = parameters.read_options(job, preprocess="none", extract="select", spatial="none")
        with open_training(job) as training:
            run = train_extractor(job, training, options)
            bands = [training.scene.bands[index] for index in sorted(run.model.selected)]
            scene = RasterScene(training.scene.file, bands, training.scene)
            job.results["SELECTED"] = ",".join(map(str, scene.numbers))
            job.monitor.log(f"Selected bands: {job.results['SELECTED']}")
            warn(job, write_bands(stream_of(job, scene), job.output("OUTPUT")))
            write_report(job, extraction_report, run)
